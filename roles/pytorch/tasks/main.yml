- meta: end_role
  when: venv_state == "absent"

# The role `venv` has installed it.
- vars: {venv_framework: pytorch}
  block:
    - import_role: {name: tfprov.tensorflow_stack, tasks_from: resolve}

    - name: PyTorch computes
      framework_proof: {stack: "{{ venv_stack }}", path: "{{ venv_path }}", user: "{{ venv_user }}"}
