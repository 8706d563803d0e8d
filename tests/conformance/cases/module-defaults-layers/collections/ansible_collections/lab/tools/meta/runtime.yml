action_groups:
  writers:
    - metadata: {extend_group: [copiers, lab.absent.group]}
  copiers:
    - metadata: {extend_group: writers}
    - ansible.builtin.copy
