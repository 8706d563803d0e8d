# Tool messages from public bug reports, with the thread that each is from. The causes are
# model-labelled from the threads; null is a failure that has none of the known causes.
- from: voidlinux/void-packages#5287
  cause: kernel-compiler-mismatch
  log: |
    gcc-version-check failed:

    The compiler used to compile the kernel (gcc
    4.9) does not exactly match the current compiler
    (gcc 6.2).  The Linux 2.6 kernel module loader
- from: Bumblebee-Project/Bumblebee#657
  cause: kernel-compiler-mismatch
  log: |
    -> Performing CC sanity check with CC="/usr/bin/cc".
    -> The CC version check failed:
- from: clearlinux/distribution#1970
  cause: kernel-compiler-mismatch
  log: |
    DKMS make.log for nvidia-440.82 for kernel 5.4.40-38.lts2019 (x86_64)
    Compiler version check failed:
- from: linux-surface/linux-surface#705
  cause: kernel-compiler-mismatch
  log: |
    Error! Bad return status for module build on kernel: 5.15.14-surface (x86_64)
    Consult /var/lib/dkms/nvidia-current/470.94/build/make.log for more information.
    warning: the compiler differs from the one used to build the kernel
      The kernel was built by: gcc (Ubuntu 9.3.0-17ubuntu1~20.04) 9.3.0
      You are using:           gcc (Debian 11.2.0-14) 11.2.0
- from: gridhead/nvidia-auto-installer-for-fedora-linux#99
  cause: kernel-headers-missing
  log: "Error: Unable to find a match: kernel-headers kernel-devel"
- from: QubesOS/qubes-issues#4610
  cause: kernel-headers-missing
  log: No package kernel-devel-4.14.74-1.pvops.qubes.x86_64 available.
- from: NVIDIA/open-gpu-kernel-modules#441
  cause: kernel-headers-missing
  log: |
    make -C src/nvidia-modeset
    /lib/modules/5.10.0-20-arm64/build: No such file or directory
- from: siderolabs/talos#8764
  cause: gpu-needs-legacy-driver
  log: |
    kern:     err: [2024-05-20T02:46:53.856596762Z]: NVRM: The NVIDIA GeForce GT 710 GPU installed in this system is
     NVRM:  supported through the NVIDIA 470.xx Legacy drivers. Please
- from: negativo17/nvidia-driver#30
  cause: gpu-needs-legacy-driver
  log: |
    nvidia: module verification failed: signature and/or required key missing - tainting kernel
    NVRM: The NVIDIA GeForce 320M GPU installed in this system is
    NVRM:  supported through the NVIDIA 340.xx Legacy drivers. Please
- from: tensorflow/tensorflow#8264
  cause: cudnn-header-not-found
  log: "Auto-Configuration Error: Cannot find cudnn.h at /usr/lib/x86_64-linux-gnu/include/cudnn.h"
- from: tensorflow/tensorflow#14002
  cause: undeclared-inclusion-symlink
  log: |
    ERROR: /src/tensorflow/stream_executor/BUILD:52:1: undeclared inclusion(s) in rule '//tensorflow/stream_executor:cuda_platform':
    this rule is missing dependency declarations for the following files included by 'tensorflow/stream_executor/cuda/cuda_blas.cc':
      '/usr/local/cuda/include/cublas_api.h'
- from: tensorflow/tensorflow#25135
  cause: undeclared-inclusion-symlink
  log: |
    ERROR: /src/external/com_google_absl/absl/base/BUILD.bazel:58:1: undeclared inclusion(s) in rule '@com_google_absl//absl/base:dynamic_annotations':
    this rule is missing dependency declarations for the following files included by 'external/com_google_absl/absl/base/dynamic_annotations.cc':
      '/builds/gcc/4.9.4/53516a8e20/lib/gcc/x86_64-unknown-linux-gnu/4.9.4/include/stddef.h'
- from: tensorflow/tensorflow#1681
  cause: bazel-too-old
  log: Current Bazel version is 0.2.0-2016-03-29 (@6b3294b), expected at least 1.4
- from: tensorflow/tensorflow#27883
  cause: bazel-too-old
  log: "ERROR: /src/google/cloud/BUILD:27:1: no such target '@bazel_tools//tools/cpp:cc_flags': target 'cc_flags' not declared in package 'tools/cpp'"
- from: tensorflow/tensorflow#1844
  cause: bazel-too-old
  log: Object of type 'Label' has no field "workspace_root"
- from: tensorflow/tensorflow#810
  cause: import-from-source-dir
  log: |
    Error importing tensorflow.  Unless you are using bazel,
    you should not try to import tensorflow from its source directory;
- from: tensorflow/tensorflow#51
  cause: import-from-source-dir
  log: |
    Traceback (most recent call last):
      File "tensorflow/__init__.py", line 4, in <module>
      File "tensorflow/python/__init__.py", line 13, in <module>
        from tensorflow.core.framework.graph_pb2 import *
    ImportError: No module named core.framework.graph_pb2
- from: tensorflow/tensorflow#127
  cause: missing-submodules
  log: "ERROR: error loading package 'tensorflow/python': Extension file not found: 'google/protobuf/protobuf.bzl'."
