- name: Bazel is gone
  toolkit_removal:
    name: bazel
    version: "{{ bazel_version | default(none, true) }}"
    prefix: "{{ bazel_prefix }}"
    preflight: "{{ bazel_in_preflight | default(false) }}"

- meta: end_role
