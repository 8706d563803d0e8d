# The other roles import this, so that each use of one gets the versions of its own variables.
- name: Choose versions that fit
  tensorflow_stack:
    installs:
      venv: "{{ tensorflow_stack_for_venv | default(false) }}"
      wheel: "{{ tensorflow_stack_for_wheel | default(false) }}"
      source: >-
        {{ tensorflow_stack_for_source | default(false)
           or tensorflow_stack_source_play | default(none) == tfprov_play_id }}
      cuda: "{{ tensorflow_stack_for_cuda | default(false) }}"
      cudnn: "{{ tensorflow_stack_for_cudnn | default(false) }}"
      bazel: "{{ tensorflow_stack_for_bazel | default(false) }}"
    gets_tensorflow: "{{ tensorflow_stack_gets_tensorflow | default(none) }}"
    role: "{{ venv_framework | default('wheel') }}"
    version: "{{ tensorflow_version | default(none) }}"
    python: "{{ venv_python | default(none) }}"
    cuda: "{{ cuda_version | default(none) }}"
    cudnn: "{{ cudnn_version | default(none) }}"
    gcc: "{{ cuda_gcc_version | default(none) }}"
    bazel: "{{ tensorflow_stack_bazel_pin | default(bazel_version) | default(none) }}"
    driver: "{{ nvidia_driver_version | default(none) }}"
    releases: "{{ tensorflow_releases | default(none) }}"
    wheel_file: "{{ wheel_file | default(none) }}"
    wheel_checksum: "{{ wheel_checksum | default(none) }}"
    venv_path: "{{ venv_path | default(none) }}"
    venv_user: "{{ venv_user | default(none) }}"
    venv_lock: "{{ venv_lock | default(none) }}"
    venv_lock_update: "{{ venv_lock_update | default(false) }}"
    gpus: "{{ wheel_gpus | default(none) }}"
    source_gpus: "{{ tf_source_capabilities | default(none) }}"
    source_cuda: "{{ tf_source_cuda | default(none) }}"
    source_compiler: "{{ tf_source_compiler | default(none) }}"
