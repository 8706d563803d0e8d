- name: cuDNN is gone
  toolkit_removal:
    name: cudnn
    version: "{{ cudnn_version | default(none, true) }}"
    cuda: "{{ cuda_version | default(none, true) }}"
    prefix: "{{ cudnn_prefix }}"
    packages: "{{ cudnn_method == 'packages' }}"
    preflight: "{{ cudnn_in_preflight | default(false) }}"

- meta: end_role
