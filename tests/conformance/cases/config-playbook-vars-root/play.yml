- hosts: all
  gather_facts: false
  roles: [a]
  tasks:
    - include_tasks: more/tasks.yml
