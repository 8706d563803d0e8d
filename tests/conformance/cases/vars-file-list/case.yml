about: "A file in vars_files may hold a list of mappings."
