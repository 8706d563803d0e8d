"""What only gcc stumbles over, reduced to a few lines in the form of the real files."""

import subprocess
from types import SimpleNamespace

import pytest

from tests.gpu.source.test_fixes import fixed
from tests.lab.cache import sh

CXX = ("g++", "-std=c++17", "-O2")
LITE, XLA = "tensorflow/compiler/mlir/lite", "third_party/xla"
PADDING = """\
namespace llvm { template <class T, int N> struct SmallVector {}; }
struct DimPadding {};
llvm::SmallVector<DimPadding, 2> ResolvePadding(
    int rank) {
  llvm::SmallVector<DimPadding, 4> res;
  return res;
}
"""
CONSTRUCTORS = """\
struct Options {};
namespace impl {
template <class T> struct DefaultQuantParamsPassBase {
  DefaultQuantParamsPassBase() {}
  DefaultQuantParamsPassBase(Options) {}
};
}
struct DefaultQuantParamsPass : impl::DefaultQuantParamsPassBase<DefaultQuantParamsPass> {
  using DefaultQuantParamsPassBase::DefaultQuantParamsPassBase;
  explicit DefaultQuantParamsPass(const Options &) {}
};
DefaultQuantParamsPass plain, with_options(Options{});
"""
CASTS = """\
namespace llvm {
template <class T, class U> T cast(U) { return {}; }
template <class T, class U> bool isa(U) { return true; }
}
namespace mlir { using llvm::cast; using llvm::isa; struct Value {}; }
bool check(mlir::Value value) { return isa<mlir::Value>(cast<mlir::Value>(value)); }
"""
CAPTURES = """\
#include <type_traits>
void run(int count_down) {
  [=] {
    [count_down]() mutable { static_assert(!std::is_const_v<decltype(count_down)>); }();
  }();
}
"""
TRANSPOSE = """\
using Status = int;
template <typename Device, typename T> struct CSRSparseMatrixTranspose { Status operator()(); };
template <typename Device, typename T>
Status CSRSparseMatrixTranspose<Device, T>::operator()() { return 0; }
Status compute() { return CSRSparseMatrixTranspose<int, float>()(); }
"""
DOWNLOAD_RULE = """\
def download(ctx):
    if ctx.attr.urls:
        if ctx.attr.patch_file:
            for patch_file in ctx.attr.patch_file:
                if patch_file:
                    ctx.patch(patch_file, strip = 1)
"""
HIDDEN_TYPE = 'namespace pybind11 __attribute__((visibility("hidden"))) { struct handle {}; }\n'


def compiles(text):
    command = [*CXX, "-fsyntax-only", "-xc++", "-"]
    return not subprocess.run(command, input=text, text=True, check=False).returncode


def exported(folder, text):
    (folder / "library.cc").write_text(text)
    sh(*CXX, "-shared", "-fPIC", "library.cc", "-o", "library.so", cwd=folder)
    return sh("nm", "--dynamic", "--demangle", "--defined-only", "library.so", cwd=folder)


@pytest.mark.parametrize(
    ("version", "name", "text"),
    [
        (
            "2.18.1",
            f"{LITE}/stablehlo/transforms/legalize_hlo_conversions/op_util_common.cc",
            PADDING,
        ),
        ("2.19.1", f"{LITE}/transforms/default_quant_params.cc", CONSTRUCTORS),
        ("2.20.0", "tensorflow/dtensor/mlir/spmd_expansion.cc", CASTS),
    ],
    ids=["padding", "constructors", "casts"],
)
def test_what_gcc_refuses_compiles_once_mended(version, name, text):
    assert not compiles(text)
    assert compiles(fixed(version, {name: text})[name])


def test_a_nested_capture_is_declared_anew():
    """Only gcc 11 and older refuse the original."""
    name = f"{XLA}/xla/backends/cpu/runtime/convolution_thunk_internal.h"
    mended = fixed("2.19.1", {name: CAPTURES})[name]
    assert "[count_down = count_down]" in mended
    assert compiles(mended)


def test_the_transpose_is_left_for_other_files_to_link(tmp_path):
    name = "tensorflow/core/kernels/sparse/transpose_op.cc"
    assert "operator()" not in exported(tmp_path, TRANSPOSE)
    assert "operator()" in exported(tmp_path, fixed("2.13.1", {name: TRANSPOSE})[name])


@pytest.mark.parametrize(
    ("rule", "header", "namespace"),
    [
        ("third_party/repo.bzl", "pybind11_protobuf/proto_cast_util.h", "pybind11_protobuf"),
        (f"{XLA}/third_party/repo.bzl", "pybind11_abseil/import_status_module.h", "google"),
    ],
    ids=["protobuf", "abseil"],
)
def test_a_function_of_pybind11s_types_is_exported(tmp_path, rule, header, namespace):
    """Starlark is close enough to Python for this rule."""
    files = {header: f"{HIDDEN_TYPE}namespace {namespace} {{\nvoid Cast(pybind11::handle);\n}}\n"}
    definition = f"namespace {namespace} {{ void Cast(pybind11::handle) {{}} }}\n"
    names = {}
    exec(fixed("2.20.0", {rule: DOWNLOAD_RULE})[rule], names)

    def is_exported_after_download(name):
        attributes = SimpleNamespace(name=name, urls=["archive"], patch_file=[])
        names["download"](SimpleNamespace(attr=attributes, read=files.get, file=files.__setitem__))
        return "Cast" in exported(tmp_path, files[header] + definition)

    assert not is_exported_after_download("pybind11")
    assert is_exported_after_download(header.partition("/")[0])
