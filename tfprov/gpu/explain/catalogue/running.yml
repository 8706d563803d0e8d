# Running TensorFlow, PyTorch or JAX.

marks:
  jit-compiled:
    - not built with CUDA kernel binaries compatible with compute capability
  gpu-unusable:
    - Cannot dlopen some GPU libraries
    - Skipping registering GPU devices
    - DNN library is not found
    - Unable to load cuDNN|cuBLAS DSO
    - Check failed ... could not find ... DSO
    - Failed to get convolution algorithm
    - Attempting to perform BLAS operation using StreamExecutor without BLAS support
  gpu-found:
    - Found device with properties
  xla-gave-up:
    - JIT compilation failed
    - XlaRuntimeError|JaxRuntimeError
    - Graph execution error

causes:
  - id: cpu-instruction-unsupported
    summary: The binary uses CPU instructions that this machine lacks.
    fix: >-
      Build for this machine with the source playbook: leave tf_source_cpu_flags unset, or give
      a -march that the machine supports.
    signs:
      - compiled to use ... instructions but these aren't available on your machine
      - built using AVX instructions which your CPU
      - This binary was compiled with ... but this feature is not available on this processor
      - {says: Illegal instruction, not_line: 'CUDA.ERROR|encountered|NVRM|Xid|warp'}
      - illegal hardware instruction
      - {says: SIGILL, not_line: 'handler|SIGSEGV'}
      - {says: trap invalid opcode, with: [tensorflow]}
      - {says: exit|exited code|status, line: '(code|status):? 132\b', with: [tensorflow], weak: true}
      - {says: exit|error|exception|return|with code|status, line: '0xC000001D|-1073741795|3221225501'}
      - {says: CPU|processor does not support ... AVX|SSE, not_line: 'warning'}
      - Instruction non permise
      - Maschinenbefehl
      - {says: signal, line: '(killed|terminated|died) (by|with) signal 4\b', with: [tensorflow], weak: true}

  - id: cpu-only-build
    summary: The installed PyTorch, JAX or TensorFlow was built without CUDA.
    fix: >-
      Install the build for CUDA in its place, through venv_packages or pip: jax[cuda12], or torch from PyTorch's
      index for a CUDA that the driver supports. For TensorFlow, leave wheel_package unset.
    signs:
      - {says: Torch not compiled with CUDA enabled, not_line: 'warn|raise '}
      - PyTorch is not linked with support for cuda devices
      - {says: a CUDA enabled jaxlib is not installed, weak: true}
      - {says: Unknown backend gpu requested but no platforms that are instances of gpu are present, weak: true}
      - {says: Unknown backend cuda Available backends are cpu, weak: true}
      - {says: Backend cuda is not in the list of known backends, weak: true}
      - Cannot initialize CUDA without ATen cuda library

  - id: cuda-library-not-loadable
    summary: A CUDA or cuDNN library of the needed version is missing, or off the loader's path.
    fix: >-
      Apply the cuda and cudnn roles, with the cuda_version and cudnn_version in the library's name.
      By hand, list its folder in /etc/ld.so.conf.d and run ldconfig, or set LD_LIBRARY_PATH. If pip
      brought CUDA, install its nvidia-* packages again, and keep another CUDA off LD_LIBRARY_PATH.
    signs:
      - says: cannot open shared object file
        line: &cuda_library 'lib(cu(da|dart|dnn\w*|blas\w*|fft|rand|solver|sparse|pti|sparseLt|file)|nccl|nvJitLink|nvrtc[\w-]*|nvshmem_host|nvToolsExt)\.so'
        # TensorFlow tries each library at start-up, and goes on without it.
        not_line: 'dlerror|dso_loader|warning|(?-i:(^|: )[WI] )'
      - {says: Could not load library libcudnn|cudnn|libcublas|libcublasLt, not_line: 'undefined symbol'}
      - Unable to load any of libcudnn
      - Could not locate|load ... Please make sure it is in your library path
      - {says: ImportError Could not find ... dll, line: 'cudart|cudnn|cublas|nvcuda'}
      - {says: Library not loaded, line: 'libcu(da|dnn|blas)'}
      - {says: needed by ... not found, line: *cuda_library, with: [build-failed], weak: true}
      - says: Could not load|dlopen ... library
        line: &gpu_library '\W(lib)?cu(dart|dnn|blas|fft|rand|solver|sparse)'
        with: [gpu-unusable]
        weak: true
      - {says: Could not load dynamic library, line: *gpu_library, with: [gpu-found], without: [gpu-in-use], weak: true}
      # These are tried only once a GPU has been found.
      - says: Could not load dynamic library
        line: 'library \W(lib)?cu(dnn|blas|fft|rand|solver|sparse)'
        without: [gpu-in-use]
        weak: true
      - {says: Couldn't open CUDA library, line: *gpu_library, with: [gpu-unusable], weak: true}
      - {says: Cannot dlopen some GPU libraries, without: [gpu-in-use], weak: true}
      - {says: ImportError|OSError ... so, line: 'Error: lib(cu[a-z_]+|nccl)\.so[\d.]*: ', not_line: 'symbol|ELF|denied|short|map segment|libcurl|libcups'}
      - {says: version ... so not found, line: 'version .libcu(dart|dnn|blas|fft|rand|solver|sparse)\w*\.so'}
      - {says: so ... not found in the system path, line: *cuda_library}
      - Unable to load CUDA|cuDNN|cuBLAS|cuSPARSE|cuSOLVER|cuFFT|cuPTI Is it installed
      - {says: so not found, line: 'libcu(dart|dnn|blas|fft|rand|solver|sparse)\S* => not found', weak: true}
      - {says: Invalid path to CUDA|cuDNN toolkit, without: [configured], weak: true}
      - {says: Could not find any libcudart|libcudnn|libcublas|libcusolver, without: [configured], weak: true}
      - The cuSPARSE|cuSOLVER|cuBLAS|cuFFT|cuDNN|cuPTI library was not found
      - Library libcublas|cublas|libcudnn|cudnn ... is not found or cannot be loaded
      - {says: Failed to load library libonnxruntime providers cuda so with error, line: *cuda_library}
      - {says: Failed to load|open libnvrtc|libcudart|libcublas|libcudnn, not_line: 'warn'}
      - {says: cudaGetErrorName|cudaGetErrorString symbol not found, weak: true}
      - CUDA PATH is set but CUDA wasn't able to be loaded
      - {says: DNN library is not found, weak: true}
      - {says: Invalid handle Cannot load symbol, line: 'symbol cu(dnn|blas)', weak: true}
      - {says: CUDNN STATUS SUBLIBRARY LOADING FAILED, weak: true}
      - {says: Could not find module|library ... dll, line: '\W(cudart|cudnn|cublas|nvrtc)\w*\.dll', not_line: 'warn'}
      - {says: Cannot load libcuda so, weak: true}

  - id: mixed-cuda-libraries
    summary: Libraries of two CUDA versions were loaded together, often the host's and pip's.
    fix: >-
      Take the host's CUDA off LD_LIBRARY_PATH, and install the nvidia-* packages at the versions that the
      framework asks for (`pip check` lists the others). Frameworks that need different ones need a venv_path each.
    signs:
      - {says: undefined symbol ... version libnvJitLink|libcupti|libcudart|libcublas|libcublasLt|libcusparse|libcusolver|libnvrtc so, not_line: 'libcudnn\w*\.so[\d.]*: undefined'}
      - symbol ... version ... not defined in file libnvJitLink|libcupti|libcudart|libcublas|libcublasLt|libcusparse so
      - {says: undefined symbol, line: 'symbol: (__nvJitLink|nccl[A-Z]|cublas(Lt)?[A-Z]|cusparse[A-Z]|cupti[A-Z])'}
      - Found CUDA|cuBLAS|cuSOLVER|cuSPARSE|cuFFT|cuPTI version but JAX was built against
      - Outdated CUDA|cuBLAS|cuSOLVER|cuSPARSE|cuFFT|cuPTI installation found
      - {says: undefined symbol, line: 'symbol: (cuda[A-Z]|__cuda)', weak: true}

  - id: cudnn-version-mismatch
    summary: The cuDNN that was loaded does not suit the one that the framework was compiled with.
    fix: >-
      Set cudnn_version to the version that it was compiled with (with pip's CUDA, install that
      nvidia-cudnn-cu12), and take other copies off LD_LIBRARY_PATH. Frameworks that need different
      ones need a venv_path each.
    signs:
      - Loaded runtime CuDNN library
      - Loaded cudnn library ... but source was compiled against
      - cuDNN version incompatibility|mismatch
      - CUDNN STATUS SUBLIBRARY VERSION MISMATCH
      - CUDNN STATUS VERSION MISMATCH
      - {says: libcudnn ... undefined symbol ... version libcudnn, weak: true}
      - Mixed dnn version
      - Outdated cuDNN installation found
      - Found cuDNN version ... but ... was built against
      - {says: undefined symbol, line: 'undefined symbol: cudnn[A-Z]', weak: true}

  - id: driver-too-old-for-cuda
    summary: The NVIDIA driver is older than the CUDA runtime needs.
    fix: >-
      Raise nvidia_driver_version, apply the driver playbook and reboot; or choose an older cuda_version,
      or a framework or image built for one. If the driver has just been updated, the reboot is enough.
    follows: [driver-library-mismatch, module-not-built-for-kernel, secure-boot-key-rejected]
    signs:
      - CUDA driver version is insufficient for CUDA runtime version
      - cudaErrorInsufficientDriver
      - {says: cudaGetDeviceCount returned, line: 'returned 35\b'}
      - CUDA ERROR INSUFFICIENT DRIVER
      - NVIDIA driver on your system is too old
      - unsatisfied condition cuda
      - CUDA ERROR UNSUPPORTED PTX VERSION
      - provided PTX was compiled with an unsupported toolchain
      - API call is not supported in the installed CUDA driver
      - {says: Possibly insufficient driver version, with: [crashed], weak: true}
      - unsatisfied condition driver|brand
      - was built for NVIDIA Driver Release ... or later but
      - {says: CUDA|NVIDIA driver ... is too old, not_line: 'warning'}
      - {says: Insufficient driver version, not_line: 'possibly|warning'}
      - {says: CUDA error|failure, line: 'CUDA (runtime )?(error|failure):? \(?35\b'}
      - {says: undefined symbol, line: 'undefined symbol: cu(Device|Ctx|Mem|Graph|GetProc|Tensor|Module)\w+$', weak: true}
      # A newer libcuda, from a container or from an update that awaits its reboot, over an older module.
      - {says: forward compatibility was attempted on non supported HW, weak: true}
      - {says: CUDA ERROR COMPAT NOT SUPPORTED ON DEVICE, weak: true}
      - {says: before creating cudnn handle cudaErrorSymbolNotFound, weak: true}
      - cudaErrorUnsupportedPtxVersion|cudaErrorCallRequiresNewerDriver
      - Driver does not support the required nvenc API version
      - {says: cudaGetDeviceCount|cudaSetDevice|cudart ... err|error|failure, line: '(err|error|failure):? 35\b'}

  - id: no-kernel-image-for-gpu
    summary: This build holds no code for the GPU's compute capability.
    fix: >-
      For TensorFlow, build with the source playbook, which takes the capabilities from the hosts' GPUs, or
      add this one to tf_source_capabilities (TF_CUDA_COMPUTE_CAPABILITIES). For PyTorch, install a build for
      a CUDA that suits the GPU: 12.8 or later for Blackwell, 12.6 at most for Pascal.
    signs:
      - no kernel image is available
      - CUDA ERROR NO BINARY FOR GPU
      - cudaErrorNoKernelImageForDevice
      - {says: device kernel image is invalid, weak: true}
      - {says: minimum required Cuda capability is, without: [gpu-in-use]}
      - {says: invalid device function, weak: true}
      - cuModuleLoadData ... failed with CUDA ERROR INVALID PTX
      - {says: CUDA ERROR INVALID PTX, with: [jit-compiled], weak: true}
      - {says: cudaErrorInvalidDeviceFunction, weak: true}
      - {says: with CUDA capability sm is not compatible with the current, weak: true}
      - {says: CUDA ERROR INVALID HANDLE, with: [jit-compiled], weak: true}
      - {says: PyTorch no longer supports this GPU because it is too old, weak: true}
      - {says: Minimum and Maximum cuda capability supported by this version of PyTorch, weak: true}
      - {says: shows the CCs this version of PyTorch was built for, weak: true}
      - ggml was not compiled with any CUDA arch
      - has no device code compatible with CUDA arch
      - FATAL ... is for sm ... but was built for sm

  - id: libdevice-not-found
    summary: XLA or Clang cannot find CUDA's libdevice.
    fix: >-
      For TensorFlow, apply the wheel role, which shows XLA the environment's CUDA. Otherwise install
      nvidia-cuda-nvcc-cu12 (conda: cuda-nvcc), or set XLA_FLAGS=--xla_gpu_cuda_data_dir to the folder
      that holds nvvm/libdevice.
    signs:
      - libdevice not found at
      - libdevice is required by this HLO module but was not found
      # Runs that never need it print this too.
      - {says: Can't find libdevice directory, with: [xla-gave-up], weak: true}
      - error cannot find libdevice for sm
      - {says: libdevice ... not found|find, line: 'Error\b.*libdevice\S*\.bc', weak: true}

  - id: ptxas-not-found
    summary: XLA cannot start ptxas, CUDA's assembler.
    fix: >-
      For TensorFlow, apply the wheel role, which puts the environment's ptxas on PATH. Otherwise install
      nvidia-cuda-nvcc-cu12 (conda: cuda-nvcc), and put its bin folder on PATH.
    signs:
      - {says: Failed to launch ptxas, without: [ptx-left-to-driver]}
      - ptxas returned an error ... Failed to launch ptxas
      - No PTX compilation provider is available
      - {says: Couldn't find a suitable version of ptxas, without: [ptx-left-to-driver]}
      - {says: Cannot find ptxas, not_line: 'warn', with: [crashed]}
      - {says: Couldn't invoke ptxas, with: [xla-gave-up], weak: true}
      - {says: bin ptxas not found, line: 'NOT.?FOUND: |Error: ', without: [ptx-left-to-driver]}

  - id: ptxas-too-old
    summary: The ptxas that was found is older than the framework or the GPU needs.
    fix: >-
      Take older CUDA toolkits off PATH and out of CUDA_HOME, and install a newer nvidia-cuda-nvcc-cu12, or
      apply the cuda role with a newer cuda_version.
    over_after: build-succeeded
    signs:
      - {says: fatal Unsupported version current version is, without: [ptx-left-to-driver]}
      - {says: ptxas too old, line: 'Error: ', not_line: '(?-i:\b[WI](\d{4})? )'}
      - ptxas has a bug that we think can affect XLA
      - {says: ptxas does not support CC, with: [xla-gave-up], weak: true}
