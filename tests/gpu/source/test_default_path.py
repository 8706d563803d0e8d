"""With only tensorflow_version set, a build meets no known obstacle, or is refused with a way out.

The obstacles come from the releases' own trees and from reports of failed builds. They are written
here a second time on purpose: take none of them from tfprov's data.
"""

import re
from dataclasses import dataclass, replace

import pytest

from tests.gpu.source.distributions import DISTRIBUTIONS, Workstation
from tests.gpu.source.samples import recipe
from tfprov.gpu.releases.model import HostToolchain, Request
from tfprov.gpu.releases.resolver import resolve
from tfprov.gpu.releases.tables import find_release, releases
from tfprov.gpu.releases.versions import parts
from tfprov.gpu.source.modules.tf_source_gcc import TfSourceGcc
from tfprov.gpu.source.rules import commands, compiler, configure, fixes, needs
from tfprov.gpu.source.rules.recipe import Compiler
from tfprov.gpu.toolkits.modules.cuda_compiler import CudaCompiler
from tfprov.gpu.toolkits.modules.cuda_toolkit import CudaToolkit

VERSIONS = [release.version for release in releases() if parts(release.version) >= (2, 12)]
GPUS = {"CPU": None, "Pascal": "6.1", "Ampere": "8.6", "Blackwell": "12.0"}
FIRST_FOR_BLACKWELL = 19

# By the minor of TensorFlow 2.
NEWEST_PYTHON = {12: 11, 13: 11, 14: 11, 15: 11, 16: 12, 17: 12, 18: 12, 19: 12, 20: 13, 21: 13}
NEWEST_DOWNLOADS = {
    18: ((12, 6, 1), (9, 4, 0)),
    19: ((12, 8, 0), (9, 7, 0)),
    20: ((12, 8, 1), (9, 8, 0)),
}
NVCC_TAKES_GCC = {(11, 8): 11, (12, 2): 12, (12, 3): 12, (12, 5): 13, (12, 8): 14, (12, 9): 14}
GCC_KNOWS = {"-mavxvnni": 11, "-mamx-int8": 11, "-mavx512fp16": 12, "-mavxvnniint8": 13}


@dataclass(frozen=True)
class Build:
    host: Workstation
    minor: int
    gpu: str | None
    python: tuple[int, ...]
    cuda: tuple[int, ...]
    cudnn: tuple[int, ...]
    cuda_from: str
    toolkit: dict | None
    gcc: int
    glibc: tuple[int, ...]
    """That of the compiler's headers."""
    command: list[str]
    answers: dict[str, str]

    def leaves(self, name):
        """Say whether no fix touches the file with this name."""
        needed = fixes.needed(f"2.{self.minor}", self.host.system.glibc)
        return not any(path.endswith(f"/{name}") for path in fixes.files_of(needed))


def obstacles(build):
    minor, gcc, host = build.minor, build.gcc, build.host
    uses_gcc = minor <= 20
    found = {
        "this Python is too new": build.python > (3, NEWEST_PYTHON.get(minor, 14)),
        "gcc 13 misses includes": minor <= 14 and gcc >= 13,
        "gcc is too old": uses_gcc and gcc < 9,
        "gcc cannot convert the paddings": minor == 18 and build.leaves("op_util_common.cc"),
        "gcc finds two constructors": minor == 19 and build.leaves("default_quant_params.cc"),
        "gcc 11 keeps a capture const": minor == 19
        and gcc <= 11
        and build.leaves("convolution_thunk_internal.h"),
        "gcc finds no cast": minor == 20
        and (build.leaves("shape_utils.cc") or build.leaves("spmd_expansion.cc")),
        "gcc hides GenericProtoCast": minor == 20 and build.leaves("repo.bzl"),
        "a gcc is installed and never used": not uses_gcc
        and bool(host.packages or host.conda_version("gxx_impl_linux-64")),
        "XNNPACK wants -mavx512fp16": 17 <= minor <= 20
        and gcc < 12
        and "--define=xnn_enable_avx512fp16=false" not in build.command,
        "XNNPACK wants -mavxvnniint8": 18 <= minor <= 20
        and gcc < 13
        and "--define=xnn_enable_avxvnniint8=false" not in build.command,
        "packaging lacks patchelf": minor >= 13 and "patchelf" not in needs.programs(f"2.{minor}"),
    }
    if build.gpu:
        found |= cuda_obstacles(build, uses_gcc)
    return [obstacle for obstacle, is_met in found.items() if is_met]