- from: tensorflow/tensorflow#2329
  cause: missing-submodules
  log: |
    ERROR: It appears that the required submodule google/protobuf is not available in this TensorFlow git clone.
    Please be sure to use the --recurse-submodules flag when performing git clone of TensorFlow.
- from: traveller59/spconv#65
  cause: mixed-cuda-headers
  log: |
    FindCUDA says CUDA version is (usually determined by nvcc), but the CUDA
      headers say the version is 10.1.  This often occurs when you set both
- from: NVIDIA/cccl#4154
  cause: mixed-cuda-headers
  log: '/usr/local/include/cuda/std/__type_traits/integral_constant.h(26): error: "integral_constant" has already been declared in the current scope'
- from: bazelbuild/bazel#2793
  cause: python-not-found
  log: "/usr/bin/env: 'python': No such file or directory"
- from: google/tcmalloc#139
  cause: python-not-found
  log: |
    ERROR: An error occurred during the fetch of repository 'fuzzing_py_deps':
    Error in fail: python interpreter not found
- from: tensorflow/tensorflow#23071
  cause: numpy-abi-mismatch
  log: "RuntimeError: module compiled against API version 0xc but this version of numpy is 0xa"
- from: tensorflow/tensorflow#102743
  cause: numpy-abi-mismatch
  log: |
    A module that was compiled using NumPy 1.x cannot be run in
    NumPy 2.3.4 as it may crash. To support both 1.x and 2.x
- from: tensorflow/java#200
  cause: no-kernel-image-for-gpu
  log: "TensorFlowException: CUDA runtime implicit initialization on GPU:0 failed. Status: device kernel image is invalid"
- from: tensorflow/tensorflow#46537
  cause: no-kernel-image-for-gpu
  log: no kernel image is available for execution on the device
- from: clearlinux/distribution#974
  cause: null
  log: |
    /var/lib/dkms/nvidia/430.26/build/nvidia-uvm/uvm8_hal.c:400:11: internal compiler error: Segmentation fault
      CC [M]  /var/lib/dkms/nvidia/430.26/build/nvidia-uvm/uvm8_mmu.o
- from: NVIDIA/gpu-operator#206
  cause: null
  log: |
    ERROR: Unable to load the kernel module 'nvidia.ko'.  This happens most frequently when this kernel module was built against the wrong or improperly configured kernel sources, with a version of gcc that differs from the one used to build the target kernel, or if another driver, such as nouveau, is present and prevents the NVIDIA kernel module from obtaining ownership of the NVIDIA GPU(s), or no NVIDIA GPU installed in this system is supported by this NVIDIA Linux graphics driver release.
- from: Arc-Compute/LibVF.IO#20
  cause: null
  log: "ERROR: An NVIDIA kernel module 'nvidia-drm' appears to already be loaded in your kernel."
- from: tensorflow/tensorflow#8530
  cause: null
  log: |
    File "/opt/anaconda3/lib/python3.5/site-packages/tensorflow/python/__init__.py", line 61, in <module>
    ImportError: cannot import name 'pywrap_tensorflow'
- from: tensorflow/tensorflow#1402
  cause: null
  log: |
    File "C:\Anaconda3\lib\site-packages\tensorflow\python\pywrap_tensorflow.py", line 21, in swig_import_helper
    ModuleNotFoundError: No module named '_pywrap_tensorflow'
    you should not try to import tensorflow from its source directory;
- from: tensorflow/tensorflow#11843
  cause: null
  log: "ERROR: no such package '@protobuf//src/google/protobuf': Could not find handler for bind rule //external:protobuf"
- from: tensorflow/tensorflow#5536
  cause: null
  log: |
    WARNING: /src/tensorflow/tensorflow.bzl:477:26: Variables HOST_CFG and DATA_CFG are deprecated in favor of strings "host" and "data" correspondingly.
    ERROR: Analysis of target '//tensorflow/tools/pip_package:build_pip_package' failed; build aborted.
- from: NVIDIA/nccl#166
  cause: null
  log: 'init.cu(165): error: identifier "NCCL_VERSION_CODE" is undefined'
- from: bazelbuild/bazel#15438
  cause: null
  log: |
    ERROR: /src/external/llvm/BUILD.bazel:45:1: Executing genrule @llvm//:config_gen failed (Exit 1)
    AssertionError: Bazel does not support execution of Python interpreters via labels yet
- from: tensorflow/tensorflow#60913
  cause: cudnn-version-mismatch
  log: "E0000 00:00:1738697930.202924    7665 cuda_dnn.cc:522] Loaded runtime CuDNN library: 9.1.0 but source was compiled with: 9.3.0."
- from: carpedm20/DCGAN-tensorflow#242
  cause: cudnn-version-mismatch
  log: "E cuda_dnn.cc:352] Loaded runtime CuDNN library: 5005 (compatibility version 5000) but source was compiled with 5110 (compatibility version 5100)."
