argument_specs:
  main:
    short_description: A virtual environment on the Python that its framework needs
    options:
      venv_state:
        type: str
        choices: [present, absent]
        default: present
        description: With `absent`, it is removed if tfprov has made it. See docs/removal.md.
      venv_path:
        type: path
        default: ~/venvs/tensorflow
        description: >-
          Its folder. `~` is the home of venv_user. Under the roles pytorch and jax the default is
          ~/venvs/pytorch and ~/venvs/jax.
      venv_user:
        type: str
        description: >-
          Its owner, as whom all work is done. With -b the default is the user who logged in for a
          path under `~`, and otherwise the owner of the nearest folder that exists.
      venv_python:
        type: raw
        description: >-
          A version such as "3.10", or the path of a Python on the host. By default, one that the
          release supports: the environment's own, the host's, or else one from conda-forge.
      venv_method:
        type: str
        choices: [venv, conda]
        default: venv
        description: The kind of environment to make.
      venv_packages:
        type: list
        default: []
        description: Requirements for pip, such as scipy==1.11.4.
      venv_requirements:
        type: str
        description: A requirements file on the controller, found as `copy` finds its files.
      venv_lock:
        type: str
        description: >-
          A file on the controller, from the playbook's folder. The first run records exact
          versions in it, and later runs and hosts get those. See docs/students.md.
      venv_lock_update:
        type: raw
        default: false
        description: true, or names of packages, to move the lock to the newest versions that fit.
      tensorflow_version:
        type: raw
        description: The release whose Python and pins the environment should have.
