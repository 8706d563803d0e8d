about: "The module of `action` may come from a variable."
