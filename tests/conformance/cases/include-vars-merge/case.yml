about: "include_vars merges mappings when its hash_behaviour says so, and only then."
