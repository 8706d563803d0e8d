- name: The CUDA toolkit is gone
  toolkit_removal:
    name: cuda
    version: "{{ cuda_version | default(none, true) }}"
    prefix: "{{ cuda_prefix }}"
    packages: "{{ cuda_method == 'packages' }}"
    preflight: "{{ cuda_in_preflight | default(false) }}"

- meta: end_role
