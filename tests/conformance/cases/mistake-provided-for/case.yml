about: "A wrong argument fails only its task, where the playbook provides for a failure."
says: ["unknown argument 'colour'", "`state`"]
