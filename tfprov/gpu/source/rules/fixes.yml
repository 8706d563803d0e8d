# What old trees need today. The fields are described in fixes.py.
# No fix may change what the wheel does: one that was stored without it is still used.

# Bitbucket deleted Eigen's repository in 2020. Later releases name this mirror themselves.
- name: eigen-download
  to: "0.12"
  files: [tensorflow/workspace.bzl]
  replace:
    'url = "https?://(bitbucket\.org/eigen/)': 'url = "https://mirror.bazel.build/\1'

# These have a single address, on a server that moves its files or repacks them. TensorFlow 1.0
# takes the same files, with the same checksums, from the mirror.
- name: mirrored-downloads
  to: "0.12"
  files: [tensorflow/workspace.bzl]
  replace:
    'url = "http://[^"]*/(giflib-5\.1\.4\.tar\.gz)"':
      'url = "https://mirror.bazel.build/ufpr.dl.sourceforge.net/project/giflib/\1"'
    'url = "http://[^"]*/(swig-3\.0\.8)\.tar\.gz"':
      'url = "https://mirror.bazel.build/ufpr.dl.sourceforge.net/project/swig/swig/\1/\1.tar.gz"'
    'url = "http://(?!mirror\.)([^"]*/(six-1\.10\.0|pcre-8\.39|nasm-2\.12\.02)\.tar\.\w+)"':
      'url = "https://mirror.bazel.build/\1"'
    'url = "https?://(github\.com/(grpc/grpc/archive/d7ff4ff|google/(protobuf/archive/008b5a2|boringssl/archive/bbcaa15|gemmlowp/archive/a6f29d8)))':
      'url = "https://mirror.bazel.build/\1'

# zlib.net keeps only its newest release at the top. From 1.0 to 2.5 a mirror has the file.
- &zlib
  name: zlib-download
  to: "0.12"
  files: [tensorflow/workspace.bzl, tensorflow/workspace2.bzl]
  replace:
    '"(https?://zlib\.net)/(zlib-[\d.]+tar\.gz)"': '"\1/fossils/\2"'
- {<<: *zlib, from: "2.6", to: "2.11"}

# The script ends by fetching for every target, though some that the wheel does not need are gone.
# Up to 0.11 it then exits with 0, whatever was missed.
- name: configure-fetch
  to: "1.1"
  files: [configure]
  replace:
    '^( *bazel fetch) "?//(tensorflow/)?\.\.\..*':
      '\1 //tensorflow/tools/pip_package:build_pip_package || exit 1'

# GitHub repacked its archives in 2017, and Bazel does not try the next address after a bad checksum.
- name: protobuf-download
  from: "1.3"
  to: "1.3"
  files: [tensorflow/workspace.bzl]
  replace:
    '^ *"https://(github\.com/[^"]*)",\n(?= *"http://mirror\.bazel\.build/\1")': ''

# The script takes any value for yes, 0 too.
- name: android-answer
  from: "1.5"
  to: "1.5"
  unanswered: [TF_SET_ANDROID_WORKSPACE]

# GitHub repacked the archive in 2020, and this mirror never had it. 1.14 and later name another.
- name: icu-checksum
  from: "1.12"
  to: "2.0"
  files: [third_party/icu/workspace.bzl]
  replace:
    'e15ffd84606323cbad5515bf9ecdf8061cc3bf80fb883b9e6aa162e485aa9761(?=[^)]*mirror\.bazel\.build)':
      86b85fbf1b251d7a658de86ce5a0c8f34151027cc60b01e1b76f167379acf181

# A dependency would clone these rules in a way that often fails, unless they are declared first.
- name: rules-docker-download
  from: "1.14"
  to: "2.1"
  files: [WORKSPACE]
  unless: 'name = "io_bazel_rules_docker"'
  replace:
    '^(?=http_archive\(\n +name = "io_bazel_rules_closure")': |+
      http_archive(
          name = "io_bazel_rules_docker",
          urls = ["https://github.com/bazelbuild/rules_docker/archive/v0.7.0.tar.gz"],
          strip_prefix = "rules_docker-0.7.0",
          sha256 = "aed1c249d4ec8f703edddf35cbe9dfaca0b5f5ea6e4cd9e83e99f3b0d1136c3d",
      )

# gRPC defines a gettid of its own, which glibc now declares too. A macro just above the definition
# renames it. Bazel downloads gRPC, so up to 1.3 a rule in its BUILD file inserts that macro...
- name: grpc-gettid
  to: "1.3"
  glibc_from: "2.30"
  files: [grpc.BUILD, third_party/grpc.BUILD]
  unless: gettid
  replace:
    '"src/core/lib/support/log_linux\.c",': '"own_gettid/log_linux.c",'
    '\Z': |

      genrule(
          name = "rename_gettid",
          srcs = ["src/core/lib/support/log_linux.c"],
          outs = ["own_gettid/log_linux.c"],
          cmd = "sed '/^static .* gettid(void)/i #define gettid grpc_gettid' $< >$@",
      )
