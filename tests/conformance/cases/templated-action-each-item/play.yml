- hosts: all
  gather_facts: false
  vars: {pace: [slow, rare]}
  tasks:
    - action:
        module: "{{ item.module }}"
      args: "{{ item.arguments }}"
      loop:
        - {module: file, arguments: {path: "{{ out }}/folder", state: directory}}
        - {module: copy, arguments: {dest: "{{ out }}/folder/file", content: ""}}
    - action: "{{ undefined }} name=x"
      when: false
    - copy: {dest: "{{ out }}/skipped", content: ""}
      tags: "{{ pace }}"
