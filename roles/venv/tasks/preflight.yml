- import_tasks: absent.yml
  when: venv_state == "absent"

# Preflights come first, so in `roles: [venv, wheel]` the environment is made to suit TensorFlow.
- import_role: {name: tfprov.tensorflow_stack, tasks_from: resolve}
  vars:
    tensorflow_stack_gets_tensorflow: "{{ 'surely' if venv_gets_tensorflow | default(false) else 'perhaps' }}"

- name: The folder can hold the environment
  venv_fits:
    stack: "{{ venv_stack }}"
    path: "{{ venv_path }}"
    user: "{{ venv_user }}"