- from: tensorflow/addons#2802
  cause: download-checksum-mismatch
  log: "980 | Error in download_and_extract: java.io.IOException: Error downloading [v2.11.0.tar.gz]: Checksum was 80685bf2fd46edc5c6f47b61ec9d747f2b17dec6a8c304eeeb196f8d4bda68a5 but wanted 99c732b92b1b37fc"
- from: tensorflow/tensorflow#24135
  cause: download-checksum-mismatch
  log: "no such package '@icu//': java.io.IOException: Error downloading [release-62-1.tar.gz]: Checksum was 349da7084000736bb1fea503f7a8cbac but wanted e15ffd84606323cb"
- from: nytimes/rd-blender-docker#41
  cause: nvidia-apt-key-rotated
  log: |
    W: GPG error: https://developer.download.nvidia.cn/compute/cuda/repos/ubuntu1804/x86_64  InRelease: The following signatures couldn't be verified because the public key is not available: NO_PUBKEY A4B469963BF863CC
    E: The repository 'https://developer.download.nvidia.com/compute/cuda/repos/ubuntu1804/x86_64  InRelease' is no longer signed.
- from: tensorflow/tensorflow#22641
  cause: missing-python-build-dep
  log: |
    ImportError: No module named mock
    Target //tensorflow/tools/pip_package:build_pip_package failed to build
- from: mozilla/DeepSpeech#2502
  cause: missing-python-build-dep
  log: |
    ImportError: No module named builtins
    INFO: Elapsed time: 12.908s, Critical Path: 1.92s
- from: tensorflow/tensorflow#48890
  cause: gcc-too-new-for-cuda
  log: |
    /usr/include/c++/10/chrono:428:27: internal compiler error: Segmentation fault
      428 |  _S_gcd(intmax_t __m, intmax_t __n) noexcept
    Target //tensorflow/tools/pip_package:build_pip_package failed to build
- from: FloopCZ/tensorflow_cc#47
  cause: gcc-too-new-for-cuda
  log: "host_config.h:119:2: error: #error -- unsupported GNU version! gcc versions later than 5 are not supported!"
- from: tensorflow/tensorflow#1498
  cause: unsupported-compute-capability
  log: |
    nvcc warning : option '--relaxed-constexpr' has been deprecated and replaced by option '--expt-relaxed-constexpr'.
    nvcc fatal   : Unsupported gpu architecture 'compute_21'
- from: NVIDIA/nvidia-docker#365
  cause: module-not-built-for-kernel
  log: "modprobe: FATAL: Module nvidia not found."
- from: Bumblebee-Project/Bumblebee#853
  cause: module-not-built-for-kernel
  log: |
    Warning! nvidia.ko was not created in in the kernel tree!
    modinfo: ERROR: Module nvidia not found.
    All NVIDIA checks completed, but there were 1 or more failures...
- from: NixOS/nixpkgs#74747
  cause: driver-too-old-for-kernel
  log: |
    The Module.symvers file is missing, or does not contain any
    symbols exported from the kernel. This could cause the NVIDIA
    make[3]: *** [/build/kernel/Kbuild:181: module_symvers_sanity_check] Error 1
- from: tensorflow/tensorflow#18147
  cause: cpu-instruction-unsupported
  log: Thread 1 "python3" received signal SIGILL, Illegal instruction.
- from: bmaltais/kohya_ss#3336
  cause: cpu-instruction-unsupported
  log: "[1]    1137466 illegal hardware instruction (core dumped)  python kohya_gui.py --help"
- from: tensorflow/tensorflow#45744
  cause: cpu-instruction-unsupported
  log: "traps: python3[2587] trap invalid opcode ip:7f19106a8c48 sp:7ffc8d486220 error:0 in libtensorflow_framework.so.2[7f190f921000+1c55000]"
- from: cardwing/Codes-for-Lane-Detection#301
  cause: cuda-library-not-loadable
  log: "ImportError: libcusolver.so.8.0: cannot open shared object file: No such file or directory"
- from: bazel-contrib/rules_python#71
  cause: null
  log: |
    $ bazel run :test
    ImportError: 'No module named tensorflow'
- from: NVIDIA/cuda-repo-management#1
  cause: null
  log: |
    W: GPG error: https://developer.download.nvidia.com/compute/machine-learning/repos/ubuntu2004/x86_64  Release: The following signatures couldn't be verified because the public key is not available: NO_PUBKEY F60F4B3D7FA2AF80
- from: tensorflow/tensorflow#100335
  cause: null
  log: |
    terminate called after throwing an instance of 'std::system_error'
    Segmentation fault encountered. (Bad read from 0x178)
    google::protobuf::FindPtrOrNull
- from: tensorflow/serving#854
  cause: bazel-too-old
  log: "ERROR: /src/third_party/clang_toolchain/cc_configure_clang.bzl:3:1: file '@bazel_tools//tools/cpp:cc_configure.bzl' does not contain symbol 'cc_autoconf_impl'."
- from: tensorflow/tensorflow#4343
  cause: bazel-too-old
  log: "expected ConfigurationTransition or NoneType for 'cfg' while calling label_list but got string instead: data."
