# Warnings that healthy runs print, and that people take for the cause of a failure.

harmless:
  - id: factory-already-registered
    summary: TensorFlow registers cuFFT, cuDNN and cuBLAS twice. It uses them all the same.
    signs:
      - Attempting to register factory for plugin
      - Unable to register cuFFT|cuDNN|cuBLAS factory

  - id: computation-placer-registered
    summary: TensorFlow registers a part of XLA twice, and the first one serves.
    signs:
      - computation placer already registered

  - id: tensorrt-not-installed
    summary: TensorRT is optional. Only the conversion of models with TF-TRT needs it.
    signs:
      - TF TRT Warning
      - Cannot dlopen some TensorRT libraries
      - Could not load dynamic library libnvinfer

  - id: numa-node-unknown
    summary: The kernel gives no NUMA node for the GPU, as on most desktops and in WSL. TensorFlow takes node 0.
    signs:
      - successful NUMA node read from SysFS had negative value
      - could not open file to read NUMA node
      - Could not identify NUMA node of

  - id: onednn-on
    summary: oneDNN speeds up the CPU, and may round the last digits differently.
    signs:
      - oneDNN custom operations are on

  - id: cpu-has-more-instructions
    summary: The CPU has instructions that this build does not use everywhere. That costs only some speed on the CPU.
    signs:
      - This TensorFlow binary is optimized to|with
      - Your CPU supports instructions that this TensorFlow binary was not compiled to use
      - wasn't compiled to use ... instructions but these are available

  - id: log-not-initialized
    summary: This says only that log messages go to standard error.
    signs:
      - All log messages before absl InitializeLog

  - id: ptx-compiled-by-driver
    summary: ptxas is missing or old, so the driver compiles instead. Starting takes longer.
    signs:
      - {says: Relying on driver to perform ptx compilation, without: [crashed]}
      - {says: We fallback to the NVIDIA driver for some compilation, without: [crashed]}

  - id: parallel-compilation-off
    summary: The driver is older than ptxas, so XLA compiles on one thread. Starting takes longer.
    signs:
      - XLA is disabling parallel compilation

  - id: other-backends-absent
    summary: JAX looks for every kind of accelerator, and this machine has no TPU or AMD GPU.
    signs:
      - {says: Unable to initialize backend tpu|rocm, not_line: 'RuntimeError'}

  - id: allocator-tried-for-more
    summary: TensorFlow could not get spare GPU memory for a faster algorithm, and went on without it.
    signs:
      - The caller indicates that this is not a failure

  - id: end-of-dataset
    summary: A tf.data pipeline reached its end, as it does after each pass.
    signs:
      - Local rendezvous is aborting with status OUT OF RANGE End of sequence

  - id: kernel-tainted
    summary: The kernel notes each module that is not its own, or not signed, and loads it.
    signs:
      - nvidia loading out of tree module taints kernel
      - module license NVIDIA taints kernel
      - {says: nvidia module verification failed ... tainting kernel, without: [driver-down]}
