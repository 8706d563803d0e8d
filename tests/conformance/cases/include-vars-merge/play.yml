- hosts: all
  gather_facts: false
  vars: {lab: {room: 1, deep: {a: 1}}}
  tasks:
    - include_vars: {file: more.yml, hash_behaviour: merge}
    - copy: {dest: "{{ out }}/merged", content: "{{ lab | to_json(sort_keys=true) }}\n"}
    - include_vars: more.yml
    - copy: {dest: "{{ out }}/replaced", content: "{{ lab | to_json }}\n"}