- from: bazelbuild/bazel#6462
  cause: windows-bazel-sh
  log: Bazel on Windows requires MSYS2 Bash, but we could not find it.
- from: bazelbuild/bazel#13017
  cause: null
  log: "ERROR: unlinkat(/var/lib/ci/.cache/bazel/output_base/...) (Directory not empty)"
- from: ComputationalRadiationPhysics/cuda_memtest#26
  cause: gcc-too-new-for-cuda
  log: "/usr/include/crt/host_config.h:121:2: error: #error -- unsupported GNU version! gcc versions later than 6 are not supported!"
- from: ServeurpersoCom/acestep.cpp#72
  cause: gcc-too-new-for-cuda
  log: |
    Compiling the CUDA compiler identification source file "CMakeCUDACompilerId.cu" failed.
    /usr/include/c++/16.1.1/type_traits(393): error: identifier "char8_t" is undefined
    Error limit reached. 100 errors detected in the compilation of "CMakeCUDACompilerId.cu".
- from: mozilla-ai/llamafile#89
  cause: gcc-too-new-for-cuda
  log: |
    nvcc fatal   : Value 'native' is not defined for option 'gpu-architecture'
    building ggml-cuda with nvcc -arch=compute_61...
    /usr/include/c++/11/bits/std_function.h:435:145: error: parameter packs not expanded with ‘...’:
- from: tensorflow/tensorflow#39633
  cause: gcc-too-old
  log: "gcc: error: unrecognized command line option '-std=c++14'"
- from: mumax/3#310
  cause: unsupported-compute-capability
  log: "nvcc fatal   : Value 'compute_30' is not defined for option 'gpu-architecture'"
- from: arrayfire/arrayfire#2976
  cause: unsupported-compute-capability
  log: "nvcc fatal   : Unsupported gpu architecture 'compute_30'"
- from: ggml-org/llama.cpp#13893
  cause: unsupported-compute-capability
  log: "nvcc fatal : Unsupported gpu architecture 'compute_'"
- from: open-mmlab/mmdetection#887
  cause: mixed-cuda-headers
  log: |
    /usr/include/cuda_fp16.h(153): error: cannot overload functions distinguished by return type alone
    /usr/include/cuda_fp16.h(1032): error: no suitable user-defined conversion from "__half2" to "__half2" exists
- from: cupy/cupy#7758
  cause: mixed-cuda-headers
  log: 'c:\program files\nvidia gpu computing toolkit\cuda\v12.2\include\cuda_bf16.hpp(575): error: no instance of overloaded function "__half::__half" matches the specified type'
- from: LeelaChessZero/lc0#1051
  cause: mixed-cuda-headers
  log: "/tmp/tmpxft_0000690c_00000000-5_fp16_kernels.cudafe1.stub.c:39:12: error: ‘__args_arr’ was not declared in this scope"
- from: tensorflow/tensorflow#193
  cause: missing-submodules
  log: |
    ERROR: /src/tensorflow/python/BUILD:1: Extension file not found: 'google/protobuf/protobuf.bzl'.
    ERROR: Loading failed; build aborted.
- from: bazelbuild/bazel#605
  cause: missing-submodules
  log: "ERROR: /src/tensorflow/tensorboard/BUILD:43:1: error loading package 'tensorflow/python': Extension file not found: 'google/protobuf/protobuf.bzl' and referenced by '//tensorflow/tensorboard:tensorboard'."
- from: tensorflow/tensorflow#4362
  cause: bazel-too-old
  log: |
    expected ConfigurationTransition or NoneType for 'cfg' while calling label_list but got string instead: data.
    ERROR: com.google.devtools.build.lib.packages.BuildFileContainsErrorsException: error loading package '': Extension file 'tensorflow/tensorflow.bzl' has errors.
- from: tensorflow/tensorflow#6707
  cause: bazel-too-old
  log: |
    ERROR: /tensorflow/tensorflow/workspace.bzl:351:3: //external:zlib_archive: no such attribute 'urls' in 'new_http_archive' rule.
    Current Bazel version is 0.3.2, expected at least 0.4.2
    ERROR: error loading package 'external': Package 'external' contains errors.
- from: google/knusperli#11
  cause: bazel-too-new
  log: |
    ERROR: /src/WORKSPACE:1:1: name 'new_git_repository' is not defined
    ERROR: error loading package '': Encountered error while reading extension file 'tools/build_defs/repo/http.bzl': no such package '@bazel_tools//tools/build_defs/repo': error loading package 'external': Could not load //external package
- from: gautamraj/bazel-java#1
  cause: bazel-too-new
  log: |
    WARNING: The following rc files are no longer being read, please transfer their contents or import their path into one of the standard rc files:
    ERROR: /src/WORKSPACE:1:1: name 'maven_jar' is not defined
    FAILED: Build did NOT complete successfully (0 packages loaded)
- from: googlecreativelab/open-nsynth-super#80
  cause: bazel-too-new
  log: |
    ERROR: /magenta/WORKSPACE:1:1: name 'new_http_archive' is not defined
    ERROR: Error evaluating WORKSPACE file
    FAILED: Build did NOT complete successfully (0 packages loaded)
