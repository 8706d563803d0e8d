- import_tasks: absent.yml
  vars: {cuda_in_preflight: true}
  when: cuda_state == "absent"

- import_tasks: install.yml
