# Building against CUDA and cuDNN.

marks:
  cuda-search:
    - in validate cuda config
  nvcc:
    - nvcc|tmpxft|cicc
    - error|errors detected in the compilation of
    - crosstool wrapper driver is not gcc
  header-absent:
    - cannot|not open source file
    - identifier NV IF|IS ... is undefined
  cuda-math-header:
    - crt math functions
    - {says: mathcalls h error, line: 'mathcalls\.h\(\d+\)'}
  cmake-failed:
    - CMake Error
    - Configuring incomplete errors occurred

causes:
  - id: gcc-too-new-for-cuda
    summary: The host compiler is newer than this CUDA toolkit accepts.
    fix: >-
      Use a gcc and g++ within the limit that the message names: leave tf_source_compiler unset
      and the cuda role installs one, or point it (GCC_HOST_COMPILER_PATH) at yours.
      A newer cuda_version also lifts the limit.
    over_after: build-succeeded
    signs:
      - {says: unsupported GNU|clang version, not_line: 'warning'}
      - gcc|clang versions later than ... are not supported
      - gcc ... and up are not supported
      - unsupported Microsoft Visual Studio version
      - The version ... of the host compiler ... is not supported
      - {says: Failed to verify gcc version, not_line: 'warning'}
      - {says: Error unsupported compiler, line: 'compiler: \d'}
      - is greater than the maximum required version by CUDA
      - {says: chrono internal compiler error Segmentation fault, line: 'c\+\+/10/chrono'}
      - {says: error ... parameter packs not expanded with, line: 'std_function\.h', with: [nvcc]}
      - {says: error identifier ... is undefined, line: '"(_Float(32|64|128)x?|__builtin_(ia32|is)_\w+|__is_\w+)"'}
      - Installation Failed Using unsupported Compiler
      - {says: CUDA is not compatible with ... GCC version, not_line: 'warning'}
      - {says: error ... mismatched argument pack lengths, line: 'c\+\+\S*/tuple'}
      - {says: error ... memcpy was not declared in this scope, line: '/usr/include/string\.h'}
      # Only nvcc puts the line number in brackets. Here it cannot read the compiler's own headers.
      - {says: h|traits error, line: '(intrin|bits/floatn\S*|c\+\+/[\d.]+/type_traits|c\+\+config)(\.h)?\(\d+\): error', weak: true}
      - {says: error attribute malloc does not take arguments, with: [nvcc]}
      - {says: error user defined literal operator not found, line: 'c\+\+\S*\(\d+\)'}

  - id: glibc-too-new-for-cuda
    summary: This CUDA's math headers clash with those of glibc 2.41 or later.
    fix: >-
      Leave tf_source_compiler and cuda_host_compiler unset, and the cuda role installs a gcc that brings an
      older glibc. Or choose a newer cuda_version. By hand, add noexcept(true) to the functions that the
      errors name, in the toolkit's include/crt/math_functions.h.
    over_after: build-succeeded
    signs:
      - specification is incompatible with that of previous function cospi|sinpi|cospif|sinpif|rsqrt|rsqrtf
      - {says: mathcalls h error exception, line: 'mathcalls\.h\(\d+\)'}
      - {says: has a different exception specifier, line: '(sin|cos)pi|rsqrt', with: [cuda-math-header]}
      - {says: exception specification in declaration does not match, line: 'mathcalls|math_functions', with: [cuda-math-header]}

  - id: unsupported-compute-capability
    summary: The CUDA compiler does not know a GPU architecture that was asked for.
    fix: >-
      Leave tf_source_capabilities (TF_CUDA_COMPUTE_CAPABILITIES) unset, or give only values that
      this toolkit has. A GPU newer than the toolkit needs a newer cuda_version.
    over_after: build-succeeded
    signs:
      - {says: Unsupported gpu architecture, not_line: 'warning'}
      - {says: Unsupported CUDA gpu architecture, not_line: 'warning'}
      - says: Value sm|compute ... is not defined for option gpu
        # At run time TensorFlow reports this, and leaves the work to the driver.
        not_line: '(?-i:\b[WI](\d{4})? )'
        without: [ptx-left-to-driver]
      - error GPU arch ... is supported by CUDA versions
      - nvcc fatal Unknown arch
      - Invalid compute capability
      - ERROR TensorFlow only supports ... compute capabilities
      - invalid value for gpu architecture
      - {says: Unknown CUDA arch|architecture, not_line: __CUDA_ARCH__}
      - {says: PTX version does not support target sm, without: [ptx-left-to-driver]}
      - {says: Value sm|compute ... is not defined for option gpu, with: [crashed], without: [ptx-left-to-driver], weak: true}
      - {says: sm is not a recognized processor for this target, with: [crashed], weak: true}
      - {says: CUDA ARCHITECTURES ... do not all work with this compiler, weak: true}

  - id: distribution-cuda-unusable
    summary: Debian's and Ubuntu's nvidia-cuda-toolkit is spread over /usr, and TensorFlow cannot be built against it.
    fix: >-
      Leave cuda_method unset, or choose conda or runfile, and a build gets a toolkit in one folder. By hand,
      install NVIDIA's and name it in TF_CUDA_PATHS.
    over_after: build-succeeded
    signs:
      - {says: Inconsistent CUDA toolkit path, line: &distribution_path 'path: /usr(/lib)? vs /usr(/lib)?(?![\w/])'}
      - {says: usr bin crt link stub, line: 'No such file|cannot stat|missing input'}

  - id: mixed-cuda-headers
    summary: Headers of another CUDA version are mixed with this toolkit's.
    fix: >-
      Remove what the old toolkit left (often in /usr/include or /usr/lib/cuda) and build again.
      The cuda role with cuda_method=conda keeps each version in a folder of its own.
    over_after: build-succeeded
    signs:
      - CUDA compiler and CUDA toolkit headers are incompatible
      - {says: Inconsistent CUDA toolkit path, not_line: *distribution_path}
      - says: h|hpp error
        line: '[\\/](cuda_(fp|bf)\w+|sm_\d+_\w+|device_\w+|mma)\.h(pp)?\(\d+\): error'
        without: [header-absent]
      - FindCUDA says CUDA version is ... but the CUDA headers say
      - says: error ... redefinition|redeclaration|conflicting
        line: &cuda_header '(cuda[\w./-]*/include/(crt/)?\w+|include/(cuda\w*|crt/\w+)|(vector|driver)_types)\.h(pp)?(\(\d+\)|:[\d:]+):? (fatal )?error'
        weak: true
      - {says: error ... has already been defined|declared, line: '(cuda\S*/include/|include/cuda)\S*\(\d+\)', weak: true}
      - {says: error identifier ... is undefined, line: *cuda_header, without: [header-absent], weak: true}
      - {says: error ... was not declared in this scope, line: *cuda_header, weak: true}
      - {says: version of CUB in your include path is not compatible, weak: true}
      - {says: error ... cudaLaunch ... was not declared in this scope, weak: true}
      - {says: error macro cudaLaunch passed|requires, weak: true}
      - {says: error ... expected a, line: *cuda_header, without: [header-absent], weak: true}
      - {says: error ... has no member, line: *cuda_header, weak: true}
      - {says: error ... does not name a type, line: *cuda_header, weak: true}
      - {says: error ... declaration is incompatible with, line: *cuda_header, weak: true}
      - {says: error ... was not declared in this scope, line: 'cudafe1\.stub\.c.*\W__|__cuda(P(op|ush)CallConfiguration|RegisterFatBinary)', weak: true}
      - {says: error ... match, line: 'error\b.*(headers?|cuda\.h|CUDA_VERSION).* (does not|doesn.t) match.* (nvcc|CUDA)', weak: true}

  - id: cudnn-header-not-found
    summary: cuDNN's header is missing, outside the searched paths, or has no readable version.
    fix: >-
      Apply the cudnn role with a cudnn_version that this release knows (7 for those before
      cuDNN 8). By hand, install the development package or copy all cudnn*.h, and set
      TF_CUDA_PATHS or CUDNN_INSTALL_PATH.
    over_after: configured
    signs:
      - Could not find any cudnn ... h
      - {says: Cannot|not|Couldn|Can|Unable|Failed ... find|locate ... cudnn, line: '(find|locate) \S*cudnn\w*\.h\b'}
      - {says: cudnn ... h No such file or directory, line: 'cudnn\w*\.h\W+No such'}
      - {says: cudnn ... h ... not found|exist, line: 'cudnn\w*\.h\W+(file |was |does )?not'}
      - Cannot open include file cudnn
      - Cannot find line containing ... CUDNN MAJOR
      - Cannot extract the version from line containing ... CUDNN
      - {says: missing input file ... cudnn ... h, line: 'cudnn\w*\.h'}
      - {says: Could NOT find CUDNN, line: 'CUDNN_INCLUDE|version "[.?]*"', with: [build-failed]}
      - {says: cuDNN version detected from, line: '\([. ]*\) does not match'}
      - error ... CUDNN MAJOR|VERSION ... undeclared|undefined|declared
      # What the script of a release before cuDNN 8 makes of a header with no version in it.
      - {says: dictionary update sequence element, with: [cuda-search], weak: true}

  - id: cuda-too-new-for-tensorflow
    summary: This CUDA has dropped something that the release uses, such as a part of CUB or an option of fatbinary.
    fix: >-
      Leave cuda_version unset, and the build takes one that suits the release (`tfprov resolve` names it).
      A GPU that needs the newer CUDA needs a later tensorflow_version.
    over_after: build-succeeded
    signs:
      - Unknown option bin c path
      - {says: gpu prim h ... error, line: 'gpu_prim\.h[(:][\d:)]+ (fatal )?error.*(cub|Volatile|Int2Type)'}
      - {says: error ... ThreadStoreVolatilePtr|ThreadLoadVolatilePointer, line: 'error:'}
      - {says: cub iterator ... input iterator cuh, line: 'No such file|not found|cannot open', with: [tensorflow]}
      - {says: error ... cub, line: 'namespace "cub" has no member|no (member|template) named .* in namespace .cub', with: [tensorflow], weak: true}

  - id: cuda-version-not-downloadable
    summary: This release's Bazel rules cannot download the CUDA, cuDNN or NCCL version that was asked for.
    fix: >-
      Leave cuda_version and cudnn_version unset, or take versions from the list in the message
      (HERMETIC_CUDA_VERSION, HERMETIC_CUDNN_VERSION). Newer ones need a later tensorflow_version.
    over_after: build-succeeded
    signs:
      - {says: The supported CUDA|CUDNN|NCCL|NVSHMEM versions are, line: 'are \['}
      - {says: Please provide a supported version in HERMETIC, not_line: '" \+$'}

  - id: cuda-installer-needs-libxml2
    summary: CUDA's runfile needs libxml2.so.2, which this host lacks. Ubuntu no longer has it from 25.10.
    fix: >-
      Apply the cuda role, which fetches that library for the installer. By hand, install libxml2, or put
      an older libxml2.so.2 on LD_LIBRARY_PATH.
    signs:
      - cuda installer error while loading shared libraries libxml so

  - id: cuda-toolkit-not-found
    summary: Something is being compiled for the GPU, and finds no CUDA toolkit with nvcc.
    fix: >-
      Apply the cuda role with the cuda_version that the framework was built for, and point CUDA_HOME at
      that toolkit. pip's CUDA libraries have no compiler.
    signs:
      - {says: CUDA HOME environment variable is not set, not_line: 'warning|raise '}
      - CUDA HOME does not exist unable to compile
      - No CMAKE CUDA COMPILER could be found
      - {says: No such file or directory ... nvcc, line: 'Errno 2\].*nvcc\W*$'}
      - {says: Failed to find nvcc, with: [cmake-failed]}
      - {says: Could not find nvcc, with: [cmake-failed], weak: true}
      - {says: Specify CUDA TOOLKIT ROOT DIR, with: [cmake-failed]}
      - {says: Could NOT find CUDA|CUDAToolkit missing, with: [cmake-failed], weak: true}
      - {says: nvcc not|No|command, line: 'nvcc: (command not found|not found|No such file)', with: [build-failed], weak: true}
      - {says: fatal error cuda ... No such file or directory, line: 'error: cuda(_runtime(_api)?)?\.h:', weak: true}

  - id: cuda-toolkit-differs-from-pytorch
    summary: An extension is being compiled with another CUDA than PyTorch was.
    fix: >-
      Apply the cuda role with the cuda_version that the message gives for PyTorch, and point CUDA_HOME
      at it. Or install the PyTorch that was built for this toolkit.
    signs:
      - The detected CUDA version mismatches the version
      - {says: Installed CUDA version does not match the version torch was compiled with, not_line: 'compatible|warning'}
      - Cuda extensions are being compiled with a version of Cuda that does not
