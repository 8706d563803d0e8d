argument_specs:
  main:
    short_description: One version of Bazel beside any others, for the user or, with -b, the system
    options:
      bazel_state:
        type: str
        choices: [present, absent]
        default: present
        description: With `absent`, bazel_version is removed if tfprov installed it. See docs/removal.md.
      bazel_version:
        type: raw
        description: Such as "7.4.1". By default, the one that tensorflow_version was built with.
      bazel_method:
        type: str
        choices: [auto, binary, installer, deb, conda, bootstrap]
        default: auto
        description: >-
          Where it comes from. `auto` takes the release's binary (its installer before 0.16.1), or
          conda-forge's if the release cannot be reached.
      bazel_file:
        type: str
        description: A URL or a file on the controller, in place of the release's.
      bazel_checksum:
        type: str
        description: As sha256:DIGEST. By default the release's FILE.sha256; a URL of your own needs one.
      bazel_prefix:
        type: path
        description: The folder to install in.
      bazel_default:
        type: bool
        description: Whether the command `bazel` is this version. By default, if there is no other.
      tensorflow_version:
        type: raw
        description: The release that Bazel is to build.
