- hosts: all
  gather_facts: false
  vars: {lab: {play: 1}}
  roles: [a, b]
  tasks:
    - include_vars: one.yml
    - include_vars: "{{ item }}.yml"
      loop: [two, three]
    - set_fact: {lab: {replaced: 1}}
    - set_fact: {lab: {fact: 1}}
    - vars: {lab: {block: 1}}
      block:
        - copy:
            dest: "{{ out }}/seen"
            content: |
              {{ lab | to_json(sort_keys=true) }}
              {{ hostvars.node.lab | to_json(sort_keys=true) }}
          vars: {lab: {task: 1}}
