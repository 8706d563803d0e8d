"""What runs in the companion, under Ansible's Python. Nothing in tfprov imports these files."""
