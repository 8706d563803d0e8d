- hosts: all
  gather_facts: false
  tasks:
    - command: echo {{ item }}
      loop: [a, b, c]
      loop_control: {break_when: word == 'B'}
      changed_when: _task.loop_result.results | length == 9
      register:
        twice: word * 2
        word: _task.result.stdout | upper
        words: _task.loop_result.results | map(attribute='stdout') | join
    - command: echo
      changed_when: false
      ignore_errors: true
      register: {missing: _task.result.nothing, code: _task.result.rc}
    - debug:
      loop: []
      register: {empty: _task.polymorphic_result is skipped}
    - copy:
        dest: "{{ out }}/seen"
        content: "{{ twice }} {{ words }} {{ missing is defined }} {{ code }} {{ empty }}\n"
