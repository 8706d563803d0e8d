# TensorFlow's releases for Linux x86_64, oldest first. An entry holds what changed since the one
# before it. The fields are described in tables.py, and the sources in docs/versions.md.

- version: "0.10"
  last: "0.10.0"
  era: shell
  python: ["2.7", "3.4", "3.5"]
  compiler: gcc
  compiler_version: "4.8"
  gcc_min: "4.8"
  gcc_max: "12"
  gcc_best: "10"  # Abseil and ruy leave out a <limits> that gcc 11 no longer includes for them
  clang_max: "16"
  bazel: "0.3.1"
  bazel_min: "0.2.0"
  bazel_max: "0.18"  # later ones do not read tools/bazel.rc, which holds --config=cuda up to 1.12
  cuda: "8.0"
  cuda_max: "10.0"  # the build looks for libcublas.so.10.1, which is named libcublas.so.10
  cudnn: "5.1"
  cudnn_max: "7"
  takes_later_cudnn: false
  pins: [protobuf==3.0.0b2, numpy<=1.14.5]
- {version: "0.11", last: "0.11.0", bazel_min: "0.3.0", pins: [protobuf==3.0.0, numpy<=1.14.5]}
- version: "0.12"
  last: "0.12.1"
  tag_prefix: ""
  python: ["2.7", "3.4", "3.5", "3.6"]
  bazel: "0.4.2"
  bazel_min: "0.3.2"
  gpu_package: tensorflow-gpu
  wheel_gpu_min: "3.0"
  wheel_gpu_native: "6.2"
  pins: [protobuf<3.20, numpy<=1.14.5]
- {version: "1.0", last: "1.0.1", python: ["2.7", "3.3", "3.4", "3.5", "3.6"], bazel_min: "0.4.2"}
- {version: "1.1", last: "1.1.0"}
- {version: "1.2", last: "1.2.1", bazel: "0.4.5", bazel_min: "0.4.5"}
- {version: "1.3", last: "1.3.1", last_wheel: "1.3.0", bazel_max: "0.5.4", cudnn: "6.0"}
- {version: "1.4", last: "1.4.1", era: configure_py, bazel: "0.5.4", bazel_min: "0.5.4", bazel_max: "0.18"}
- version: "1.5"
  last: "1.5.1"
  bazel: "0.8.0"
  cuda: "9.0"
  cudnn: "7.0"
  wheel_gpu_min: "3.5"
  wheel_gpu_native: "7.0"
- {version: "1.6", last: "1.6.0", bazel: "0.9.0", wheel_needs_avx: true, pins: [protobuf<3.20, numpy<1.19]}
# Its configure script accepts Bazel 0.12, and the build then fails.
- {version: "1.7", last: "1.7.1", bazel: "0.10.0", bazel_min: "0.10.0", bazel_max: "0.11.1"}
- {version: "1.8", last: "1.8.0", bazel_max: "0.18", takes_later_cudnn: true}
- {version: "1.9", last: "1.9.0", bazel: "0.11.0"}
- {version: "1.10", last: "1.10.1", bazel: "0.15.0", bazel_min: "0.15.0", pins: [protobuf<3.20, numpy<=1.14.5]}
- {version: "1.11", last: "1.11.0", pins: [protobuf<3.20, numpy<1.19]}
- {version: "1.12", last: "1.12.3"}
- version: "1.13"
  last: "1.13.2"
  python: ["2.7", "3.3", "3.4", "3.5", "3.6", "3.7"]
  bazel: "0.19.2"
  bazel_min: "0.19.0"
  bazel_max: "0.21.0"
  cuda: "10.0"
  cuda_min: "9.0"
  cudnn: "7.4"
  cudnn_min: "7"
- version: "1.14"
  last: "1.14.0"
  era: cuda_paths
  bazel: "0.24.1"
  bazel_min: "0.24.1"
  bazel_max: "0.25.2"
  cuda_max: "10.1"  # the fatbinary of 10.2 refuses the --bin2c-path of NCCL's link step
- version: "1.15"
  last: "1.15.5"
  wheels_end: {"2.7": "1.15.0", "3.3": "1.14", "3.4": "1.14", "3.5": "1.15.4"}
  compiler_version: "7.3.1"
  bazel: "0.26.1"
  bazel_max: "0.26.1"
  pins: [protobuf<3.20, numpy<1.19, h5py<3, gast==0.2.2]
