- hosts: all
  vars: {private: {mode: "0600", content: "template\n"}}
  module_defaults:
    group/lab.tools.writers: {mode: "0640", content: "group\n"}
    ansible.builtin.copy: {content: "play\n"}
    setup: {gather_subset: ["!all", "!min", env]}
  roles:
    - role: notes
      module_defaults: {copy: {content: "role\n"}}
  tasks:
    - copy: {dest: "{{ out }}/play"}
    - copy: {dest: "{{ out }}/emptied"}
      module_defaults: {copy: {}}
    - ansible.legacy.copy: {dest: "{{ out }}/template"}
      module_defaults: [{copy: "{{ private }}"}]
    - copy: {dest: "{{ out }}/own", content: "own\n"}
      module_defaults: {copy: {content: "{{ undefined }}"}}
    - copy: {dest: "{{ out }}/args"}
      args: "{{ private }}"
    - action: "{{ 'co' ~ 'py' }} dest={{ out }}/action"
    - file: {path: "{{ out }}/outsider", state: directory}
    - copy:
        dest: "{{ out }}/facts"
        content: "{{ 'env' in ansible_facts }} {{ 'kernel' in ansible_facts }}\n"