- from: bazelbuild/continuous-integration#2367
  cause: bazel-pinned-version-missing
  log: "ERROR: The project you're trying to build requires Bazel cf9cc141685a1297b7138387796d399a1768a112 (specified in $USE_BAZEL_VERSION), but it wasn't found in /usr/bin."
- from: aurora-opensource/au#1
  cause: bazel-pinned-version-missing
  log: "ERROR: The project you're trying to build requires Bazel 5.3.0 (specified in /src/au/.bazelversion), but it wasn't found in /usr/bin."
- from: tensorflow/haskell#54
  cause: build-out-of-memory
  log: |
    virtual memory exhausted: Cannot allocate memory
    Target //tensorflow:libtensorflow_c.so failed to build
- from: tensorflow/models#1093
  cause: build-out-of-memory
  log: |
    virtual memory exhausted: Cannot allocate memory
    ____Building complete.
- from: tensorflow/models#1261
  cause: build-out-of-memory
  log: "gcc: internal compiler error: Killed (program cc1plus)"
- from: bazelbuild/bazel#885
  cause: build-out-of-memory
  log: |
    unable to create new native thread
    Blaze ran out of memory and crashed.
- from: easybuilders/easybuild-easyconfigs#13887
  cause: disk-full
  log: write error (disk full?)
- from: pypa/pip#5816
  cause: disk-full
  log: "99% |############################### | 250.9MB 54.3MB/s eta 0:00:01Could not install packages due to an EnvironmentError: [Errno 28] No space left on device"
- from: pypa/pip#8409
  cause: disk-full
  log: |
    Skipping link: none of the wheel's tags match: cp38-cp38-manylinux2010_x86_64
    ERROR: Could not install packages due to an EnvironmentError: [Errno 28] No space left on device
- from: bazelbuild/bazel#1164
  cause: undeclared-inclusion-symlink
  log: |
    ERROR: /src/BUILD:125:2 undeclared inclusion(s) in rule '//src/main/tools:process-wrapper':
    this rule is missing dependency declarations for the following files included by 'src/main/tools/process-wrapper.c':
      '/usr/include/stdc-predef.h'
- from: bazelbuild/bazel#9451
  cause: undeclared-inclusion-symlink
  log: |
    ERROR: /src/external/zlib/BUILD.bazel:5:11: Compiling gzclose.c failed: undeclared inclusion(s) in rule '@zlib//:zlib':
      '/usr/lib/clang/14.0.0/include/stddef.h'
- from: bazelbuild/bazel#715
  cause: undeclared-inclusion-symlink
  log: |
    20:20:32 this rule is missing dependency declarations for the following files included by 'heron/common/src/cpp/basics/randutils.cpp':
    20:20:32   '/opt/rh/devtoolset-2/root/usr/lib/gcc/x86_64-redhat-linux/4.8.1/include/stdint.h'.
- from: tensorflow/tensorflow#7543
  cause: glibcxx-not-found
  log: "bazel-out/host/bin/external/protobuf/protoc: /usr/lib64/libstdc++.so.6: version `CXXABI_1.3.8' not found (required by bazel-out/host/bin/external/protobuf/protoc)"
- from: tensorflow/tensorflow#43311
  cause: glibcxx-not-found
  log: "/lib64/libstdc++.so.6: version `GLIBCXX_3.4.20' not found"
- from: tensorflow/tensorflow#60175
  cause: protobuf-version-mismatch
  log: |
    ImportError: cannot import name 'builder' from 'google.protobuf.internal' (/home/user/.local/lib/python3.10/site-packages/google/protobuf/internal/__init__.py)
    Target //tensorflow/tools/pip_package:build_pip_package failed to build
- from: tensorflow/tensorflow#19443
  cause: python-not-found
  log: |
    ERROR: /src/tensorflow/core/BUILD:2015:1: Executing genrule //tensorflow/core:version_info_gen failed (Exit 127)
    /usr/bin/env: 'python': No such file or directory
- from: typedb/typedb#4495
  cause: python-not-found
  log: |
    Starting local Bazel server and connecting to it...
    pyenv: python3: command not found
    ERROR: error loading package '': Encountered error while reading extension file 'requirements.bzl': no such package '@python_grakn_deps//': Traceback (most recent call last):
- from: tensorflow/tensorflow#4397
  cause: cudnn-header-not-found
  log: Cannot find cudnn.h under .../lib
- from: AlexeyAB/darknet#6586
  cause: cudnn-header-not-found
  log: "fatal error: cudnn.h: No such file or directory"
- from: bazel-contrib/SIG-rules-authors#11
  cause: download-checksum-mismatch
  log: "ERROR: /src/driver/BUILD.bazel:21:11: no such package '@com_google_absl//absl/strings': java.io.IOException: Error downloading [f2dbd918.zip]: Checksum was 70203fec1c4823d4fe689f1c413bc7a0e6b4556dbd55b5ac40fc8862bacc"
