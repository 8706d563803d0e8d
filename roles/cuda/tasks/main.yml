- import_tasks: absent.yml
  when: cuda_state == "absent"

- import_tasks: install.yml

- name: The toolkit works
  cuda_proof:
    stack: "{{ tensorflow_stack }}"
    toolkit: "{{ cuda_toolkit }}"

- name: Login shells find this toolkit
  login_default:
    name: cuda
    variables: "{{ cuda_toolkit.environment }}"
    path: ["{{ cuda_toolkit.prefix }}/bin"]
    library_path: "{{ cuda_toolkit.library_dirs }}"
  when: cuda_default | bool
