- import_tasks: absent.yml
  when: venv_state == "absent"

- import_role: {name: tfprov.tensorflow_stack, tasks_from: resolve}
  vars:
    tensorflow_stack_gets_tensorflow: "{{ 'surely' if venv_gets_tensorflow | default(false) else 'unless_another' }}"

- name: The virtual environment exists
  venv:
    stack: "{{ venv_stack }}"
    path: "{{ venv_path }}"
    user: "{{ venv_user }}"
    python: "{{ venv_python | default(none) }}"
    method: "{{ venv_method }}"

# Ahead of the other packages, any of which could bring a build that has no code for the GPUs.
- name: It has its framework
  when: venv_framework is defined
  framework_wheel:
    stack: "{{ venv_stack }}"
    path: "{{ venv_path }}"
    user: "{{ venv_user }}"
    alongside: "{{ venv_packages }}"
    lock: "{{ none if venv_lock_update else venv_lock }}"

- import_tasks: packages.yml
  vars:
    venv_framework_follows: "{{ venv_gets_tensorflow | default(false) }}"

- name: It finds its own CUDA
  venv_cuda:
    stack: "{{ venv_stack }}"
    path: "{{ venv_path }}"
    user: "{{ venv_user }}"
    toolkit: "{{ cuda_toolkit | default(none) }}"
    cudnn: "{{ cudnn_library | default(none) }}"
    for_wheel: "{{ venv_stack.tensorflow is not none and tensorflow_stack_for_wheel | default(false) }}"