- version: "2.0.0-alpha0"
  last: "2.0.0-alpha0"
  era: configure_py
  python: ["3.6"]
  compiler_version: "7"
  bazel: "0.23.0"
  bazel_min: "0.19.0"
  bazel_max: "0.23.0"
  cuda_max: "10.0"
  cudnn: "7.5"
  gpu_package: null
  pins: [protobuf<3.20, numpy<1.19, h5py<3]
- version: "2.0"
  last: "2.0.4"
  wheels_end: {"2.7": "2.0.0", "3.3": "1.14", "3.4": "1.14", "3.5": "2.0.3"}
  era: cuda_paths
  python: ["2.7", "3.3", "3.4", "3.5", "3.6", "3.7"]
  compiler_version: "7.3.1"
  gcc_min: "5"  # for -std=c++14
  bazel: "0.26.1"
  bazel_min: "0.24.1"
  bazel_max: "0.26.1"
  cuda_max: "10.1"
  cudnn: "7.4"
  gpu_package: tensorflow-gpu
  pins: [protobuf<3.20, numpy<1.19, h5py<3, gast==0.2.2]
- version: "2.1"
  last: "2.1.4"
  wheels_end: {"2.7": "2.1.0", "3.5": "2.1.2"}
  python: ["2.7", "3.5", "3.6", "3.7"]
  bazel: "0.27.1"
  bazel_min: "0.27.1"
  bazel_max: "0.29.1"
  cuda: "10.1"
  cudnn: "7.6"
  gpu_package: tensorflow
- version: "2.2"
  last: "2.2.3"
  wheels_end: {"3.5": "2.2.1"}
  python: ["3.5", "3.6", "3.7", "3.8"]
  bazel: "2.0.0"
  bazel_min: "2.0.0"
  bazel_max: "2.0.0"
  cuda_max: "10.2"
  pins: [protobuf<3.20, numpy<1.19, h5py<3]
- version: "2.3"
  last: "2.3.4"
  wheels_end: {"3.5": "2.3.1"}
  bazel: "3.1.0"
  bazel_min: "3.1.0"
  bazel_max: "3"
  cudnn_max: "8"
- version: "2.4"
  last: "2.4.4"
  python: ["3.6", "3.7", "3.8"]
  cuda: "11.0"
  cuda_min: "10.0"
  cuda_max: "11.4"
  cudnn: "8.0"
  wheel_gpu_native: "8.0"
  pins: [protobuf<3.20, "numpy>=1.19.2,<1.20", h5py<3]
- version: "2.5"
  last: "2.5.3"
  wheels_end: {"3.6": "2.5.2"}
  python: ["3.6", "3.7", "3.8", "3.9"]
  gcc_best: null
  bazel: "3.7.2"
  bazel_min: "3.7.2"
  cuda: "11.2"
  cudnn: "8.1"
  wheel_takes_later_cuda: true
  pins: [protobuf<3.20, "numpy>=1.19.2,<1.20"]
- version: "2.6"
  last: "2.6.5"
  wheels_end: {"3.6": "2.6.2"}
  pins: [protobuf<3.20, "numpy>=1.19.2,<1.20", keras<2.7, tensorflow-estimator<2.7]
- {version: "2.7", last: "2.7.4", python: ["3.7", "3.8", "3.9"], bazel_max: "4", pins: [protobuf<3.20, numpy<2]}
- version: "2.8"
  last: "2.8.4"
  python: ["3.7", "3.8", "3.9", "3.10"]
  bazel: "4.2.1"
  bazel_min: "4.2.1"
  cuda_max: "11.7.0"
- version: "2.9"
  last: "2.9.3"
  compiler_version: "9.3.1"
  gcc_min: "9.3.1"
  bazel: "5.0.0"
  bazel_min: "4.2.2"
  bazel_max: "5"
  cuda_min: "11.0"
  wheel_glibc_min: "2.17"
# From here on a checkout names one Bazel. Later ones of that major are taken to be merely untested.
- {version: "2.10", last: "2.10.1", bazel: "5.1.1", bazel_min: "5.1.1", cuda_max: "11", has_arm_wheel: true}
- {version: "2.11", last: "2.11.1", wheels_end: {"3.7": "2.11.0"}, bazel: "5.3.0", bazel_min: "5.3.0"}
- version: "2.12"
  last: "2.12.1"
  python: ["3.8", "3.9", "3.10", "3.11"]
  cuda: "11.8"
  cuda_min: "11.2"
  cuda_max: "12.6"  # gpu_prim.h does not compile with the CUB of 12.8
  cudnn: "8.6"
  cudnn_min: "8"
  pins: [numpy<2]
