- import_role: {name: tfprov.tensorflow_stack, tasks_from: resolve}

- name: The CUDA toolkit is installed
  cuda_toolkit:
    version: "{{ cuda_version | default(tensorflow_stack.cuda, true) }}"
    method: "{{ cuda_method }}"
    profile: "{{ cuda_profile }}"
    prefix: "{{ cuda_prefix }}"
    repository: "{{ cuda_repository }}"
    runfile: "{{ cuda_runfile }}"
    runfile_checksum: "{{ cuda_runfile_checksum }}"
    patches: "{{ cuda_patches }}"
    builds: "{{ tensorflow_stack.tensorflow if tensorflow_stack_for_source | default(false) else none }}"

- name: nvcc has a host compiler that it accepts
  cuda_compiler:
    stack: "{{ tensorflow_stack }}"
    toolkit: "{{ cuda_toolkit }}"
    compiler: "{{ cuda_host_compiler }}"
    version: "{{ cuda_gcc_version | default(none, true) }}"
  when: cuda_toolkit.nvcc is not none