def cuda_obstacles(build, uses_gcc):
    minor, cuda, cudnn, host = build.minor, build.cuda, build.cudnn, build.host
    toolkit = build.toolkit or {}
    newest_cuda, newest_cudnn = NEWEST_DOWNLOADS.get(minor, (cuda, cudnn))
    has_libxml2 = "libxml2" in host.packages or host.conda_version("libxml2") == "<2.14"
    asked = [value for name, value in build.answers.items() if name.endswith("CAPABILITIES")]
    return {
        "nvcc refuses this gcc": uses_gcc and build.gcc > NVCC_TAKES_GCC[cuda[:2]],
        "gcc 12 drops the sparse transpose": minor <= 13
        and build.gcc >= 12
        and build.leaves("sparse/transpose_op.cc"),
        "nvcc refuses two alignments": minor == 20
        and (build.leaves("concat_lib_gpu_impl.cu.cc") or build.leaves("split_lib_gpu.cu.cc")),
        "NCCL does not link": minor == 20 and build.leaves("nccl/archive.BUILD"),
        "glibc declares cospi": uses_gcc and build.glibc >= (2, 41) and cuda < (13,),
        "there is no toolkit": minor <= 17 and not toolkit.get("nvcc"),
        "configure refuses /usr": minor <= 17 and toolkit.get("prefix") == "/usr",
        "the runfile lacks libxml2.so.2": toolkit.get("method") == "runfile" and not has_libxml2,
        "gcc gets Clang's flags": 18 <= minor <= 20 and build.answers.get("CUDA_NVCC") != "1",
        "Bazel cannot download this": cuda > newest_cuda or cudnn > newest_cudnn,
        "gpu_prim.h fails with CUB 12.8": minor <= 19
        and cuda >= (12, 8)
        and build.leaves("kernels/gpu_prim.h"),
        "gpu_prim.h fails with CUB 12.9": minor <= 20 and cuda >= (12, 9),
        "gpu_prim.h fails with CUB 13": minor <= 21 and cuda >= (13,),
        "cuDNN 9 is too new": minor <= 17 and cudnn >= (9,),
        "and-cuda pins another cuDNN": minor == 19
        and build.cuda_from == "pip"
        and cudnn[:2] != (9, 3),
        "the wheel is for another GPU": asked != [build.gpu],
        "Pascal was dropped": build.gpu == "6.1" and (cuda >= (13,) or cudnn >= (9, 11)),
        "Blackwell is unknown": build.gpu == "12.0"
        and (minor < FIRST_FOR_BLACKWELL or cuda < (12, 8) or cudnn < (9, 7)),
    }


def resolution(version, system, gpu):
    machine = HostToolchain(pythons=(system.python,), gcc=f"{system.gcc}.4.0", glibc=system.glibc)
    gpus = {"gpus": (gpu,)} if gpu else {"use_gpu": False}
    return resolve(Request(tensorflow=version, machine=machine, installs_cuda=True, **gpus))


def provision(host, stack):
    """Run the modules of the roles cuda and tf_source. Return the toolkit, and the gcc's path."""

    def fact(module, name):
        return module.plan(host, None).run(host)["ansible_facts"][name]

    toolkit = None
    if stack.cuda_from == "host":
        toolkit = fact(CudaToolkit(version=stack.cuda, builds=stack.tensorflow), "cuda_toolkit")
        toolkit = fact(CudaCompiler(stack=stack, toolkit=toolkit), "cuda_toolkit")
    return toolkit, fact(TfSourceGcc(stack=stack, options={}, toolkit=toolkit), "tf_source_gcc")


def build_on(host, stack, gpu):
    toolkit, path = provision(host, stack)
    path, glibc = path or "/usr/bin/gcc", host.system.glibc
    if path.startswith("/usr/bin/"):
        gcc = int(path.partition("-")[2] or host.system.gcc)
    else:
        gcc = int(host.conda_version("gxx_impl_linux-64="))
        glibc = host.conda_version("sysroot_linux-64=")
    found = Compiler(path=path, version=f"{gcc}.4.0")
    assert compiler.misfit(found, stack) is None

    release, versions = find_release(stack.tensorflow), {"cuda": stack.cuda, "cudnn": stack.cudnn}
    if release.downloads_cuda:
        versions = {tool: release.download_of(tool, wanted) for tool, wanted in versions.items()}
    planned = recipe(stack.tensorflow, cuda=bool(gpu), compiler=found)
    runs_on = planned.order.runs_on.model_copy(update={"capabilities": stack.gpus})
    samples = needs.xnnpack_samples(stack.tensorflow, "x86_64")
    planned = replace(
        planned,
        order=planned.order.model_copy(update={"runs_on": runs_on}),
        lacking_instructions=[name for name in samples if gcc < GCC_KNOWS[samples[name][0]]],
    )
    return Build(
        host=host,
        minor=parts(stack.tensorflow)[1],
        gpu=gpu,
        python=parts(stack.python),
        cuda=parts(versions["cuda"]),
        cudnn=parts(versions["cudnn"]),
        cuda_from=stack.cuda_from,
        toolkit=toolkit,
        gcc=gcc,
        glibc=parts(glibc),
        command=commands.bazel_build(planned),
        answers=configure.answers(planned),
    )


@pytest.mark.parametrize("card", GPUS)
@pytest.mark.parametrize("system", DISTRIBUTIONS, ids=lambda system: system.name)
@pytest.mark.parametrize("version", VERSIONS)
def test_no_known_obstacle_or_a_way_out(monkeypatch, version, system, card):
    gpu = GPUS[card]
    answer = resolution(version, system, gpu)
    is_hopeless = card == "Blackwell" and parts(version)[1] < FIRST_FOR_BLACKWELL
    assert bool(answer.conflicts) == is_hopeless, answer.conflicts
    if answer.conflicts:
        [offered] = re.findall(r"TensorFlow ([\d.]+) is the nearest", answer.conflicts[-1].fix)
        answer = resolution(offered, system, gpu)
        assert not answer.conflicts
    for is_root in (True, False):
        host = Workstation(system, is_root)
        host.stand_in_for_installs(monkeypatch)
        assert obstacles(build_on(host, answer.stack, gpu)) == [], f"root: {is_root}"
