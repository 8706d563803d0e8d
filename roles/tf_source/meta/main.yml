dependencies:
  - role: tfprov.tensorflow_stack
    when: venv_state | default("present") != "absent"
  - role: cuda
    when: >-
      cuda_state == "absent"
      or (venv_state | default("present") != "absent" and tensorflow_stack.cuda_from == "host")
  - role: cudnn
    when: >-
      cudnn_state == "absent"
      or (venv_state | default("present") != "absent" and tensorflow_stack.cuda_from == "host")
  - role: venv
    vars: {venv_gets_tensorflow: true}
