# JAX's releases for Linux, oldest first. An entry holds what changed since the one before it. The
# fields are described in prebuilt_tables.py, and the sources in docs/versions.md.
#
# A release has a CUDA only if the package index has the plugin that its extra asks for.

- version: "0.4.30"
  python: ["3.9", "3.10", "3.11", "3.12"]
  cuda: &to_hopper {"12": ["5.2", "6.0", "7.0", "8.0", "9.0"]}
  arm_cuda: *to_hopper
  cudnn: {"12": "9.0"}
  glibc_min: "2.17"
- {version: "0.4.31", python: ["3.10", "3.11", "3.12"], cudnn: {"12": "9.1"}}
- {version: "0.4.33"}
- {version: "0.4.34", python: ["3.10", "3.11", "3.12", "3.13"]}
- {version: "0.4.35"}
- {version: "0.4.36"}
- {version: "0.4.37"}
- {version: "0.4.38", arm_cuda: {}}
- {version: "0.5.0", arm_cuda: *to_hopper}
- {version: "0.5.1"}
- {version: "0.5.2"}
- {version: "0.5.3"}
- version: "0.6.0"
  cuda: &to_blackwell {"12": &from_maxwell ["5.2", "6.0", "7.0", "8.0", "9.0", "10.0", "12.0"]}
  arm_cuda: *to_blackwell
  cudnn: {"12": "9.8"}
- {version: "0.6.1"}
- {version: "0.6.2"}
- {version: "0.7.0", python: ["3.11", "3.12", "3.13"]}
- {version: "0.7.1", python: ["3.11", "3.12", "3.13", "3.14"], glibc_min_of: {x86_64: "2.27"}}
- version: "0.7.2"
  cuda: &both {"12": *from_maxwell, "13": &from_turing ["7.5", "8.0", "9.0", "10.0", "12.0"]}
  arm_cuda: *both
  cudnn: {"12": "9.8", "13": "9.12"}
  glibc_min: "2.27"
  glibc_min_of: {}
- {version: "0.8.0"}
- {version: "0.8.1"}
- {version: "0.8.2"}
- {version: "0.8.3"}
- {version: "0.9.0"}
- {version: "0.9.0.1"}
- {version: "0.9.1"}
- {version: "0.9.2"}
- {version: "0.10.0"}
- {version: "0.10.1"}
- {version: "0.10.2"}
- {version: "0.11.0", python: ["3.12", "3.13", "3.14"]}
- {version: "0.11.1", python: ["3.12", "3.13", "3.14", "3.15"]}
- {version: "0.11.2", cudnn: {"12": "9.10", "13": "9.12"}}
- {version: "0.12.0"}
- {version: "0.12.0.1"}
- {version: "0.12.1"}
- {version: "0.12.2", cuda: {"13": *from_turing}, arm_cuda: {"13": *from_turing}}
