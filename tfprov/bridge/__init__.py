"""Uses the Ansible that the user has, in a process of its own, for what tfprov lacks."""
