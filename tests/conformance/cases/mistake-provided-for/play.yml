- hosts: all
  gather_facts: false
  tasks:
    - file: {path: "{{ out }}/a", state: touch, colour: red}
      ignore_errors: true
    - file: {path: "{{ out }}/b", state: touch, colour: red}
      register: tried
      failed_when: "'colour' not in tried.msg"
    - block:
        - file: {path: "{{ out }}/c", state: gone}
      rescue:
        - copy: {dest: "{{ out }}/rescued", content: ""}
