# Reports from 2024 on, most of them searched for by situation. The causes are model-labelled from the
# threads; null is a healthy run, or a failure whose log does not show a known cause.
- from: interaction-lab/BlossomNav#4
  cause: cuda-broken-after-suspend
  log: |
    UserWarning: CUDA initialization: CUDA unknown error - this may be due to an incorrectly set up environment, e.g. changing env variable CUDA_VISIBLE_DEVICES after program start.
- from: pytorch/pytorch#131117
  cause: null
  log: |
    UserWarning: CUDA initialization: CUDA driver initialization failed, you might not have a CUDA gpu.
- from: NVIDIA/nvidia-container-toolkit#814
  cause: container-toolkit-missing
  log: |
    docker: Error response from daemon: could not select device driver "" with capabilities: [[gpu]].
- from: open-webui/open-webui#1192
  cause: container-toolkit-missing
  log: |
    Container ollama Starting Error response from daemon : could not select device driver "nvidia" with capabilities : [[gpu]]
- from: CDCgov/cfa-variant-forecasting-2026#20
  cause: cpu-only-build
  log: |
    An NVIDIA GPU may be present on this machine, but a CUDA-enabled jaxlib is not installed. Falling back to cpu.
- from: tensorflow/tensorflow#99592
  cause: no-kernel-image-for-gpu
  log: |
    W tensorflow/compiler/mlir/tools/kernel_gen/tf_gpu_runtime_wrappers.cc:40] 'cuModuleLoadData(&module, data)' failed with 'CUDA_ERROR_INVALID_PTX'
- from: tensorflow/tensorflow#68702
  cause: null
  log: |
    no such target '//tensorflow/tools/pip_package:wheel': target 'wheel' not declared in package 'tensorflow/tools/pip_package'
- from: tensorflow/tensorflow#89240
  cause: null
  log: |
    build_pip_package.py: error: the following arguments are required: --output-name, --project-name, --platform
- from: linuxmint/cinnamon#12341
  cause: null
  log: |
    NVIDIA-SMI has failed because it couldn't communicate with the NVIDIA driver. Make sure that the latest NVIDIA driver is installed and running.
- from: oddmario/NVIDIA-Ubuntu-Driver-Guide#4
  cause: driver-library-mismatch
  log: |
    Failed to initialize NVML: Driver/library version mismatch
- from: conda/conda#14349
  cause: null
  log: |
    Traceback (most recent call last):
    ModuleNotFoundError: No module named 'torch'
- from: RVC-Boss/GPT-SoVITS#2478
  cause: no-kernel-image-for-gpu
  log: |
    NVIDIA GeForce RTX 5070 Ti Laptop GPU with CUDA capability sm_120 is not compatible with the current PyTorch installation.
- from: facebookresearch/vggt#437
  cause: no-kernel-image-for-gpu
  log: |
    | NVIDIA-SMI 581.57                 Driver Version: 581.57         CUDA Version: 13.0     |
    RuntimeError: CUDA error: no kernel image is available for execution on the device
- from: CarlGao4/Demucs-Gui#146
  cause: null
  log: |
    ModuleNotFoundError: No module named 'torch._C'
- from: bnsreenu/digitalsreeni-image-annotator#57
  cause: no-kernel-image-for-gpu
  log: |
    torch.AcceleratorError: CUDA error: no kernel image is available for execution on the device
- from: pytorch/pytorch#138324
  cause: cuda-library-not-loadable
  log: |
    OSError: libcudart.so.12: cannot open shared object file: No such file or directory
- from: pytorch/pytorch#157381
  cause: mixed-cuda-libraries
  log: |
    ImportError: /var/lib/ci-user/.local/lib/python3.10/site-packages/torch/lib/libtorch_cpu.so: undefined symbol: cuptiActivityEnableDriverApi, version libcupti.so.12
- from: pytorch/pytorch#140797
  cause: mixed-cuda-libraries
  log: |
    ImportError: /dev/shm/pip-build-env-v0dhxngv/overlay/lib/python3.12/site-packages/torch/lib/../../nvidia/cusparse/lib/libcusparse.so.12: undefined symbol: __nvJitLinkComplete_12_4, version libnvJitLink.so.12
- from: YuliangXiu/ECON#114
  cause: pytorch-extension-mismatch
  log: |
    ImportError: libtorch_cuda_cu.so: cannot open shared object file: No such file or directory
