- import_tasks: absent.yml
  vars: {bazel_in_preflight: true}
  when: bazel_state == "absent"

- import_tasks: main.yml
