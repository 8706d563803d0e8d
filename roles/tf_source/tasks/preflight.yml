- meta: end_role
  when: venv_state == "absent"

# Under include_role, or wrapped in a private role, `wheel` would not see this role's variables.
- name: Note that this play builds from source
  set_fact:
    tensorflow_stack_source_play: "{{ tfprov_play_id }}"

- import_role: {name: tfprov.tensorflow_stack, tasks_from: resolve}

- name: The build's options, files, compiler and ref are in order
  tf_source_check:
    stack: "{{ tensorflow_stack }}"
    releases: "{{ tensorflow_releases | default(none, true) }}"
    options: "{{ tf_source_options }}"
    venv_path: "{{ venv_path }}"
    venv_user: "{{ venv_user }}"

- name: Some host can build
  ansible.builtin.fail:
    msg: "no host can build the wheel, and nor can this one: {{ tf_source_obstacle }}"
  when:
    - tf_source_obstacle is truthy
    - ansible_play_batch | map('extract', hostvars) | map(attribute='tf_source_obstacle', default='') is all
