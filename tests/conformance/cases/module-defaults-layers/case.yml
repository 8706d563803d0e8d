about: "Defaults by any spelling, by group and by template; the innermost replace the outer ones."
