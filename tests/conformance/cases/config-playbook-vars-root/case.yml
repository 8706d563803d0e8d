about: "With playbook_vars_root = all, a task sees the group_vars of its role and of its own folder."
