- name: The virtual environment is gone
  venv_removal:
    path: "{{ venv_path }}"
    user: "{{ venv_user }}"

- meta: end_role
