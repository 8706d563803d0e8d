- hosts: all
  gather_facts: false
  tasks:
    - setup: {gather_subset: ["!all", "!min", env]}
      loop: [1, 2]
      when: "'env' not in ansible_facts"
      register: tries
    - copy: {dest: "{{ out }}/seen", content: "{{ tries.results | select('skipped') | length }}\n"}