- {version: "2.13", last: "2.13.1", compiler: clang, compiler_version: "16.0.0"}
- version: "2.14"
  last: "2.14.1"
  era: hermetic_python
  python: ["3.9", "3.10", "3.11"]
  bazel: "6.1.0"
  bazel_min: "6.1.0"
  bazel_max: "6"
  cuda_min: "11.8"
  cudnn: "8.7"
- version: "2.15"
  last: "2.15.1"
  gcc_max: null
  gcc_best: "13"
  clang_max: null
  cuda: "12.2"
  cudnn: "8.9"
  pip_cuda_since: "2.15.1"  # the extra of 2.14 and 2.15.0 wants a TensorRT that pip cannot find
  pip_cuda_is_exact: true
  wheel_gpu_min: "5.0"
  wheel_gpu_max: "9.0"  # Blackwell refuses the PTX of these wheels
- version: "2.16"
  last: "2.16.2"
  python: ["3.9", "3.10", "3.11", "3.12"]
  compiler_version: "17.0.6"
  bazel: "6.5.0"
  bazel_min: "6.5.0"
  cuda: "12.3"
  wheel_gpu_native: "9.0"
- version: "2.17"
  last: "2.17.1"
  era: wheel_target
  gcc_min: "11"  # for XNNPACK, whose kernels for later compilers the build turns off
  cuda_min: "12.0"
  wheel_gpu_min: "6.0"
- version: "2.18"
  last: "2.18.1"
  era: hermetic_cuda
  gcc_best: "14"
  clang_min: "16"
  cuda: "12.5"
  cudnn: "9.3"
  cudnn_max: "9"
  hermetic_cuda: "12.5.1"
  hermetic_cudnn: "9.3.0"
  cuda_downloads: &cuda_2_18 ["12.1.1", "12.2.0", "12.3.1", "12.3.2", "12.4.0", "12.4.1", "12.5.0", "12.5.1", "12.6.0", "12.6.1"]
  cudnn_downloads: &cudnn_2_18 ["8.9.4.25", "8.9.6", "8.9.7.29", "9.1.1", "9.2.0", "9.2.1", "9.3.0", "9.4.0"]
  gpu_max: "9.0"  # its CUDA rules refuse a capability of three digits
  pins: []
- version: "2.19"
  last: "2.19.1"
  compiler_version: "18.1.8"
  cuda_max: "12.8"  # with the fix cub-const-load; the CUB of 12.9 has changed again
  cuda_downloads: &cuda_2_19 [*cuda_2_18, "12.6.2", "12.6.3", "12.8.0"]
  cudnn_downloads: &cudnn_2_19 [*cudnn_2_18, "9.5.0", "9.5.1", "9.6.0", "9.7.0"]
  gpu_max: null
- version: "2.20"
  last: "2.20.0"
  python: ["3.9", "3.10", "3.11", "3.12", "3.13"]
  bazel: "7.4.1"
  bazel_min: "7.4.1"
  bazel_max: "7"
  cuda_downloads: &cuda_2_20 [*cuda_2_19, "12.8.1"]
  cudnn_downloads: &cudnn_2_20 [*cudnn_2_19, "9.7.1", "9.8.0"]
  pip_cuda_is_exact: false
  wheel_glibc_min: "2.27"
- version: "2.21"
  last: "2.21.0"
  era: hermetic_cc
  python: ["3.10", "3.11", "3.12", "3.13"]
  bazel: "7.7.0"
  gcc_best: null
  cuda_max: "12"  # gpu_prim.h uses what the CUB of 13 has dropped
  cuda_downloads: &cuda_2_21 [*cuda_2_20, "12.9.0", "12.9.1", "13.0.0", "13.0.1", "13.0.2", "13.1.0"]
  cudnn_downloads: &cudnn_2_21 [*cudnn_2_20, "9.9.0", "9.10.0", "9.10.1", "9.10.2", "9.11.0", "9.12.0", "9.13.0",
                                "9.14.0", "9.15.0", "9.15.1", "9.16.0"]
  wheel_gpu_max: null
- version: "2.22"
  last: "2.22.1"
  python: ["3.10", "3.11", "3.12", "3.13", "3.14"]
  cuda_max: "13"
  cudnn: "9.10"
  hermetic_cudnn: "9.10.2"
  cuda_downloads: [*cuda_2_21, "13.1.1"]
  cudnn_downloads: [*cudnn_2_21, "9.17.0", "9.17.1", "9.18.0", "9.18.1", "9.19.0", "9.19.1"]
  may_download_later: true  # these are the lists of May 2026, before its branch
