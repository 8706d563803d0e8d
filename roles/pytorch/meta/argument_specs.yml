argument_specs:
  main:
    short_description: PyTorch in a virtual environment, proved to compute
    options:
      pytorch_version:
        type: raw
        description: >-
          A release such as "2.8", which means its last patch, or a full version. By default, the
          one in venv_lock, the one that is installed, or else the newest that fits the host.
      pytorch_cuda:
        type: raw
        description: The CUDA of the build, such as "12.6". By default, one that suits the GPUs and the driver.
      pytorch_gpus:
        type: raw
        description: >-
          The compute capabilities to install for, if not those of the host's GPUs. An empty list
          means the CPU alone.
      pytorch_releases:
        type: list
        description: Your own entries for the table of PyTorch's releases. See docs/versions.md.
      pytorch_index:
        type: str
        description: A mirror of PyTorch's own index, with folders such as cpu and cu126.
