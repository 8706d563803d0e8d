# The version of a tool that is to go would count as the one to install TensorFlow for.
- name: TensorFlow keeps its tools
  ansible.builtin.fail:
    msg: >-
      This play installs TensorFlow. Remove CUDA, cuDNN and Bazel in a play of their own, or add
      `-e venv_state=absent` if the environment is to go too.
  when:
    - tensorflow_stack_for_wheel | default(false) or tensorflow_stack_for_source | default(false)
    - '"absent" in [cuda_state | default(none), cudnn_state | default(none), bazel_state | default(none)]'

- import_tasks: resolve.yml