- from: nf-core/proteinfold#214
  cause: null
  log: |
    RuntimeError: Unable to initialize backend 'cuda': FAILED_PRECONDITION: No visible GPU devices.
- from: google-deepmind/alphafold3#423
  cause: fabric-manager-not-running
  log: |
    E external/xla/xla/stream_executor/cuda/cuda_driver.cc:152] failed call to cuInit: INTERNAL: CUDA error: Failed call to cuInit: CUDA_ERROR_SYSTEM_NOT_READY: system not yet initialized
- from: RosettaCommons/RFdiffusion#208
  cause: mixed-cuda-libraries
  log: |
    CUDA backend failed to initialize: Found CUDA version 12010, but JAX was built against version 12020, which is newer.
- from: efenatuyo/xool#9
  cause: wheel-unsupported-platform
  log: |
    ERROR: Could not find a version that satisfies the requirement tensorflow (from versions: none) [notice] A new release of pip is available: 24.3.1 -> 25.0.1
- from: tensorflow/tensorflow#91776
  cause: wheel-unsupported-platform
  log: |
    CRITICAL:pipenv.patched.pip._internal.resolution.resolvelib.factory:Could not find a version that satisfies the requirement tensorflow (from versions: none)
- from: pop-os/pop#3811
  cause: null
  log: |
    ERROR (dkms apport): kernel package linux-headers-6.17.9-76061709-generic is not supported
    Error! Bad return status for module build on kernel: 6.17.9-76061709-generic (x86_64)
    Consult /var/lib/dkms/nvidia/580.119.02/build/make.log for more information.
     nvidia-driver-580-open depends on nvidia-dkms-580-open (>= 580.119.02); however:
- from: david-xinyuwei/david-share#3
  cause: driver-package-conflict
  log: |
    The following packages have unmet dependencies:
     nvidia-driver-565 : Depends: libnvidia-gl-565 (= 565.57.01-0ubuntu1) but it is not going to be installed
- from: ublue-os/bluefin#3454
  cause: null
  log: |
    Error: OCI runtime error: crun: {"msg":"error executing hook `/usr/bin/nvidia-cdi-hook` (exit code: 1)","level":"error"}
- from: ollama/ollama#5453
  cause: cuda-broken-after-suspend
  log: |
    level=DEBUG source=gpu.go:517 msg="Unable to load nvcuda" library=/usr/lib/i386-linux-gnu/libcuda.so.535.183.01
    cuInit err: 999
- from: ollama/ollama#15918
  cause: driver-library-mismatch
  log: |
    ggml_cuda_init: failed to initialize CUDA: forward compatibility was attempted on non supported HW
    Driver/library version mismatch
- from: jax-ml/jax#23575
  cause: clang-flags-given-to-gcc
  log: |
    gcc: error: unrecognized command-line option '--cuda-path=external/cuda_nvcc'
- from: pytorch/xla#8577
  cause: undeclared-inclusion-symlink
  log: |
    failed: undeclared inclusion(s) in rule '@zlib//:zlib':
    this rule is missing dependency declarations for the following files included by 'zutil.c':
      '/usr/lib/clang/17/include/stddef.h'
- from: jax-ml/jax#30973
  cause: cudnn-header-not-found
  log: |
    external/xla/xla/tsl/cuda/cudnn_stub.cc:17:10: fatal error: 'third_party/gpus/cudnn/cudnn.h' file not found
- from: 2U1/Qwen-VL-Series-Finetune#169
  cause: null
  log: |
    RuntimeError: Error compiling objects for extension
    ERROR: Failed building wheel for flash_attn
- from: illinois-scicomp/machine-shop-maintenance#76
  cause: null
  log: |
    NVRM: GPU 0000:81:00.0: RmInitAdapter failed! (0x25:0x40:1470)
- from: NVIDIA/open-gpu-kernel-modules#1342
  cause: gpu-fallen-off-bus
  log: |
    Unable to determine the device handle for GPU0: 0000:09:00.0: Unknown Error
- from: NVIDIA/open-gpu-kernel-modules#862
  cause: wrong-module-flavour
  log: |
    No devices were found
    kernel: NVRM: GPU 0000:01:00.0: RmInitAdapter failed! (0x22:0x56:884)
- from: Comfy-Org/ComfyUI#2427
  cause: cpu-only-build
  log: |
    AssertionError: Torch not compiled with CUDA enabled
