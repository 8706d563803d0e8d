- import_tasks: absent.yml
  when: bazel_state == "absent"

- import_role: {name: tfprov.tensorflow_stack, tasks_from: resolve}

- name: Bazel is installed, and has reported its version
  bazel_tool:
    version: "{{ bazel_version | default(tensorflow_stack.bazel, true) }}"
    method: "{{ bazel_method }}"
    file: "{{ bazel_file }}"
    checksum: "{{ bazel_checksum }}"
    prefix: "{{ bazel_prefix }}"
    default: "{{ bazel_default }}"
