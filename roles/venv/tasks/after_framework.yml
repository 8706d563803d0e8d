# A framework's role imports this between its install and its proof, so the lock covers both.
- import_tasks: packages.yml
  when: (venv_requirements or venv_lock) is truthy
