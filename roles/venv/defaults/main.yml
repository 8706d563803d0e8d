venv_state: present
venv_path: ~/venvs/{{ venv_framework | default('tensorflow') }}
venv_user: null
venv_method: venv
venv_packages: []
venv_requirements: null
venv_lock: null
venv_lock_update: false
