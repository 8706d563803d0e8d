argument_specs:
  main:
    short_description: TensorFlow built from source, once for all the hosts that a wheel suits
    options:
      tensorflow_version:
        type: raw
        description: The release to build. With tf_source_ref, the release nearest to that ref.

      tf_source_repo:
        type: str
        default: https://github.com/tensorflow/tensorflow.git
        description: The git repository, as the hosts reach it.
      tf_source_ref:
        type: raw
        description: A tag, branch or commit. By default, the tag of tensorflow_version.
      tf_source_archive:
        type: str
        description: A source archive on the controller, or its URL, instead of the repository.
      tf_source_checksum:
        type: str
        description: The archive's checksum, as sha256:DIGEST. A URL must have one.
      tf_source_patches:
        type: list
        description: Files on the controller for `patch -p1`, applied in order to a copy of the source.
      tf_source_path:
        type: str
        description: >-
          Where the checkout is kept on a host. By default, under tf_source_scratch, or in
          ~/.local/share/tfprov/source if the system cleans that folder. Uncommitted edits in it
          are built, and never overwritten.

      tf_source_cuda:
        type: raw
        description: true or false. By default, true on a host that has a GPU or capabilities set.
      tf_source_capabilities:
        type: raw
        description: Compute capabilities, such as ["6.1", "8.6"]. By default, those of the hosts.
      tf_source_cpu_flags:
        type: raw
        description: >-
          Compiler flags such as -march=native. By default, as much of SSE4, AVX, AVX2 and FMA as
          all the hosts have.
      tf_source_xla:
        type: bool
        description: Whether to build the XLA compiler. By default, as the release has it.
      tf_source_mkl:
        type: bool
        default: false
        description: Whether to build with Intel's MKL.
      tf_source_file_systems:
        type: raw
        description: >-
          Those to keep of gcp, hdfs, s3 and kafka; [] for none. By default, as the release has it.
      tf_source_cxx11_abi:
        type: bool
        description: false for the C++ ABI of official wheels before 2.9. By default, the compiler's.
      tf_source_flags:
        type: raw
        description: More flags for `bazel build`, such as --config=numa.
      tf_source_targets:
        type: raw
        description: More Bazel targets. Their files stay on the builder.
      tf_source_answers:
        type: dict
        description: "More variables for ./configure, such as {TF_NEED_JEMALLOC: 1}."
      tf_source_python_packages:
        type: list
        description: More packages for the Python that the build runs.
      tf_source_compiler:
        type: str
        description: >-
          The path or name of a gcc or clang, anywhere. By default, the gcc of tf_source_modules,
          else one that suits the release and its CUDA, which is installed if the host has none.

      tf_source_may_build:
        type: bool
        default: true
        description: false keeps a host from being chosen as a builder.
      tf_source_jobs:
        type: int
        description: Compilers at once. By default, one a core, and one for each 2 GB of free memory.
      tf_source_scratch:
        type: str
        description: >-
          A folder for the builder's work, not on NFS. By default, /var/tmp/tfprov-UID/source.
      tf_source_disk_gb:
        type: float
        default: 30
        description: The free space that a first build must have there.
      tf_source_modules:
        type: raw
        description: Environment modules to load, such as [gcc/8.3.0].
      tf_source_launcher:
        type: raw
        description: >-
          A command that runs the build and waits for it, such as `srun -c 16`. Needs tf_source_jobs.
      tf_source_remote_cache:
        type: str
        description: The URL of a Bazel remote cache.
      tf_source_remote_executor:
        type: str
        description: The URL of a Bazel remote execution service.
      tf_source_store:
        type: str
        default: ~/.local/share/tfprov/wheels
        description: The folder on the controller where built wheels are kept.
