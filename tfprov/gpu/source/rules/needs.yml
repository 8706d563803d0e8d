# What a build needs besides a compiler. `from` and `to` are releases of TensorFlow, both included.

# Some are used only to package the wheel, after the whole compile.
programs:
  - {name: unzip}
  - {name: zip}
  - {name: swig, to: "0.11"}
  - {name: rsync, to: "2.16"}
  - {name: patchelf, from: "2.13"}
  - {name: xxd, from: "2.18"}

# XNNPACK compiles for these on every x86 host, unless told --define=xnn_enable_NAME=false. The
# compiler must know the flag, and its assembler the instruction.
xnnpack:
  - {name: avxvnni, from: "2.16", flag: -mavxvnni, instruction: "{vex} vpdpbusd %ymm0, %ymm1, %ymm2"}
  - {name: avx512amx, from: "2.17", flag: -mamx-int8, instruction: "tdpbssd %tmm0, %tmm1, %tmm2"}
  - {name: avx512fp16, from: "2.17", flag: -mavx512fp16, instruction: "vaddph %zmm0, %zmm1, %zmm2"}
  - {name: avxvnniint8, from: "2.18", flag: -mavxvnniint8, instruction: "vpdpbssd %ymm0, %ymm1, %ymm2"}

# From 2.17 on, Bazel fetches these itself. The release's own pins apply as well.
python_packages:
  - {name: setuptools, to: "2.16"}
  - {name: wheel, to: "2.16"}
  - {name: wheel<0.40, from: "2.11", to: "2.13"}
  - {name: six, to: "2.16"}
  - {name: numpy, to: "2.16"}
  - {name: mock, to: "2.3"}
  - {name: 'enum34; python_version < "3"', to: "2.3"}
  - {name: future>=0.17.1, from: "1.14", to: "2.3"}
  - {name: keras_applications, from: "1.11", to: "2.1"}
  - {name: keras_preprocessing, from: "1.11", to: "2.13"}
  - {name: packaging, from: "2.9", to: "2.16"}
  - {name: requests, from: "2.9", to: "2.16"}
  - {name: opt_einsum, from: "2.9", to: "2.16"}

# The compiler's macro for an instruction set, and its name in /proc/cpuinfo.
cpu_features:
  __SSE3__: pni
  __SSSE3__: ssse3
  __SSE4_1__: sse4_1
  __SSE4_2__: sse4_2
  __SSE4A__: sse4a
  __POPCNT__: popcnt
  __LZCNT__: abm
  __MOVBE__: movbe
  __AES__: aes
  __PCLMUL__: pclmulqdq
  __SHA__: sha_ni
  __ADX__: adx
  __BMI__: bmi1
  __BMI2__: bmi2
  __F16C__: f16c
  __FMA__: fma
  __FMA4__: fma4
  __XOP__: xop
  __GFNI__: gfni
  __VAES__: vaes
  __AVX__: avx
  __AVX2__: avx2
  __AVXVNNI__: avx_vnni
  __AVX512F__: avx512f
  __AVX512BW__: avx512bw
  __AVX512CD__: avx512cd
  __AVX512DQ__: avx512dq
  __AVX512VL__: avx512vl
  __AVX512IFMA__: avx512ifma
  __AVX512VBMI__: avx512vbmi
  __AVX512VBMI2__: avx512_vbmi2
  __AVX512VNNI__: avx512_vnni
  __AVX512BF16__: avx512_bf16
  __AVX512FP16__: avx512_fp16
  __AVX512BITALG__: avx512_bitalg
  __AVX512VPOPCNTDQ__: avx512_vpopcntdq
  __AVX512ER__: avx512er
  __VPCLMULQDQ__: vpclmulqdq
  __TBM__: tbm
  __AMX_TILE__: amx_tile
  __ARM_FEATURE_ATOMICS: atomics
  __ARM_FEATURE_CRC32: crc32
  __ARM_FEATURE_DOTPROD: asimddp
  __ARM_FEATURE_FP16_VECTOR_ARITHMETIC: asimdhp
  __ARM_FEATURE_BF16_VECTOR_ARITHMETIC: bf16
  __ARM_FEATURE_MATMUL_INT8: i8mm
  __ARM_FEATURE_SVE: sve
  __ARM_FEATURE_SVE2: sve2

# Used unless the user gives flags, as far as all the hosts have them. Every gcc from 4.8 knows them.
default_cpu_flags:
  sse4_1: -msse4.1
  sse4_2: -msse4.2
  avx: -mavx
  avx2: -mavx2
  fma: -mfma