- from: bazel-contrib/rules_go#820
  cause: download-checksum-mismatch
  log: "no such package '@com_github_google_protobuf//': Error downloading [v3.4.0.tar.gz]: Checksum was f6600abeee3babfa18591961a0ff21e7db6a6d9ef82418a261ec4fee44ee6d44 but wanted cd55ee08e64a86cf12aaadd4672961813f592c194ed0c9ad94da0ec75acf219f"
- from: tensorflow/tensorflow#3894
  cause: null
  log: "Unhandled exception thrown during build; message: namespace-sandbox not in [embedded_tools/WORKSPACE]"
- from: isl-org/Open3D#2971
  cause: null
  log: "/src/faiss/gpu/utils/DeviceDefs.cuh:24:2: error: #error Unknown __CUDA_ARCH__; please define parameters for compute capability"
- from: NVIDIA/cuda-python#844
  cause: null
  log: |
    C:\Program Files\NVIDIA GPU Computing Toolkit\CUDA\v13.0\include\cuda_fp16.hpp(598): error: expected a ")"
    C:\Program Files\NVIDIA GPU Computing Toolkit\CUDA\v13.0\include\cuda_fp16.hpp(597): error: identifier "NV_IF_ELSE_TARGET" is undefined
- from: NVIDIA/cutlass#4
  cause: null
  log: 'error: more than one conversion function from "half" to a built-in type applies:'
- from: tensorflow/models#902
  cause: null
  log: |
    ERROR: /src/syntaxnet/WORKSPACE:10:6: file '@org_tensorflow//tensorflow:tensorflow.bzl' does not contain symbol 'check_version'.
    ERROR: /src/syntaxnet/WORKSPACE:11:1: name 'check_version' is not defined.
    ERROR: error loading package 'external': Package 'external' contains errors.
- from: tensorflow/models#131
  cause: null
  log: |
    ERROR: no such package '@re2//': Error cloning repository: Auth cancel and referenced by '//syntaxnet:base'.
    ERROR: Loading failed; build aborted.
- from: tensorflow/tensorflow#452
  cause: null
  log: "ERROR: /src/tensorflow/tensorboard/bower/BUILD:3:1: no such package '@iron-validatable-behavior//': cannot open git-upload-pack and referenced by '//tensorflow/tensorboard/bower:bower'."
- from: tensorflow/tensorflow#5149
  cause: null
  log: "error: can't copy 'tensorflow/models/embedding/gen_word2vec.py': doesn't exist or not a regular file"
- from: pytorch/pytorch#17426
  cause: null
  log: |
    /home/user/cuda/lib64: file not recognized: Is a directory
    collect2: error: ld returned 1 exit status
    make[2]: *** [lib/libcaffe2_gpu.so] Error 1
- from: tensorflow/tensorflow#12722
  cause: import-from-source-dir
  log: |
    File "/home/user/tensorflow/tensorflow/python/pywrap_tensorflow.py", line 41, in <module>
    ImportError: No module named pywrap_tensorflow_internal
    Failed to load the native TensorFlow runtime.
- from: tensorflow/tensorflow#2951
  cause: wheel-unsupported-platform
  log: tensorflow-0.8.0-py2-none-any.whl is not a supported wheel on this platform.
- from: tensorflow/tensorflow#477
  cause: wheel-unsupported-platform
  log: "UnsupportedWheel: tensorflow-0.5.0-cp27-none-linux_x86_64.whl is not a supported wheel on this platform."
- from: tensorflow/tensorflow#1167
  cause: wheel-unsupported-platform
  log: "pip.exceptions.UnsupportedWheel: tensorflow-0.7.0-py3-none-linux_x86_64.whl is not a supported wheel on this platform."
- from: lewagon/data-setup#147
  cause: cpu-instruction-unsupported
  log: illegal hardware instruction
- from: tensorflow/tensorflow#3632
  cause: cuda-library-not-loadable
  log: |
    I tensorflow/stream_executor/dso_loader.cc:102] Couldn't open CUDA library libcudnn.so. LD_LIBRARY_PATH: /opt/cuda/7.5/lib64
    I tensorflow/stream_executor/cuda/cuda_dnn.cc:2092] Unable to load cuDNN DSO
- from: hearbenchmark/hear-eval-kit#247
  cause: cuda-library-not-loadable
  log: |
    W tensorflow/stream_executor/platform/default/dso_loader.cc:60] Could not load dynamic library 'libcudart.so.11.0'; dlerror: libcudart.so.11.0: cannot open shared object file: No such file or directory
    I tensorflow/stream_executor/cuda/cudart_stub.cc:29] Ignore above cudart dlerror if you do not have a GPU set up on your machine.
    I tensorflow/core/common_runtime/gpu/gpu_device.cc:1720] Found device 0 with properties:
- from: tensorflow/tensorflow#66987
  cause: cuda-library-not-loadable
  log: Cannot dlopen some GPU libraries.
- from: tensorflow/tensorflow#33666
  cause: cudnn-version-mismatch
  log: |
    E tensorflow/stream_executor/cuda/cuda_dnn.cc:319] Loaded runtime CuDNN library: 7.5.0 but source was compiled with: 7.6.0.
    W tensorflow/core/common_runtime/base_collective_executor.cc:216] BaseCollectiveExecutor::StartAbort Unknown: Failed to get convolution algorithm.
