# PyTorch's releases for Linux, oldest first. An entry holds what changed since the one before it,
# and its own companions. The fields are described in prebuilt_tables.py, and the sources in
# docs/versions.md.

- version: "2.0.0"
  python: ["3.8", "3.9", "3.10", "3.11"]
  pypi: "11.7"
  cuda:
    "11.7": ["3.7", "5.0", "6.0", "7.0", "7.5", "8.0", "8.6"]
    "11.8": &kepler_to_hopper ["3.7", "5.0", "6.0", "7.0", "7.5", "8.0", "8.6", "9.0"]
  cudnn: {"11.7": "8.5"}
  glibc_min: "2.17"
  pins: [numpy<2]
  companions: {torchvision: "0.15.1", torchaudio: "2.0.1"}
- {version: "2.0.1", companions: {torchvision: "0.15.2", torchaudio: "2.0.2"}}
- version: "2.1.0"
  pypi: "12.1"
  cuda:
    "11.8": *kepler_to_hopper
    "12.1": &maxwell_to_hopper ["5.0", "6.0", "7.0", "7.5", "8.0", "8.6", "9.0"]
  cudnn: {"12.1": "8.9"}
  companions: {torchvision: "0.16.0", torchaudio: "2.1.0"}
- {version: "2.1.1", companions: {torchvision: "0.16.1", torchaudio: "2.1.1"}}
- {version: "2.1.2", companions: {torchvision: "0.16.2", torchaudio: "2.1.2"}}
- version: "2.2.0"
  python: ["3.8", "3.9", "3.10", "3.11", "3.12"]
  companions: {torchvision: "0.17.0", torchaudio: "2.2.0"}
- {version: "2.2.1", companions: {torchvision: "0.17.1", torchaudio: "2.2.1"}}
- {version: "2.2.2", companions: {torchvision: "0.17.2", torchaudio: "2.2.2"}}
- {version: "2.3.0", pins: [], companions: {torchvision: "0.18.0", torchaudio: "2.3.0"}}
- {version: "2.3.1", companions: {torchvision: "0.18.1", torchaudio: "2.3.1"}}
- version: "2.4.0"
  # CUDA 11.8 is still compiled for Kepler, but its cuDNN 9 is not.
  cuda: {"11.8": *maxwell_to_hopper, "12.1": *maxwell_to_hopper, "12.4": *maxwell_to_hopper}
  cudnn: {"12.1": "9.1"}
  companions: {torchvision: "0.19.0", torchaudio: "2.4.0"}
- {version: "2.4.1", companions: {torchvision: "0.19.1", torchaudio: "2.4.1"}}
- version: "2.5.0"
  python: ["3.9", "3.10", "3.11", "3.12", "3.13"]
  python_best: "3.12"
  arm_python_max: "3.12"
  pypi: "12.4"
  cudnn: {"12.4": "9.1"}
  companions: {torchvision: "0.20.0", torchaudio: "2.5.0"}
- {version: "2.5.1", companions: {torchvision: "0.20.1", torchaudio: "2.5.1"}}
- version: "2.6.0"
  python_best: null
  arm_python_max: null
  cuda: {"11.8": *maxwell_to_hopper, "12.4": *maxwell_to_hopper, "12.6": *maxwell_to_hopper}
  glibc_min_of: {"12.6": "2.28", aarch64: "2.28"}
  companions: {torchvision: "0.21.0", torchaudio: "2.6.0"}
- version: "2.7.0"
  pypi: "12.6"
  cuda:
    "11.8": *maxwell_to_hopper
    "12.6": *maxwell_to_hopper
    "12.8": &turing_to_blackwell ["7.5", "8.0", "8.6", "9.0", "10.0", "12.0"]
  cudnn: {"12.6": "9.5"}
  glibc_min: "2.28"
  glibc_min_of: {}
  companions: {torchvision: "0.22.0", torchaudio: "2.7.0"}
- {version: "2.7.1", companions: {torchvision: "0.22.1", torchaudio: "2.7.1"}}
- version: "2.8.0"
  pypi: "12.8"
  cuda:
    "12.6": *maxwell_to_hopper
    "12.8": &volta_to_blackwell ["7.0", "7.5", "8.0", "8.6", "9.0", "10.0", "12.0"]
    "12.9": *volta_to_blackwell
  cudnn: {"12.8": "9.10"}
  companions: {torchvision: "0.23.0", torchaudio: "2.8.0"}
- version: "2.9.0"
  python: ["3.10", "3.11", "3.12", "3.13", "3.14"]
  cuda: {"12.6": *maxwell_to_hopper, "12.8": *volta_to_blackwell, "13.0": *turing_to_blackwell}
  arm_cuda: {"13.0": &on_arm ["8.0", "9.0", "10.0", "11.0", "12.0"]}
  companions: {torchvision: "0.24.0", torchaudio: "2.9.0"}
- {version: "2.9.1", companions: {torchvision: "0.24.1", torchaudio: "2.9.1"}}
- {version: "2.10.0", companions: {torchvision: "0.25.0", torchaudio: "2.10.0"}}
# torchaudio from 2.11 and torchvision from 0.29.1 serve later releases too, but only their own CUDA.
- version: "2.11.0"
  pypi: "13.0"
  cuda: {"12.6": *maxwell_to_hopper, "12.8": *turing_to_blackwell, "13.0": *turing_to_blackwell}
  cudnn: {"13.0": "9.19"}
  companions: {torchvision: "0.26.0", torchaudio: "2.11.0"}
- version: "2.12.0"
  cuda: {"12.6": *maxwell_to_hopper, "13.0": *turing_to_blackwell, "13.2": *turing_to_blackwell}
  arm_cuda: {"12.6": ["8.0", "9.0"], "13.0": *on_arm, "13.2": *on_arm}
  companions_of: {"13.2": {torchaudio: "2.11.1"}}  # 2.11.0 was not built for it
  cudnn: {"13.0": "9.20"}
  companions: {torchvision: "0.27.0", torchaudio: "2.11.0"}
- {version: "2.12.1", companions: {torchvision: "0.27.1", torchaudio: "2.11.0"}}
- {version: "2.13.0", companions: {torchvision: "0.28.0", torchaudio: "2.11.0"}}
- {version: "2.14.0", cudnn: {"13.0": "9.24"}, companions: {torchvision: "0.29.0", torchaudio: "2.11.0"}}
- {version: "2.14.1", companions: {torchvision: "0.29.1", torchaudio: "2.11.0"}}
- version: "2.15.0"
  python: ["3.11", "3.12", "3.13", "3.14", "3.15"]
  pypi: "13.2"
  cuda: {"13.0": *turing_to_blackwell, "13.2": *turing_to_blackwell}
  arm_cuda: {"13.0": *on_arm, "13.2": *on_arm}
  cudnn: {"13.2": "9.26"}
  companions_of: {}
  companions: {torchvision: "0.29.2", torchaudio: "2.11.1"}
- version: "2.16.0"
  cuda: {"13.2": *turing_to_blackwell}
  arm_cuda: {"13.2": *on_arm}
  cudnn: {"13.2": "9.28"}
  companions: {torchvision: "0.29.2", torchaudio: "2.11.1"}
