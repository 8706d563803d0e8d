"""The commands that build and package a configured tree."""

import re
import shlex
from posixpath import dirname

from tfprov.gpu.releases.versions import below, parts
from tfprov.gpu.source.rules.configure import answers
from tfprov.gpu.source.rules.manifest import digest
from tfprov.gpu.source.rules.needs import JOB_MEMORY
from tfprov.gpu.source.rules.recipe import BuildRecipe, Folders
from tfprov.gpu.source.rules.tree import PACKAGE

PROGRESS = re.compile(r"(?:____|INFO: )?\[(\d[\d,]*) / (\d[\d,]*)\]")
REMOTE_JOBS = 100
IDLE_SECONDS = 30
CUDA_TOOLCHAIN = "@local_config_cuda//crosstool:toolchain"
CAPABILITIES = "_CUDA_COMPUTE_CAPABILITIES"
WITHOUT_FILE_SYSTEM = {"gcp": "nogcp", "hdfs": "nohdfs", "s3": "noaws", "kafka": "nokafka"}


def progress(line: str) -> tuple[int, int] | None:
    """Return the actions done and their total, which grows, from a line of any Bazel."""
    found = PROGRESS.match(line)
    return (int(found[1].replace(",", "")), int(found[2].replace(",", ""))) if found else None


def bazel_wrapper(bazel: str, folders: Folders) -> str:
    """Return the `bazel` for configure and the build, which leaves no server behind.

    Not --batch: that puts the whole environment, a proxy's password too, in the process list.
    """
    startup = shlex.join(
        [bazel, f"--output_user_root={folders.output}", f"--max_idle_secs={IDLE_SECONDS}"]
    )
    return (
        "#!/bin/sh\n"
        f'[ "$1" = --version ] && exec {shlex.quote(bazel)} --version\n'
        f"stop() {{ {startup} shutdown >/dev/null 2>&1; }}\n"
        "trap stop EXIT\n"
        "trap 'exit 143' TERM PIPE\n"
        f'nice {startup} "$@"\n'
    )


def environment(recipe: BuildRecipe, path: str, library_path: str) -> dict[str, str]:
    """Return the variables for configure and for Bazel, whose repository rules read them too."""
    folders = recipe.folders
    libraries = [
        *recipe.compiler.own_library_dirs,
        *(recipe.cuda.library_dirs if recipe.cuda else ()),
        *filter(None, library_path.split(":")),
    ]
    return {
        "PATH": ":".join([folders.bin, dirname(recipe.python), path]),
        **({"LD_LIBRARY_PATH": ":".join(libraries)} if libraries else {}),
        "TMPDIR": folders / "tmp",
        **answers(recipe),
    }


def build_script(recipe: BuildRecipe) -> str:
    """Return a bash script that, run in the tree, leaves one wheel in `folders.wheels`."""
    wheels = shlex.quote(recipe.folders.wheels)
    if recipe.tree.since("wheel_target"):
        # Bazel leaves a wheel of another name where it is, unless it owns the whole folder.
        built = f"bazel-bin/{PACKAGE}/wheel_house/*.whl"
        package = f"cp {built} {wheels} && {{ rm -f {built} 2>/dev/null || true; }}"
    else:
        package = f"nice bazel-bin/{PACKAGE}/build_pip_package {wheels}"
    steps = [f"rm -rf {wheels}", f"mkdir {wheels}", shlex.join(bazel_build(recipe)), package]
    log = shlex.quote(recipe.folders / "build.log")
    return f"set -o pipefail; ({' && '.join(steps)}) 2>&1 | tee {log}"


def bazel_build(recipe: BuildRecipe) -> list[str]:
    choices = recipe.order.inputs.choices
    target = "wheel" if recipe.tree.since("wheel_target") else "build_pip_package"
    return [
        *("bazel", "build", "--color=no", "--curses=no", "--verbose_failures", "-c", "opt"),
        *_features(recipe),
        *_toolchain(recipe),
        *_repositories(recipe),
        *_resources(recipe),
        *_remote(recipe),
        *choices.flags,
        *_capabilities(recipe),
        f"//{PACKAGE}:{target}",
        *choices.targets,
    ]


def unavailable(recipe: BuildRecipe) -> list[str]:
    """Name the choices that this tree or this Bazel would silently ignore, or refuse."""
    options, tree = recipe.options, recipe.tree
    problems = []
    if options.mkl and "mkl" not in tree.configs:
        problems.append(f"TensorFlow {tree.version} has no MKL build (tf_source_mkl)")
    if options.xla and below(tree.version, "1.0"):
        problems.append(f"TensorFlow {tree.version} has no XLA (tf_source_xla)")
    if (options.remote_cache or options.remote_executor) and below(recipe.bazel, "0.5"):
        problems.append(f"Bazel {recipe.bazel} has no remote cache or execution")
    return problems