- from: faustomorales/keras-ocr#85
  cause: cudnn-version-mismatch
  log: "Loaded runtime CuDNN library: 7.5.0 but source was compiled with: 7.6.5."
- from: tensorflow/models#10440
  cause: cudnn-version-mismatch
  log: |
    E tensorflow/stream_executor/cuda/cuda_dnn.cc:359] Loaded runtime CuDNN library: 8.0.5 but source was compiled with: 8.1.0.
    Traceback (most recent call last):
- from: tensorflow/tensorflow#8526
  cause: driver-too-old-for-cuda
  log: "Failed to initialize CUDA device #105: CUDA driver version is insufficient for CUDA runtime version"
- from: tensorflow/tensorflow#41976
  cause: no-kernel-image-for-gpu
  log: "InternalError: CUDA runtime implicit initialization on GPU:0 failed. Status: device kernel image is invalid"
- from: tensorflow/tensorflow#25329
  cause: no-kernel-image-for-gpu
  log: "I tensorflow/core/common_runtime/gpu/gpu_device.cc:1483] Ignoring visible gpu device (device: 0, name: GeForce GTX 970, pci bus id: 0000:01:00.0, compute capability: 5.2) with Cuda compute capability 5.2. The minimum required Cuda capability is 6.0."
- from: trailbehind/DeepOSM#2
  cause: numpy-abi-mismatch
  log: "RuntimeError: module compiled against API version a but this version of numpy is 9"
- from: tflearn/tflearn#1
  cause: numpy-abi-mismatch
  log: |
    RuntimeError: module compiled against API version a but this version of numpy is 9
      File "/home/user/tensorflow/_python_build/tensorflow/python/pywrap_tensorflow.py", line 24, in swig_import_helper
    ImportError: numpy.core.multiarray failed to import
- from: SINTEF/pyopia#17
  cause: numpy-abi-mismatch
  log: "ValueError: numpy.ndarray size changed, may indicate binary incompatibility. Expected 88 from C header, got 80 from PyObject"
- from: DisplayLink/evdi#375
  cause: kernel-headers-missing
  log: "Unsatisfied dependencies. Missing component: Linux headers for running kernel, 5.15.10-051510-generic."
- from: dkosmari/nvidia-340.108-updated#1
  cause: driver-too-old-for-kernel
  log: |
    DKMS make.log for nvidia-340.108 for kernel 6.8.0-49-generic (x86_64)
    warning: the compiler differs from the one used to build the kernel
    /var/lib/dkms/nvidia/340.108/build/nv-dma.c:44:11: error: no previous prototype for ‘nv_create_dma_map_scatterlist’ [-Werror=missing-prototypes]
- from: dkosmari/nvidia-340.108-updated#2
  cause: driver-too-old-for-kernel
  log: "/var/lib/dkms/nvidia/340.108/build/nv-linux.h:2194:20: error: too many arguments to function ‘get_user_pages’"
- from: Frogging-Family/nvidia-all#118
  cause: driver-too-old-for-kernel
  log: "/var/lib/dkms/nvidia/495.46/build/nvidia/nv-acpi.c:655:22: error: implicit declaration of function"
- from: intel/hdk#622
  cause: kernel-compiler-mismatch
  log: |
    gcc: error: unrecognized command line option '-mharden-sls=all'
    make[2]: *** [scripts/Makefile.build:297: /var/lib/dkms/nvidia/525.125.06/build/nvidia/nv.o] Error 1
- from: GoogleCloudPlatform/compute-gpu-installation#15
  cause: kernel-compiler-mismatch
  log: |
    Compiler version check failed:
    *** Failed CC version check. Bailing out! ***
    make[2]: *** [/var/lib/dkms/nvidia/495.46/build/Kbuild:194: cc_version_check] Error 1
- from: hhfeuer/nvhda#8
  cause: secure-boot-key-rejected
  log: "modprobe: ERROR: could not insert 'nvhda': Required key not available"
- from: RinCat/RTL88x2BU-Linux-Driver#114
  cause: secure-boot-key-rejected
  log: |
    modprobe: ERROR: could not insert '88x2bu': Operation not permitted
    [  398.381052] Lockdown: modprobe: unsigned module loading is restricted; see man kernel_lockdown.7
- from: illinois-scicomp/machine-shop-maintenance#70
  cause: driver-library-mismatch
  log: "Failed to initialize NVML: Driver/library version mismatch"
- from: rocker-org/ml#28
  cause: driver-library-mismatch
  log: |
    $ nvidia-smi
    Failed to initialize NVML: Driver/library version mismatch
- from: zzzhouuu/truenas-nvidia-drivers#20
  cause: wrong-module-flavour
  log: |
    No devices were found
    NVRM: installed in this system is not supported by open
    NVRM: GPU 0000:03:00.0: RmInitAdapter failed! (0x24:0x72:1603)
    Kernel modules: nouveau, nvidia_drm, nvidia
