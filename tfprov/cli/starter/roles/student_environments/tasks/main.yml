- name: Each student has an environment
  include_role:
    name: "{{ student_environments_roles[student.framework] if 'framework' in student else 'venv' }}"
  vars:
    venv_user: "{{ student.name }}"
    venv_path: "{{ student_environments_path }}"
    venv_requirements: "{{ student.requirements | default(none) }}"
    venv_lock: "locks/{{ student.name }}.txt"
    tensorflow_version: "{{ student.version | default(none) if student.framework | default('') == 'tensorflow' else none }}"
    pytorch_version: "{{ student.version | default(none) }}"
    jax_version: "{{ student.version | default(none) }}"
  when: student.state | default('present') == 'present'
  loop: "{{ students | default([], true) }}"
  loop_control: {loop_var: student, label: "{{ student.name }}"}

# Last, since a host waits here for as long as a job of theirs runs.
- name: Those who have left have none
  include_role: {name: venv}
  vars:
    venv_user: "{{ student.name }}"
    venv_path: "{{ student_environments_path }}"
    venv_state: absent
  when: student.state | default('present') == 'absent'
  loop: "{{ students | default([], true) }}"
  loop_control: {loop_var: student, label: "{{ student.name }}"}
