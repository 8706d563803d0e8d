about: "An item of a loop sees the facts that earlier items have gathered."
