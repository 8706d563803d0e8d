- name: It has its packages
  venv_packages:
    stack: "{{ venv_stack }}"
    path: "{{ venv_path }}"
    user: "{{ venv_user }}"
    packages: "{{ venv_packages }}"
    requirements: "{{ venv_requirements }}"
    lock: "{{ venv_lock }}"
    update: "{{ venv_lock_update }}"
    framework_follows: "{{ venv_framework_follows | default(false) }}"
