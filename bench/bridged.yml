- hosts: all
  gather_facts: false
  tasks:
    - yum_repository: {name: lab, description: Ours, baseurl: "file:///srv", reposdir: /mnt}
      loop: "{{ range(calls | int) | list }}"
