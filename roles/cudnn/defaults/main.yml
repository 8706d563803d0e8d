cudnn_state: present
cudnn_method: auto
cudnn_files: []
cudnn_prefix: null
cudnn_repository: null
cudnn_default: "{{ cuda_default | default(false) }}"
