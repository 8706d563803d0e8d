dependencies:
  - role: venv
    vars: {venv_framework: pytorch}