- from: vllm-project/vllm#39878
  cause: no-kernel-image-for-gpu
  log: |
    UserWarning: Found GPU1 Tesla V100-SXM2-32GB which is of compute capability (CC) 7.0.
    (Worker pid=369) The following list shows the CCs this version of PyTorch was built for and the hardware CCs it supports:
- from: mlcommons/storage#173
  cause: null
  log: |
    WARNING: All log messages before absl::InitializeLog() is called are written to STDERR
    E0000 00:00:1750688708.806475  179026 cuda_dnn.cc:8579] Unable to register cuDNN factory: Attempting to register factory for plugin cuDNN when one has already been registered
- from: tensorflow/tensorflow#82195
  cause: patchelf-not-found
  log: |
    FileNotFoundError: [Errno 2] No such file or directory: 'patchelf'
- from: tensorflow/tensorflow#90562
  cause: cuda-too-new-for-tensorflow
  log: |
    ./tensorflow/core/kernels/gpu_prim.h(48): error: no instance of overloaded function "cub::ThreadLoadVolatilePointer" matches the specified type
- from: tensorflow/tensorflow#90494
  cause: cuda-too-new-for-tensorflow
  log: |
    ./tensorflow/core/kernels/gpu_prim.h:48:40: error: no function template matches function template specialization 'ThreadLoadVolatilePointer'
- from: NVIDIA/nvidia-container-toolkit#885
  cause: container-cdi-out-of-date
  log: |
    Error: setting up CDI devices: failed to inject devices: failed to stat CDI host device "/dev/dri/renderD129": no such file or directory
- from: NVIDIA/nvidia-container-toolkit#692
  cause: container-cdi-out-of-date
  log: |
    Error: crun: cannot stat `/usr/lib/libnvidia-egl-wayland.so.1.1.13`: No such file or directory: OCI runtime attempted to invoke a command that was not found
- from: tinygrad/tinygrad#7729
  cause: ptxas-too-old
  log: |
    ptxas /tmp/tinycuda_03fe6308def2ec1dd6c3b1a96681a0fc.ptx, line 9; fatal   : Unsupported .version 8.5; current version is '7.5'
- from: pytorch/xla#7783
  cause: unsupported-compute-capability
  log: |
    nvcc fatal   : Unsupported gpu architecture 'compute_35'
- from: NVIDIA/cuda-samples#378
  cause: glibc-too-new-for-cuda
  log: |
    usr/include/x86_64-linux-gnu/bits/mathcalls.h(79): error: exception
      specification is incompatible with that of previous function "cospi"
- from: CHIP-SPV/chipStar#1325
  cause: null
  log: |
    /usr/include/x86_64-linux-gnu/bits/mathcalls.h:83:1: error: exception specification in declaration does not match previous declaration
- from: tensorflow/tensorflow#93520
  cause: gcc-too-old
  log: |
    clang: error: unknown argument: '-mavxvnniint8'
- from: tensorflow/tensorflow#77950
  cause: gcc-too-old
  log: |
    gcc: error: unrecognized command-line option '-mavx512fp16'; did you mean '-mavx512bf16'?
- from: conan-io/conan-center-index#25021
  cause: gcc-too-new-for-tensorflow
  log: |
    /root/.conan2/p/b/tensoe72a22e4ba1f5/b/src/tensorflow/lite/kernels/internal/spectrogram.cc:46:22: error: ‘uint32_t’ was not declared in this scope
- from: tensorflow/tensorflow#72480
  cause: numpy-abi-mismatch
  log: |
    tensorflow/python/lib/core/ndarray_tensor.cc:70:15: error: 'NPY_NTYPES' was not declared in this scope; did you mean 'NPY_TYPES'?
- from: chiehwangs/gaussian-head#13
  cause: cuda-toolkit-not-found
  log: |
    OSError: CUDA_HOME environment variable is not set. Please set it to your CUDA install root.
- from: icip-cas/AutoAlign#25
  cause: cuda-toolkit-differs-from-pytorch
  log: |
    The detected CUDA version (11.8) mismatches the version that was used to compile
    PyTorch (12.4). Please make sure to use the same CUDA versions.
- from: vladmandic/sdnext#3531
  cause: pytorch-extension-mismatch
  log: |
    RuntimeError: operator torchvision::nms does not exist
