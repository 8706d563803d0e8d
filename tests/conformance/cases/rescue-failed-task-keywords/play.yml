- hosts: all
  gather_facts: false
  tasks:
    - timeout: 30
      throttle: 2
      block:
        - fail: {msg: no driver}
          vars: {room: b12}
      rescue:
        - copy:
            content: |
              {{ ansible_failed_task.timeout }} {{ ansible_failed_task.throttle }}
              {{ ansible_failed_task.vars.room }} {{ ansible_failed_task.delegate_to is none }}
            dest: "{{ out }}/seen"
