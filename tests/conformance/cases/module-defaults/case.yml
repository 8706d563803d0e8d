about: "module_defaults gives a module arguments that a task may overrule."
