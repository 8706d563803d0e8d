argument_specs:
  main:
    short_description: cuDNN for one CUDA, beside any others
    options:
      cudnn_state:
        type: str
        choices: [present, absent]
        default: present
        description: With `absent`, cudnn_version is removed if tfprov installed it. See docs/removal.md.
      cudnn_version:
        type: raw
        description: >-
          Such as "8.9" or "8.9.7". By default the one that fits tensorflow_version, CUDA and the
          GPU, or a later one of its major where that cannot be had.
      cudnn_method:
        type: str
        choices: [auto, packages, archive, deb, conda]
        default: auto
        description: >-
          Where it comes from. `auto` takes cudnn_files if set; otherwise conda-forge's, or NVIDIA's
          archive if that has none. Only `packages` needs root.
      cudnn_files:
        type: list
        default: []
        description: Archives or .deb files, each a file on the controller or {src, checksum}.
      cudnn_prefix:
        type: path
        description: The folder to install in, or that of a cuDNN to use as it is.
      cudnn_repository:
        type: str
        description: For packages, the URL of a mirror of NVIDIA's compute/cuda/repos.
      cudnn_default:
        type: bool
        description: Put this cuDNN on the library path of login shells. By default, as cuda_default.
      cuda_version:
        type: raw
        description: The CUDA that it is for. By default the cuda role's, or else the host's.
      tensorflow_version:
        type: raw
        description: The release that it is for.
