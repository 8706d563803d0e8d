- import_tasks: absent.yml
  vars: {cudnn_in_preflight: true}
  when: cudnn_state == "absent"

- import_tasks: install.yml