def _features(recipe: BuildRecipe) -> list[str]:
    choices, tree, cuda = recipe.order.inputs.choices, recipe.tree, bool(recipe.order.inputs.cuda)
    wanted = {
        "opt": True,
        "v2": parts(tree.version)[0] == 2,
        "mkl": choices.mkl,
        "clang_local": not recipe.downloads_compiler,
        "cuda": cuda and tree.era == "shell",  # later configure scripts record it
        "cuda_nvcc": cuda and recipe.downloads_compiler,
        "cuda_wheel": cuda,
    }
    if choices.file_systems is not None:
        wanted |= {
            config: kind not in choices.file_systems for kind, config in WITHOUT_FILE_SYSTEM.items()
        }
    flags = [f"--config={name}" for name, on in wanted.items() if on and name in tree.configs]
    if "opt" not in tree.configs:
        flags += [f"--copt={flag}" for flag in recipe.order.cpu_flags]
    if choices.cxx11_abi is not None:
        flags.append(f"--cxxopt=-D_GLIBCXX_USE_CXX11_ABI={int(choices.cxx11_abi)}")
    return flags


def _toolchain(recipe: BuildRecipe) -> list[str]:
    if below(recipe.bazel, "0.5"):
        return []
    order = recipe.order
    # Bazel does not track the host's compiler and headers, so its caches would mix them.
    outside = order.inputs.model_dump(include={"compiler", "cuda", "cudnn", "instructions"})
    variable = f"TFPROV_TOOLCHAIN={digest([outside, order.runs_on.glibc])[:16]}"
    flags = [f"--action_env={variable}"]
    if not below(recipe.bazel, "3.7"):
        flags.append(f"--host_action_env={variable}")
    for folder in recipe.compiler.own_library_dirs:
        flags.append(f"--linkopt=-Wl,-rpath,{folder}")
        if not below(recipe.bazel, "0.15"):
            flags.append(f"--host_linkopt=-Wl,-rpath,{folder}")
    if recipe.compiler.is_clang and recipe.tree.since("hermetic_python"):
        flags.append("--copt=-Wno-gnu-offsetof-extensions")
        if not below(recipe.compiler.version, "19"):  # its name for the same complaint, about upb
            flags.append("--copt=-Wno-error=c23-extensions")
    if order.inputs.cuda and recipe.tree.since("hermetic_cc") and not recipe.downloads_compiler:
        # These trees no longer choose it, and would hand CUDA files to the plain compiler.
        flags += [f"--{kind}crosstool_top={CUDA_TOOLCHAIN}" for kind in ("", "host_")]
    return flags + [f"--define=xnn_enable_{name}=false" for name in recipe.lacking_instructions]


def _repositories(recipe: BuildRecipe) -> list[str]:
    """These follow every --config, some of which set values of their own."""
    tree, python = recipe.tree, recipe.order.inputs.python
    variables: dict[str, str] = {}
    if tree.since("hermetic_python"):
        variables |= {"TF_PYTHON_VERSION": python, "HERMETIC_PYTHON_VERSION": python}
    if tree.since("wheel_target"):
        variables |= {"WHEEL_NAME": "tensorflow", "ML_WHEEL_TYPE": "release"}
    if not below(tree.version, "2.20"):
        variables["USE_PYWRAP_RULES"] = "1"
    if recipe.compiler.is_absent:
        variables["BAZEL_DO_NOT_DETECT_CPP_TOOLCHAIN"] = "1"
    given = answers(recipe)
    if recipe.cuda and tree.since("hermetic_python"):  # --config=cuda_clang turns it on
        variables["TF_NEED_TENSORRT"] = given["TF_NEED_TENSORRT"]
    variables |= {
        name: value
        for name, value in given.items()
        if name.startswith("HERMETIC_") and not name.endswith(CAPABILITIES)
    }
    return [f"--repo_env={name}={value}" for name, value in variables.items()]


def _capabilities(recipe: BuildRecipe) -> list[str]:
    """These follow the user's flags too, since --config=cuda_clang has a list of its own."""
    given = answers(recipe) if recipe.tree.since("hermetic_python") else {}
    return [f"--repo_env={name}={given[name]}" for name in given if name.endswith(CAPABILITIES)]


def _resources(recipe: BuildRecipe) -> list[str]:
    cpus, megabytes = recipe.jobs, recipe.jobs * JOB_MEMORY >> 20
    jobs = f"--jobs={REMOTE_JOBS if recipe.options.remote_executor else cpus}"
    if below(recipe.bazel, "0.23"):
        return [jobs, f"--local_resources={megabytes},{cpus},1.0"]
    if below(recipe.bazel, "7.1"):
        return [jobs, f"--local_ram_resources={megabytes}", f"--local_cpu_resources={cpus}"]
    return [jobs, f"--local_resources=memory={megabytes}", f"--local_resources=cpu={cpus}"]


def _remote(recipe: BuildRecipe) -> list[str]:
    cache, executor = recipe.options.remote_cache, recipe.options.remote_executor
    flags = [f"--remote_executor={executor}"] if executor else []
    # TensorFlow's own settings keep every action on the builder.
    if executor and not below(recipe.bazel, "0.27"):
        flags.append("--spawn_strategy=remote,standalone")
    elif executor or (cache and below(recipe.bazel, "0.12")):
        flags += ["--spawn_strategy=remote", "--genrule_strategy=remote"]
    if cache and cache.startswith("http") and below(recipe.bazel, "0.25"):
        name = "rest" if below(recipe.bazel, "0.10") else "http"
        flags.append(f"--remote_{name}_cache={cache}")
    elif cache:
        flags.append(f"--remote_cache={cache}")
    return flags
