dependencies:
  - role: tfprov.tensorflow_stack
    when: venv_state | default("present") != "absent"
  - role: cuda
    when: venv_state | default("present") != "absent" and tensorflow_stack.cuda_from == "host"
  - role: cudnn
    when: venv_state | default("present") != "absent" and tensorflow_stack.cuda_from == "host"
  - role: venv
    vars: {venv_gets_tensorflow: true}