# ...and later the rule that downloads it does, after any patch that the user gave it.
- name: grpc-gettid
  from: "1.4"
  to: "2.1"
  glibc_from: "2.30"
  files: [tensorflow/workspace.bzl, third_party/repo.bzl]
  unless: grpc_gettid
  replace:
    '^( +)(?:if ctx\.attr\.patch_file != None:\n +)?_apply_patch\((ctx|repo_ctx), .*\n(?=\n+(?:patched_http_archive| +if .*build_file)| +if .*build_file)': |
      \g<0>\1if \2.attr.name == "grpc":
      \1  _execute_and_check_ret_code(\2, ["sh", "-c", "grep -rl ' gettid(void)' src/core | xargs -r sed -i '/^static .* gettid(void)/i #define gettid grpc_gettid'"])

# The release candidates name a Bazel that their own configure script refuses.
- name: bazel-version
  from: "2.1"
  to: "2.1"
  files: [.bazelversion]
  replace:
    '^0\.26\.1$': 0.29.1

# Packaging runs without PATH, and so misses a patchelf from a module or an environment.
- name: packaging-path
  from: "2.17"
  to: "2.19"
  files: [tensorflow/tools/pip_package/utils/tf_wheel.bzl]
  unless: use_default_shell_env
  replace:
    '^( +)executable = executable,$': '\g<0>\n\1use_default_shell_env = True,'

# From CUDA 12.8, which Blackwell needs, CUB loads through a pointer to const.
- name: cub-const-load
  from: "2.19"
  to: "2.19"
  files: [tensorflow/core/kernels/gpu_prim.h]
  unless: const volatile
  replace:
    '(ThreadLoadVolatilePointer<(Eigen::\w+)>\(\s*)\2 \*ptr':
      '\1std::conditional_t<(CUB_VERSION >= 200700), const \2, \2> *ptr'
    'result = \*reinterpret_cast<volatile': 'result = *reinterpret_cast<const volatile'

# Each element type declares the same shared memory with another alignment. With some host
# compilers nvcc takes that for an error. 16 is the largest of them.
- name: shared-memory-alignment
  from: "2.20"
  to: "2.20"
  files:
    - tensorflow/core/kernels/concat_lib_gpu_impl.cu.cc
    - tensorflow/core/kernels/split_lib_gpu.cu.cc
  replace:
    '(GPU_DYNAMIC_SHARED_MEM_DECL\()sizeof\(T\)': '\g<1>16'

# Upstream builds with Clang and its linker. The rest is what only gcc stumbles over.

# Other files call this template. gcc 12 inlines its one use here, and leaves them nothing to link.
- name: gcc-sparse-transpose
  from: "2.9"
  to: "2.13"
  files: [tensorflow/core/kernels/sparse/transpose_op.cc]
  replace:
    '^Status CSRSparseMatrixTranspose<Device, T>::operator': '__attribute__((used)) \g<0>'

# The function returns a vector of another inline size than it declares.
- name: gcc-padding-vector
  from: "2.18"
  to: "2.18"
  files:
    - tensorflow/compiler/mlir/lite/stablehlo/transforms/legalize_hlo_conversions/op_util_common.cc
  replace:
    '(<DimPadding, 2> ResolvePadding\([^{]*\{\s*llvm::SmallVector<DimPadding), 4>': '\1, 2>'

# A constructor of the class and an inherited one both take the options.
- name: gcc-inherited-constructor
  from: "2.19"
  to: "2.19"
  files: [tensorflow/compiler/mlir/lite/transforms/default_quant_params.cc]
  replace:
    'using (DefaultQuantParamsPass)Base::\1Base;': '\1() = default;'

# gcc 11 keeps a copy const when one lambda captures it from another, unless it is declared anew.
- name: gcc-const-capture
  from: "2.19"
  to: "2.19"
  files: [third_party/xla/xla/backends/cpu/runtime/convolution_thunk_internal.h]
  replace:
    '\[count_down\](?=\(\) mutable)': '[count_down = count_down]'

# Before C++20, a call with template arguments does not find its function by the argument's type.
- name: gcc-unqualified-casts
  from: "2.20"
  to: "2.21"
  files: [tensorflow/dtensor/mlir/shape_utils.cc, tensorflow/dtensor/mlir/spmd_expansion.cc]
  replace:
    '(?<=[ (])(cast|isa)(?=<mlir::)': 'llvm::\1'

# gcc hides a function that takes or returns one of pybind11's hidden types. These now live in
# another library than their callers, so the wheel would build and then fail to import. Bazel
# downloads them, so the rule that does so exports them, as Clang does unasked.
- name: gcc-hidden-functions
  from: "2.20"
  to: "2.21"
  files: [third_party/repo.bzl, third_party/xla/third_party/repo.bzl]
  unless: proto_cast_util
  replace:
    '^ +ctx\.patch\(patch_file, strip = 1\)\n': |
      \g<0>        for header, namespace in [
                  ("pybind11_protobuf/proto_cast_util.h", "namespace pybind11_protobuf"),
                  ("pybind11_abseil/import_status_module.h", "namespace google"),
              ]:
                  if header.startswith(ctx.attr.name + "/"):
                      exported = namespace + ' __attribute__((visibility("default"))) {'
                      ctx.file(header, ctx.read(header).replace(namespace + " {", exported))

# NCCL's libraries call each other, and GNU's linker does not return to one that it has passed.
- name: gcc-nccl-link-order
  from: "2.20"
  to: "2.20"
  files: [third_party/xla/third_party/nccl/archive.BUILD]
  unless: alwayslink
  replace:
    '^    name = "nccl",$': '\g<0>\n    alwayslink = True,'
