- name: The source is fetched and patched
  tf_source_fetch:
    stack: "{{ tensorflow_stack }}"
    releases: "{{ tensorflow_releases | default(none, true) }}"
    bazel_version: "{{ bazel_version | default(none, true) }}"

- name: Its tools are there
  when: tf_source_tree is defined
  block:
    - name: It has the programs that it needs, packaging included
      tf_source_tools:
        programs: "{{ tf_source_tree.programs }}"
        stack: "{{ tensorflow_stack }}"
        options: "{{ tf_source_options }}"
        venv_path: "{{ venv_path }}"
        venv_user: "{{ venv_user }}"

    - name: It has its Bazel
      ansible.builtin.include_role:
        name: bazel
      vars:
        bazel_version: "{{ tf_source_tree.bazel }}"
        tensorflow_stack_bazel_pin: null  # what a checkout asks for is no choice of the user's

    - name: It has a Python environment of its own
      tf_source_python:
        stack: "{{ tensorflow_stack }}"
        python: "{{ venv.python }}"

- name: It is configured as asked
  tf_source_configure:
    stack: "{{ tensorflow_stack }}"
    bazel: "{{ bazel_tool | default(none) }}"

- name: The wheel is built and stored
  tf_source_build:
    stack: "{{ tensorflow_stack }}"
    bazel: "{{ bazel_tool | default(none) }}"
  tags: compile
