- name: Docker's settings can take NVIDIA's runtime
  become: true
  nvidia_docker_runtime:
    preflight: true
    default_runtime: "{{ nvidia_container_toolkit_default_runtime }}"
