argument_specs:
  main:
    short_description: JAX in a virtual environment, proved to compute
    options:
      jax_version:
        type: raw
        description: >-
          A release such as "0.6", which means its last patch, or a full version. By default, the
          one in venv_lock, the one that is installed, or else the newest that fits the host.
      jax_cuda:
        type: raw
        description: The CUDA of the build, such as "12". By default, one that suits the GPUs and the driver.
      jax_gpus:
        type: raw
        description: >-
          The compute capabilities to install for, if not those of the host's GPUs. An empty list
          means the CPU alone.
      jax_releases:
        type: list
        description: Your own entries for the table of JAX's releases. See docs/versions.md.
