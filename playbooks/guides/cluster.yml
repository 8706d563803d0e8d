# TensorFlow 2.1 without root, on a cluster whose compiler is an environment module.
# The host is a login node. Copy this file, and put in your cluster's names.
- name: TensorFlow on a cluster
  hosts: all
  gather_facts: false
  vars:
    tensorflow_version: "2.1"
    tf_source_modules: [gcc/8.3.0]
    tf_source_scratch: /scratch/$USER/tfprov  # the compute nodes must see it too
    tf_source_launcher: srun --cpus-per-task=16 --mem=40G --time=8:00:00
    tf_source_jobs: 16
    tf_source_capabilities: ["7.0"]  # a login node has no GPU to ask
    tf_source_mkl: true
    tf_source_cxx11_abi: false
    tf_source_flags: --config=numa --subcommands
    cuda_method: runfile  # or cuda_prefix: the cluster's own toolkit
    bazel_version: "0.29.1"  # add bazel_method: bootstrap where its binary does not run
    venv_method: conda
    venv_path: ~/envs/tensorflow-2.1
    venv_packages: [scipy]
  pre_tasks:
    - import_role: {name: tfprov.tensorflow_stack}
      tags: always
  roles: [tf_source, wheel]
