argument_specs:
  main:
    short_description: TensorFlow in a virtual environment, proved to compute
    options:
      tensorflow_version:
        type: raw
        description: >-
          A release such as "2.15", which means its last patch, or a full version. By default, the
          one in venv_lock, the one that is installed, or else the newest that fits the host.
      tensorflow_releases:
        type: list
        description: Your own entries for the table of releases. See docs/versions.md.
      wheel_file:
        type: str
        description: A wheel on the controller, or its URL, to install instead of the index's.
      wheel_checksum:
        type: str
        description: The SHA-256 of wheel_file, which a URL must have.
      wheel_package:
        type: str
        description: Another name on the index, such as the smaller tensorflow-cpu.
      wheel_gpus:
        type: raw
        description: >-
          The compute capabilities to install for, if not those of the host's GPUs. An empty list
          means the CPU alone.
