# The marks that more than one area uses.

marks:
  bazel:
    - bazel|bazelisk
    - Build did NOT complete successfully
    - Elapsed time ... Critical Path
    - Target ... failed to build
    - Executing genrule
    - error loading package
  build-failed:
    - Build did NOT complete successfully
    - Target ... failed to build
    - build aborted
    - {says: ERROR, line: '(?-i:ERROR): '}
    - {says: make ... Error, line: '\*\*\*'}
  build-succeeded:
    - Build completed successfully
  configured:
    - Found cuDNN ... in
    - Build completed successfully
    - Configuration finished
  tensorflow:
    - tensorflow|libtensorflow|keras
  gpu-in-use:
    - Created|Creating TensorFlow device ... GPU
    - Created device ... GPU
  ptx-left-to-driver:
    - Relying on driver to perform ptx compilation
    - Falling back to the CUDA driver for PTX compilation
    - We fallback to the NVIDIA driver for some compilation
  crashed:
    - Traceback most recent call last
    - core dumped
    - ImportError
  kernel-module-build:
    - dkms|conftest|kbuild
    - scripts Makefile build
    - usr src linux headers
    - usr src kernels
    - Building|build ... kernel module|modules
    - {says: CC M, line: 'CC \[M\]'}
    - akmods|akmodsbuild|selfgz
    - nv linux h
    - nvidia installer log
  driver-down:
    - NVIDIA SMI has failed
    - modprobe ERROR|FATAL
    - Unable to load the ... kernel module
    - NVIDIA driver is not loaded
    - Installation has failed
    - No devices were found
    - Failed to load|initialize the NVIDIA kernel module
    - NVIDIA kernel module missing
    - couldn't communicate with the NVIDIA driver
  driver-up:
    - NVIDIA SMI ... Driver Version
    - Installation of the NVIDIA Accelerated Graphics Driver ... complete
