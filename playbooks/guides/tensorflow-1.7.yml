# TensorFlow 1.7.0 for Python 3.5, with CUDA 9.0 and cuDNN 7.0, on Ubuntu 16.04. Run with -b.
- name: TensorFlow 1.7 on Ubuntu 16.04
  hosts: all
  gather_facts: false
  vars:
    tensorflow_version: "1.7.0"
    tf_source_cpu_flags: -mavx -mavx2 -mfma -mfpmath=both -msse4.1 -msse4.2
    tf_source_cxx11_abi: false
    tf_source_file_systems: []
    tf_source_xla: false
    tf_source_answers: {TF_NEED_JEMALLOC: 1}
    cuda_version: "9.0"
    bazel_version: "0.11.1"  # configure accepts 0.12, which then fails
    bazel_method: deb
    venv_python: "3.5"
    venv_path: ~/venvs/tensorflow-1.7
  pre_tasks:
    - import_role: {name: tfprov.tensorflow_stack}
      tags: always
  roles: [nvidia_driver, tf_source, wheel]
