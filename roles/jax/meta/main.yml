dependencies:
  - role: venv
    vars: {venv_framework: jax}
