"""The answers that ./configure is given, and the check that it kept them."""

import re
from collections.abc import Mapping

from tfprov.gpu.releases.versions import major, matches, series, within
from tfprov.gpu.source.rules import fixes
from tfprov.gpu.source.rules.recipe import BuildRecipe
from tfprov.gpu.source.rules.tree import RC_FILES

RC_FILE = ".tf_configure.bazelrc"
RECORD_FILES = (*RC_FILES[1:], "tools/python_bin_path.sh", "third_party/gpus/cuda/cuda.config")
EMPTY_LINES = "\n" * 100
"""Take the default for a question that has no variable. The shell script fails at end of input."""

# A release ignores those that it does not know.
TURNED_OFF = (
    "TF_NEED_OPENCL", "TF_NEED_OPENCL_SYCL", "TF_NEED_ROCM", "TF_NEED_TENSORRT", "TF_NEED_MPI",
    "TF_NEED_VERBS", "TF_NEED_GDR", "TF_NEED_NGRAPH", "TF_NEED_IGNITE", "TF_DOWNLOAD_CLANG",
    "TF_SET_ANDROID_WORKSPACE", "TF_CONFIGURE_IOS",
)  # fmt: skip
FILE_SYSTEMS = {
    "TF_NEED_GCP": "gcp",
    "TF_NEED_HDFS": "hdfs",
    "TF_NEED_S3": "s3",
    "TF_NEED_AWS": "s3",
    "TF_NEED_KAFKA": "kafka",
}
# What configure may replace with a default of its own, and still exit with 0.
CHECKED = re.compile(r"PYTHON_BIN_PATH|\w+_(COMPILER_PATH|VERSION|CAPABILITIES)|TF_CUDA_PATHS")


def answers(recipe: BuildRecipe) -> dict[str, str]:
    choices = recipe.order.inputs.choices
    switches = dict.fromkeys(TURNED_OFF, False) | {
        "USE_DEFAULT_PYTHON_LIB_PATH": True,
        "TF_NEED_CUDA": bool(recipe.order.inputs.cuda),
        "TF_NEED_MKL": choices.mkl,
        "TF_DOWNLOAD_MKL": choices.mkl,
        "TF_NEED_CLANG": recipe.compiler.is_clang,
        "TF_CUDA_CLANG": recipe.compiler.is_clang,
    }
    if choices.xla is not None:
        switches["TF_ENABLE_XLA"] = choices.xla
    if choices.file_systems is not None:
        switches |= {name: kind in choices.file_systems for name, kind in FILE_SYSTEMS.items()}
    given = {
        **{name: str(int(wanted)) for name, wanted in switches.items()},
        "PYTHON_BIN_PATH": recipe.python,
        # Never empty, or old releases would take -march=native.
        "CC_OPT_FLAGS": " ".join([*recipe.order.cpu_flags, "-Wno-sign-compare"]),
        **_compiler(recipe),
        **_cuda(recipe),
        **choices.answers,
    }
    for fix in fixes.needed(recipe.tree.version, recipe.order.runs_on.glibc):
        for name in fix.unanswered:
            if given.get(name) == "0":
                del given[name]
    return given


def _compiler(recipe: BuildRecipe) -> dict[str, str]:
    path = recipe.compiler.path
    if recipe.compiler.is_clang:
        named = {"CLANG_COMPILER_PATH": path, "CLANG_CUDA_COMPILER_PATH": path}
    else:
        named = {"GCC_HOST_COMPILER_PATH": path}
    if recipe.downloads_compiler:
        return named
    return named | {"CC": path, "GCC_HOST_COMPILER_PREFIX": recipe.folders.bin}


def _cuda(recipe: BuildRecipe) -> dict[str, str]:
    inputs, local = recipe.order.inputs, recipe.cuda
    if not (inputs.cuda and inputs.cudnn):
        return {}
    capabilities = ",".join(recipe.order.runs_on.capabilities)
    if local is None:
        with_gcc = not (recipe.compiler.is_clang or recipe.downloads_compiler)
        return {
            "HERMETIC_CUDA_VERSION": inputs.cuda,
            "HERMETIC_CUDNN_VERSION": inputs.cudnn,
            "HERMETIC_CUDA_COMPUTE_CAPABILITIES": capabilities,
            **({"CUDA_NVCC": "1"} if with_gcc else {}),
        }
    found = {
        "TF_CUDA_VERSION": series(inputs.cuda),
        "TF_CUDNN_VERSION": major(inputs.cudnn),  # the suffix of libcudnn.so
        "TF_CUDA_COMPUTE_CAPABILITIES": capabilities,
    }
    if recipe.tree.since("cuda_paths"):
        paths = dict.fromkeys([*local.search_paths, local.cudnn_prefix])
        return found | {"TF_CUDA_PATHS": ",".join(paths), "TF_NCCL_VERSION": ""}
    if within(recipe.tree.version, "1.8", "1.12"):
        found["TF_NCCL_VERSION"] = "1.3"  # the one that Bazel fetches
    return found | {"CUDA_TOOLKIT_PATH": local.prefix, "CUDNN_INSTALL_PATH": local.cudnn_prefix}


def corrections(recipe: BuildRecipe) -> list[str]:
    """Return lines for the end of RC_FILE.

    The script records nvcc's folder, and Bazel then looks for CUDA's headers there alone.
    conda keeps them in another.
    """
    paths = recipe.cuda.search_paths if recipe.cuda and recipe.tree.since("cuda_paths") else ()
    return [f'build --action_env CUDA_TOOLKIT_PATH="{",".join(paths)}"'] if len(paths) > 1 else []


def discrepancies(recipe: BuildRecipe, files: Mapping[str, str]) -> list[str]:
    """Compare what was asked with the text of those RECORD_FILES that exist."""
    asked = answers(recipe)
    text = "\n".join(files.values())
    kept = {
        name: quoted or bare
        for name, quoted, bare in re.findall(r'\b([A-Z][A-Z_]+)=(?:"([^"\n]*)"|(\S*))', text)
    }
    required = {"PYTHON_BIN_PATH"}
    problems = []
    if recipe.tree.since("configure_py"):
        required |= {name for name in asked if name.endswith("_CAPABILITIES")}
        problems += _switch_discrepancies(recipe, files.get(RC_FILE, ""))
    for name, value in asked.items():
        recorded = kept.get(name, "" if name in required else value)
        if CHECKED.fullmatch(name) and not _means(name, recorded, value):
            problems.append(f"{name} is {recorded or 'not recorded'}, instead of {value}")
    return problems


def _means(name: str, recorded: str, asked: str) -> bool:
    """Some scripts shorten a version: NCCL 1.3 is recorded as 1."""
    if name.endswith("_VERSION") and recorded and asked:
        return matches(recorded, asked)
    return recorded == asked


def _switch_discrepancies(recipe: BuildRecipe, rc: str) -> list[str]:
    problems = [
        f"the CPU flag {flag} is not recorded"
        for flag in recipe.order.cpu_flags
        if f"--copt={flag}" not in rc.split()
    ]
    has_cuda = bool(re.search(r"^build --config=cuda", rc, re.M))
    if has_cuda != bool(recipe.order.inputs.cuda):
        problems.append(f"CUDA is {'on' if has_cuda else 'off'}")
    return problems