- from: NVIDIA/open-gpu-kernel-modules#230
  cause: wrong-module-flavour
  log: |
    [    3.513141] NVRM: Open nvidia.ko is only ready for use on Data Center GPUs.
    [    3.824916] NVRM: GPU 0000:04:00.0: RmInitAdapter failed! (0x63:0x0:1905)
- from: NVIDIA/open-gpu-kernel-modules#322
  cause: wrong-module-flavour
  log: |
    [ 1157.036170] PKCS#7 signature not signed with a trusted key
    NVRM: installed in this system is not supported by open
    NVRM: nvidia.ko because it does not include the required GPU
- from: NVIDIA/nvidia-docker#1631
  cause: nvidia-apt-key-rotated
  log: "W: GPG error: https://developer.download.nvidia.com/compute/cuda/repos/ubuntu2004/x86_64  InRelease: The following signatures couldn't be verified because the public key is not available: NO_PUBKEY A4B469963BF863CC"
- from: open-mmlab/OpenPCDet#971
  cause: nvidia-apt-key-rotated
  log: "#6 36.81 W: GPG error: https://developer.download.nvidia.com/compute/cuda/repos/ubuntu1804/x86_64  InRelease: The following signatures couldn't be verified because the public key is not available: NO_PUBKEY A4B469963BF863CC"
- from: qcr/benchbot#59
  cause: nvidia-apt-key-rotated
  log: "#0 5.639   The following signatures couldn't be verified because the public key is not available: NO_PUBKEY A4B469963BF863CC"
- from: tensorflow/tensorflow#374
  cause: null
  log: |
    File "tensorflow/tensorflow/g3doc/tutorials/mnist/fully_connected_feed.py", line 33, in <module>
    ImportError: No module named tensorflow.python.platform
- from: tensorflow/tensorflow#16174
  cause: null
  log: "E tensorflow/core/common_runtime/direct_session.cc:170] Internal: failed initializing StreamExecutor for CUDA device ordinal 0: Internal: failed call to cuDevicePrimaryCtxRetain: CUDA_ERROR_UNKNOWN"
- from: NVIDIA/open-gpu-kernel-modules#876
  cause: null
  log: |
    NVRM: RmInitAdapter: Cannot initialize GSP firmware RM
    NVRM: GPU 0000:01:00.0: RmInitAdapter failed! (0x62:0x40:1941)
    NVRM: Xid (PCI:0000:01:00): 120, GSP task exception: load access page fault (cause:0xd)
- from: NVIDIA/open-gpu-kernel-modules#814
  cause: null
  log: "./common/inc/nv-mm.h:29:13: error: conflicting types for 'vm_fault_t'; have 'int'"
- from: beclab/Olares#3963
  cause: nouveau-in-use
  log: |
    ERROR: Unable to load the kernel module 'nvidia.ko'.
    -> Kernel module load error: No such device
    [  201.910514] NVRM: GPU 0000:01:00.0 is already bound to NovaCore.
- from: aws-samples/aws-deep-learning-ami-ubuntu-dcv-desktop#18
  cause: driver-package-conflict
  log: |
    nvidia-dkms-530 : Depends: nvidia-kernel-common-530 (>= 530.41.03) but 530.30.02-0ubuntu1 is to be installed
    E: Unmet dependencies. Try 'apt --fix-broken install' with no packages (or specify a solution).
- from: haotianteng/Chiron#99
  cause: null
  log: |
    W tensorflow/stream_executor/platform/default/dso_loader.cc:55] Could not load dynamic library 'libcuda.so.1'; dlerror: libcuda.so.1: cannot open shared object file: No such file or directory
    E tensorflow/stream_executor/cuda/cuda_driver.cc:318] failed call to cuInit: UNKNOWN ERROR (303)
- from: tensorflow/tensorflow#25934
  cause: null
  log: "/usr/lib/python3.6/importlib/_bootstrap.py:219: RuntimeWarning: numpy.dtype size changed, may indicate binary incompatibility. Expected 96, got 88"
- from: tensorflow/tensorflow#62320
  cause: null
  log: TensorFlow was not built with CUDA kernel binaries compatible with compute capability 9.0. CUDA kernels will be jit-compiled from PTX, which could take 30 minutes or longer.
- from: tensorflow/tensorflow#21939
  cause: null
  log: tensorflow 1.10.1 has requirement numpy<=1.14.5,>=1.13.3, but you'll have numpy 1.15.1 which is incompatible.
- from: tensorflow/tensorflow#2940
  cause: null
  log: |
    W tensorflow/core/platform/cpu_feature_guard.cc:45] The TensorFlow library wasn't compiled to use AVX instructions, but these are available on your machine and could speed up CPU computations.
    I tensorflow/core/common_runtime/gpu/gpu_device.cc:885] Found device 0 with properties:
- from: bhavitvyamalik/DialogTag#4
  cause: null
  log: |
    I tensorflow/core/platform/cpu_feature_guard.cc:151] This TensorFlow binary is optimized with oneAPI Deep Neural Network Library (oneDNN) to use the following CPU instructions in performance-critical operations:  AVX2 FMA
    W tensorflow/python/util/util.cc:368] Sets are not currently considered sequences, but this may change in the future, so consider avoiding using them.
