argument_specs:
  main:
    short_description: A virtual environment on the Python that TensorFlow needs
    options:
      venv_state:
        type: str
        choices: [present, absent]
        default: present
        description: With `absent`, it is removed if tfprov has made it. See docs/removal.md.
      venv_path:
        type: path
        default: ~/venvs/tensorflow
        description: Its folder. `~` is the home of venv_user.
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
      tensorflow_version:
        type: raw
        description: The release whose Python and pins the environment should have.
