argument_specs:
  main:
    short_description: Gives Docker and Podman the GPUs, and stops no container.
    options:
      nvidia_container_toolkit_version:
        type: raw
        description: >-
          Such as "1.17" or 1.17.8. Unset, the installed one stays, and a bare host gets the newest.
      nvidia_container_toolkit_repository_url:
        type: str
        description: A mirror of NVIDIA's .../libnvidia-container.
      nvidia_container_toolkit_default_runtime:
        type: bool
        description: Whether to make `nvidia` Docker's default runtime. If false, the default stays.
