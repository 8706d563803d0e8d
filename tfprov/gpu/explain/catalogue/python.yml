# Installing and importing Python packages.

marks:
  imported-from-checkout:
    - says: tensorflow ... py
      line: 'tensorflow[\\/](__init__|python[\\/][\w\\/]+)\.py("|:\d| in )'
      not_line: '-packages|runfiles|\.egg|warning'
  imported-from-installation:
    - site|dist packages tensorflow
    - runfiles org tensorflow
  native-import-error:
    - ImportError ... undefined symbol
    - ImportError ... GLIBC ... not found
    - cannot open shared object file
    - DLL load failed
    - ImportError dlopen
  protobuf:
    - protobuf|pb
  no-wheel:
    - No matching distribution found
    - Unable to find installation candidates
  bfloat16:
    - bfloat
  pip-failed:
    - subprocess exited with error
    - metadata generation failed
    - did not run successfully
    - Command errored out
    - Failed to build
  index-unreachable:
    - after connection broken by
    - Could not fetch URL
    - ssl module in Python is not available
  keras:
    - keras
  framework-installed:
    - Successfully installed ... tensorflow|torch|jaxlib

causes:
  - id: externally-managed-environment
    summary: pip refuses to change the distribution's own Python.
    fix: >-
      Install into a virtual environment: the venv role makes one at venv_path, with venv_packages.
      --break-system-packages can break the system's tools.
    over_after: framework-installed
    signs:
      - error externally managed environment
      - This environment is externally managed
      - The interpreter at ... is externally managed

  - id: wheel-unsupported-platform
    summary: The wheel, or every wheel of that version on the index, is for another Python, ABI or platform.
    fix: >-
      Set venv_python to a Python that the version has wheels for (`tfprov resolve --wheel tensorflow=X`
      names one), or choose another version, or build one. A very old pip must be upgraded first.
    over_after: framework-installed
    signs:
      - is not a supported wheel on this platform
      - is incompatible with the current platform
      - has|have no wheels with a matching
      - wheels are available for ... with the following Python|platform
      - {says: none of the wheel's tags, with: [no-wheel]}
      - {says: is not compatible with this Python, with: [no-wheel]}
      - environment does not support the identified abi tags
      - doesn't have a source distribution or wheel for the current platform
      - says: Could not find a version that satisfies the requirement tensorflow|tf|torch|torchvision|torchaudio|jaxlib|onnxruntime|triton|mediapipe
        # A version such as 2.1.0+cu118 is only on its maker's index, and so were jaxlib's old ones.
        not_line: 'requirement \S+\+(cu|cpu|rocm)|requirement torch[-_]|requirement jaxlib==0\.[0-3]'
        without: [index-unreachable]
      - says: No matching distribution found for tensorflow|torch|torchvision|torchaudio|jaxlib|onnxruntime|triton
        not_line: 'for \S+\+(cu|cpu|rocm)|for torch[-_]|for jaxlib==0\.[0-3]'
        without: [index-unreachable]
        weak: true
      - {says: Unable to find installation candidates for tensorflow|torch|torchvision|torchaudio|jaxlib|onnxruntime|triton|nvidia, weak: true}
      - only has wheels for|with the following platform|platforms|Python

  - id: tensorflow-gpu-removed
    summary: The package tensorflow-gpu ended with 2.11. Its 2.12 is a stub that always fails.
    fix: >-
      Install tensorflow[and-cuda] instead, as the wheel role does, and take tensorflow-gpu out of
      venv_packages, wheel_package and any requirements file.
    over_after: framework-installed
    signs:
      - tensorflow gpu package has been removed
      - {says: tensorflow gpu tar gz, line: 'gpu-2\.12\.0\.tar', with: [pip-failed]}
      - Failed building wheel for tensorflow gpu
      - {says: Failed to build tensorflow gpu, not_line: 'image|docker'}
      - {says: pip install ... tensorflow gpu ... setup py, line: 'pip-install-\S*tensorflow.gpu_', with: [pip-failed], weak: true}
      - {says: python version, line: 'python_version>"3\.7"', with: [pip-failed], weak: true}

  - id: tensorrt-extra-unavailable
    summary: The and-cuda extra of TensorFlow 2.14 and 2.15.0 asks for a TensorRT that the index lacks.
    fix: Set tensorflow_version to 2.15.1 or later. For 2.14, the wheel role takes CUDA from the host instead.
    signs:
      - {says: satisfies the requirement tensorrt, line: &pinned_tensorrt 'tensorrt[\w-]* ?\(?==8\.[56]|and-cuda'}
      - {says: No matching distribution found for tensorrt, line: *pinned_tensorrt}
      - {says: no version of tensorrt, line: *pinned_tensorrt}
      - Unable to find installation candidates for tensorrt libs|bindings
      - {says: and cuda ... depends on tensorrt, line: *pinned_tensorrt}

  - id: import-from-source-dir
    summary: Python was started inside the checkout, and imported its unbuilt sources.
    fix: Change to another directory.
    signs:
      - {says: Do not import tensorflow from its source directory, without: [imported-from-installation]}
      # Old releases add this advice to every failed import.
      - says: should not try to import tensorflow from its source directory
        without: [imported-from-installation, native-import-error]
        weak: true
      - says: No module named
        line: 'pywrap|_pb2|core\.framework|tensorflow\.(core|python\.platform\.build_info)'
        with: [imported-from-checkout]
        weak: true
      - {says: cannot import name, line: 'pywrap|_pb2|build_info', with: [imported-from-checkout], weak: true}

  - id: numpy-abi-mismatch
    summary: The installed NumPy is not compatible with the one that a package was built for.
    fix: >-
      Pin a matching NumPy in venv_packages (numpy<2 up to TensorFlow 2.17 and PyTorch 2.2), remove
      second copies of it, or build again.
    follows: [glibcxx-not-found]
    signs:
      - module compiled against API|ABI version
      - module was compiled against NumPy C API version
      - A module that was compiled using NumPy ... cannot be run in
      - {says: numpy ... size changed may indicate binary incompatibility, not_line: 'warning'}
      - {says: numpy ... has the wrong size try recompiling, not_line: 'warning'}
      - numpy core multiarray|umath failed to import
      - numpy core multiarray umath failed to import
      - ARRAY API not found
      - {says: Unable to convert function return value to a Python type, with: [bfloat16], weak: true}
      - No module named numpy core multiarray umath
      - {says: Check failed PyBfloat Type tp base, weak: true}
      - {says: RuntimeError Numpy is not available, weak: true}
      - {says: error ... NPY NTYPES, line: 'error:'}
      - {says: was removed in the NumPy release, line: 'NumPy 2', weak: true}
      - {says: No module named numpy core, line: 'numpy\._core', weak: true}
      - {says: Failed to initialize NumPy, not_line: 'No module named', weak: true}

  - id: protobuf-version-mismatch
    summary: The installed protobuf does not suit TensorFlow's generated code.
    fix: >-
      Pin it in venv_packages to what this release asks for (protobuf<3.20 up to TensorFlow 2.11),
      or use a later patch release. The wheel role pins it for the releases that it knows.
    signs:
      - Descriptors cannot ... be created directly
      - {says: Detected ... Protobuf Gencode Runtime, not_line: 'warning'}
      - cannot import name ... from google protobuf
      - {says: cannot import name, line: 'name \W?(builder|runtime_version|symbol_database)\b', with: [protobuf]}
      - {says: unexpected keyword argument, line: 'argument \W(serialized_options|syntax|create_key|file|serialized_start)\W', with: [protobuf]}
      - module google protobuf ... has no attribute
      - module google upb ... has no attribute
      - {says: object has no attribute, line: 'attribute \W(Default|_internal_create_key|RegisterExtension)\W', with: [protobuf]}
      - {says: MessageFactory|SymbolDatabase object has no attribute GetPrototype, with: [crashed], weak: true}
      - This program requires version ... of the Protocol Buffer runtime library
      - This program was compiled against version ... of the Protocol Buffer runtime library
      - This file was generated by a|an newer|older version of protoc
      - protobuf requires Python ... but the running Python is
      - unexpected keyword argument serialized options
      - unexpected keyword argument including default value fields
      - has no attribute internal create key
      - google protobuf|upb ... Descriptor|FieldDescriptor|FileDescriptor object has no attribute
      - {says: has no attribute MessageMeta, with: [protobuf]}
      - {says: TypeError bases must be types, with: [protobuf], weak: true}
      - {says: Expected a message Descriptor got Descriptor, weak: true}
      - Runtime version cannot be older than the linked gencode
      - your generated code is out of date and must be regenerated
      - {says: tensorflow requires protobuf but you have protobuf, with: [crashed], weak: true}

  - id: keras-3-incompatible
    summary: Code or a saved model for Keras 2 has met Keras 3, which TensorFlow brings from 2.16, or the other way round.
    fix: >-
      For Keras 2, add tf-keras to venv_packages, set TF_USE_LEGACY_KERAS=1 and import tensorflow.keras; or set
      tensorflow_version to 2.15. A model that Keras 3 saved needs Keras 3.
    signs:
      - installed version of Keras is Keras but
      - {says: not supported|available|compatible in|with|by Keras, line: 'Keras 3', not_line: 'warn'}
      - {says: is deprecated in Keras, line: 'Error.*Keras 3'}
      - Keras only supports V keras
      - No module named tf keras
      - A KerasTensor cannot be used as input to a TensorFlow function
      - {says: Keras cannot be imported Check that it is installed, weak: true}
      - {says: you do not have the tf keras package installed, with: [crashed]}
      - Only instances of keras Layer can be added to a Sequential model
      - keras src backend ... KerasTensor ... is not allowed
      - filepath|filename ... must end in keras|weights
      - Invalid filepath extension for saving
      - Could not interpret optimizer identifier keras src
      - {says: Unrecognized keyword arguments, line: 'batch_shape|batch_input_shape|passed to \w+: \{.(groups|time_major|input_length|weights|renorm)'}
      - Argument s not recognized lr|decay
      - {says: Could not locate function|class, line: '(function .m[sa]e|class .(Functional|Sequential|TFOpLambda|SlicingOpLambda)).'}
      - {says: module keras ... has no attribute, line: 'module .keras\.(_tf_keras|api|src)\b'}
      - {says: No module named keras|tensorflow, line: 'keras\.(src\.engine|layers\.experimental|__internal__)'}
      - {says: cannot import name ... keras, line: '(ImageDataGenerator|experimental|ops|__version__). from .(tensorflow\.)?keras|keras[\\/](_tf_keras|api)[\\/]', weak: true}
      - {says: No module named keras preprocessing text, weak: true}
      - {says: has never been called and thus has no defined, weak: true}
      - {says: Unknown dtype policy DTypePolicy, with: [keras]}
      - has no attribute register load context function
      - A KerasTensor cannot be used as input to a JAX function
      - {says: Arguments not recognized, with: [keras], weak: true}
      - Could not deserialize keras metrics mse|mae
      - {says: Could not deserialize class ... because its parent module, line: 'module (tf_)?keras\.src'}
      - {says: No module named keras src, weak: true}
      - {says: Could not interpret optimizer identifier, line: 'identifier: <(tf_keras|transformers)'}
      - {says: keras ... has no attribute, line: 'module .(tensorflow\.)?keras(\.\w+)?. has no attribute .(ops|__internal__|experimental|legacy)\W', weak: true}
      - {says: fit got an unexpected keyword argument workers|use|max, with: [keras], weak: true}

  - id: pytorch-extension-mismatch
    summary: A compiled package, such as torchvision or flash-attn, was built for another PyTorch than the installed one.
    fix: >-
      Install torch, torchvision and torchaudio in one command from one index, and pin them together in
      venv_packages. Build any other extension again (pip install --force-reinstall --no-deps --no-cache-dir --no-build-isolation).
    signs:
      - operator torchvision nms does not exist
      - {says: undefined symbol, line: &torch_symbol 'symbol: _ZN?K?(3c10|2at|5torch|6caffe2)', not_line: 'warn'}
      - Couldn't load custom C ops This can happen if your PyTorch and torchvision versions are incompatible
      - Detected that PyTorch and torchvision|TorchAudio were compiled with different CUDA
      - {says: libtorch cuda cu|cpp so cannot open shared object file, not_line: 'warn'}
      - partially initialized module torchvision has no attribute extension
      - {says: Could not load this library ... libtorchaudio|torchaudio|libpyg, weak: true}
      - {says: Could not run torchvision nms with arguments from the CUDA backend, weak: true}
      - {says: xFormers can't load C CUDA extensions xFormers was built for, weak: true}
      - {says: DLL load failed while importing flash attn, weak: true}
      - {says: Failed to import ... undefined symbol, line: *torch_symbol, weak: true}

  - id: jax-packages-mismatch
    summary: jax, jaxlib and JAX's CUDA plugin are of versions that do not work together.
    fix: Install them in one command, as jax[cuda12]==VERSION, and pin only that in venv_packages.
    signs:
      - jaxlib version is newer than and incompatible with jax version
      - jaxlib is version but this version of jax requires
      - is not compatible with the installed jaxlib version
