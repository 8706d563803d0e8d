- import_tasks: absent.yml
  when: cudnn_state == "absent"

- import_tasks: install.yml

- name: A program can use cuDNN
  cudnn_proof:
    library: "{{ cudnn_library }}"
    toolkit: "{{ cuda_toolkit | default(none) }}"

- name: Login shells find this cuDNN
  login_default:
    name: cudnn
    library_path: ["{{ cudnn_library.library_dir }}"]
  when: cudnn_default | bool
