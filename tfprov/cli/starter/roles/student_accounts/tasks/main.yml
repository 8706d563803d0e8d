- name: Look up the students' accounts
  getent: {database: passwd, key: "{{ item.name }}", fail_key: false}
  loop: "{{ students | default([], true) }}"
  loop_control: {label: "{{ item.name }}"}
  register: student_accounts

- vars:
    student: "{{ item.item }}"
    account: "{{ item.ansible_facts.getent_passwd[student.name] }}"
    has_left: "{{ student.state | default('present') == 'absent' }}"
  block:
    - name: The list holds only students
      assert:
        that:
          - students | selectattr('name', '==', student.name) | list | length == 1
          - student.name != ansible_user | default(lookup('env', 'USER'))
          - account is none or account[1] | int >= 1000
        fail_msg: "{{ student.name }} is listed twice, is a system account, or is tfprov's login"
        quiet: true
      loop: &accounts "{{ student_accounts.results }}"
      loop_control: &by_name {label: "{{ student.name }}"}

    - when: has_left and account is not none   # a host that came later gets no account
      block:
        # A locked password would still let keys in. An expired account lets none in.
        - name: Those who have left are locked out
          user: {name: "{{ student.name }}", expires: 86400, password_lock: true, create_home: false}
          loop: *accounts
          loop_control: *by_name
      always:
        - name: Their keys are gone
          authorized_key: {user: "{{ student.name }}", key: "{{ student.key }}", state: absent}
          loop: *accounts
          loop_control: *by_name

    - name: The others have an account
      when: not has_left
      user:
        name: "{{ student.name }}"
        shell: "{{ omit if account else '/bin/bash' }}"
        expires: -1
      loop: *accounts
      loop_control: *by_name

    - name: They have their keys
      when: not has_left
      authorized_key: {user: "{{ student.name }}", key: "{{ student.key }}"}
      loop: *accounts
      loop_control: *by_name
