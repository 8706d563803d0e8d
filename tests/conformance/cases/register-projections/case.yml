about: "`register` may map names to expressions, in which `_task` holds the results."
says: ["cannot register 'missing'"]
