- meta: end_role
  when: venv_state == "absent"

- import_role: {name: tfprov.tensorflow_stack, tasks_from: resolve}

- name: TensorFlow is installed
  framework_wheel:
    stack: "{{ tensorflow_stack }}"
    path: "{{ venv_path }}"
    user: "{{ venv_user }}"
    pinned: "{{ tensorflow_version | default(none, true) is not none }}"
    file: "{{ wheel_file }}"
    checksum: "{{ wheel_checksum }}"
    package: "{{ wheel_package }}"
    alongside: "{{ venv_packages }}"
    lock: "{{ none if venv_lock_update else venv_lock }}"

- import_role: {name: tfprov.venv, tasks_from: after_framework}

- name: TensorFlow computes
  framework_proof:
    stack: "{{ tensorflow_stack }}"
    path: "{{ venv_path }}"
    user: "{{ venv_user }}"
