venv_state: present
venv_path: ~/venvs/tensorflow
venv_user: null
venv_method: venv
venv_packages: []
