bazel_state: present
bazel_method: auto
bazel_file: null
bazel_checksum: null
bazel_prefix: null
bazel_default: null
