"""Chooses the versions that the user left open, and says why."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import takewhile
from typing import Literal, NamedTuple

from tfprov.gpu.releases.gpus import chips, with_capability
from tfprov.gpu.releases.limits import Findings, Limits, accepts, builds_with_gcc, serves
from tfprov.gpu.releases.model import Conflict, Request, Resolution, Stack
from tfprov.gpu.releases.tables import (
    CudaRelease,
    Release,
    cudnns,
    find_cudnn,
    find_toolkit,
    toolkits,
)
from tfprov.gpu.releases.versions import below, highest, lowest, major, parts, series, within

PINNED = "your choice"


class Choice(NamedTuple):
    version: str | None = None
    reason: str = ""


def with_sorted_gpus(request: Request) -> Request:
    gpus = tuple(sorted(set(request.gpus), key=parts)) if request.use_gpu else ()
    return request.model_copy(update={"gpus": gpus})


def choose(request: Request, release: Release | None) -> Resolution:
    request = with_sorted_gpus(request)
    built_as = _built_as(request, release)
    served = sorted({built_as.get(gpu, gpu) for gpu in request.gpus}, key=parts)
    building = request.model_copy(update={"gpus": tuple(served)})
    tensorflow = _tensorflow(request, release)
    cuda = _cuda(building, release)
    cudnn = _cudnn(building, release, cuda.version)
    has_toolkit = request.has_cuda or request.route != "source"
    toolkit = find_toolkit(cuda.version) if cuda.version and has_toolkit else None
    choices = {
        "tensorflow": tensorflow,
        "python": _python(request, release, tensorflow.version or ""),
        "bazel": _pinned(request.bazel) or _tested(release, "bazel"),
        "cuda": cuda,
        "cudnn": cudnn,
        **_gcc(request, release, toolkit),
        **_clang(building, release, toolkit),
        "driver_min": driver_for(request, toolkit),
    }
    is_tested = (cuda, cudnn) == (_tested(release, "cuda"), _tested(release, "cudnn"))
    cuda_from = _cuda_from(request, release, tensorflow.version or "", is_tested)
    pins = release.pins if release else ()
    gpu_package = release and request.use_gpu and request.route == "wheel" and release.gpu_package
    stack = Stack(
        **{name: choice.version for name, choice in choices.items()},
        needs_older_headers=_needs_older_headers(request, release, toolkit),
        gpus=building.gpus,
        built_as=built_as,
        source=request.route == "source",
        cuda_from=cuda_from,
        takes_later_cudnn=release is None or release.takes_later_cudnn,
        package=gpu_package or "tensorflow",
        constraints=pins
        + (_nvidia_pins(request, release, cudnn.version) if cuda_from == "pip" else ()),
    )
    return resolution_from(stack, choices, Limits(request, release, stack).findings())


def resolution_from(stack: Stack, choices: Mapping[str, Choice], found: Findings) -> Resolution:
    findings = list(found)
    return Resolution(
        stack=stack,
        reasons={name: choice.reason for name, choice in choices.items() if choice.version},
        conflicts=tuple(one for one in findings if isinstance(one, Conflict)),
        notes=tuple(one for one in findings if isinstance(one, str)),
    )


def _pinned(version: str | None) -> Choice | None:
    return Choice(version, PINNED) if version else None


def _tested(release: Release | None, tool: str) -> Choice:
    if release is None:
        return Choice()
    return Choice(getattr(release, tool), f"tested with TensorFlow {release.version}")


def _tensorflow(request: Request, release: Release | None) -> Choice:
    if release is None:
        return Choice()
    if request.tensorflow and len(parts(request.tensorflow)) > 2:
        return Choice(request.tensorflow, PINNED)
    if request.route == "wheel" and release.last_wheel:
        return Choice(release.last_wheel, f"the last patch of {release.version} with a wheel")
    reason = f"the last patch of {release.version}"
    return Choice(release.last, reason if request.tensorflow else "the newest release that fits")


def _python(request: Request, release: Release | None, patch: str) -> Choice:
    if release is None:
        own = next(iter(request.machine.pythons), None)
        return _pinned(request.python) or Choice(own, "already on the host")
    ends = release.wheels_end if request.route == "wheel" else {}
    usable = [python for python in release.python if within(patch, None, ends.get(python))]
    return python_for(request, usable or release.python[-1:], f"TensorFlow {release.version}")


def python_for(request: Request, usable: Sequence[str], name: str) -> Choice:
    if request.python:
        return Choice(request.python, PINNED)
    for python in request.machine.pythons:
        if python in usable:
            return Choice(python, "already on the host")
    return Choice(usable[-1], f"the newest that {name} supports")


def _nearest(tested: str, others: Iterable[str], works: Callable[[str], bool]) -> str | None:
    """Prefer the tested version, then the next later one, then the next earlier one."""
    later = [other for other in others if below(tested, other)]
    earlier = [other for other in others if below(other, tested)]
    return next(filter(works, [tested, *later, *reversed(earlier)]), None)


def _built_as(request: Request, release: Release | None) -> dict[str, str]:
    """Code for 8.6 runs on a GPU of 8.9, which no toolkit that an old release accepts knows."""
    if release is None or request.route != "source" or request.names_capabilities:
        return {}

    def is_known(gpu: str) -> bool:
        able = (kit.version for kit in toolkits().values() if serves(kit, gpu, request))
        return any(accepts(release, "cuda", version, request) for version in able)

    built_as = {}
    for gpu in request.gpus:
        if with_capability(gpu) and not is_known(gpu):
            older = (
                chip.capability for chip in chips() if within(chip.capability, major(gpu), gpu)
            )
            if newest := highest(one for one in older if is_known(one)):
                built_as[gpu] = newest
    return built_as


def _cuda(request: Request, release: Release | None) -> Choice:
    """Leave the tested toolkit only for the sake of a GPU, and never for another major."""
    if request.cuda or release is None:
        return Choice(request.cuda, PINNED)

    def works(version: str) -> bool:
        toolkit = find_toolkit(version)
        return accepts(release, "cuda", version, request) and (
            toolkit is None or all(serves(toolkit, gpu, request) for gpu in request.gpus)
        )

    same_major = [version for version in toolkits() if major(version) == major(release.cuda)]
    version = _nearest(release.cuda, same_major, works)
    if version in (None, release.cuda):
        return _tested(release, "cuda")
    return Choice(version, f"the nearest to the tested {release.cuda} that supports the GPU")


def _cudnn(request: Request, release: Release | None, cuda: str | None) -> Choice:
    if cuda is None or "." in (request.cudnn or ""):
        return Choice(request.cudnn, PINNED)

    def works(version: str) -> bool:
        run = find_cudnn(version)
        return run is None or (
            accepts(release, "cudnn", version, request)
            and within(cuda, run.cuda_min, run.cuda_max)
            and all(serves(run, gpu, request) for gpu in request.gpus)
        )

    offers = [run.offer for run in cudnns()]
    downloaded = None
    if release and release.downloads_cuda and request.route == "source":
        downloaded = request.cudnn and release.download_of("cudnn", request.cudnn)
        newest_download = series(release.downloads("cudnn")[-1])
        offers = [min(offer, newest_download, key=parts) for offer in offers]
    if request.cudnn:
        # A major alone stands for its newest release, and to Bazel for the tested one.
        meant = [run.offer for run in cudnns() if major(run.offer) == request.cudnn][-1:]
        able = [offer for offer in offers if major(offer) == request.cudnn and works(offer)]
        if able and not all(works(version) for version in (*meant, downloaded) if version):
            return Choice(able[-1], f"the newest cuDNN {request.cudnn} that fits")
        return Choice(request.cudnn, PINNED)
    if release is None:
        newest = next(filter(works, reversed(offers)), None)
        return Choice(newest, f"the newest for CUDA {cuda} and the GPU")
    version = _nearest(release.cudnn, offers, works)
    if version in (None, release.cudnn):
        return _tested(release, "cudnn")
    return Choice(version, f"the nearest to the tested {release.cudnn} for CUDA {cuda} and the GPU")


def _needs_older_headers(
    request: Request, release: Release | None, toolkit: CudaRelease | None
) -> bool:
    """The Clang that Bazel downloads comes with the headers of glibc 2.27."""
    glibc, with_hosts = request.machine.glibc, request.clang or builds_with_gcc(release, request)
    if not (glibc and toolkit and with_hosts and request.use_gpu and request.route == "source"):
        return False
    return not within(glibc, None, toolkit.glibc_max)


def _gcc(
    request: Request, release: Release | None, toolkit: CudaRelease | None
) -> dict[str, Choice]:
    low, high, best = Choice(), Choice(), None
    if release and request.route == "source":
        if not builds_with_gcc(release, request):
            return {}
        low = Choice(release.gcc_min, f"the oldest that builds TensorFlow {release.version}")
        high = Choice(release.gcc_max, f"the newest that builds TensorFlow {release.version}")
        best = release.gcc_best
    if toolkit and within(toolkit.gcc_max, None, high.version):
        high = Choice(toolkit.gcc_max, _nvcc_accepts(toolkit))
    own, best = (
        request.machine.gcc,
        lowest([high.version, best, toolkit.gcc_best if toolkit else None]),
    )
    if request.gcc:
        gcc = Choice(request.gcc, PINNED)
    elif _needs_older_headers(request, release, toolkit):
        gcc = Choice(
            best, f"conda-forge's, as CUDA's headers clash with glibc {request.machine.glibc}"
        )
    elif own and within(own, low.version, best):
        gcc = Choice(own, "already on the host")
    else:
        gcc = Choice(best or low.version, f"the {'newest' if best else 'oldest'} that fits")
    return {"gcc": gcc, "gcc_min": low, "gcc_max": high}


def _clang(
    request: Request, release: Release | None, toolkit: CudaRelease | None
) -> dict[str, Choice]:
    """In a build, Clang compiles the device code itself, so nvcc has no say."""
    low, high = Choice(), Choice()
    if release and request.route == "source":
        low = Choice(release.clang_min, f"the oldest that builds TensorFlow {release.version}")
        high = Choice(release.clang_max, f"the newest that builds TensorFlow {release.version}")
        for chip in filter(None, map(with_capability, request.gpus)):
            if chip.clang_first and within(chip.clang_first, low.version, None):
                low = Choice(chip.clang_first, f"the first for capability {chip.capability}")
    elif toolkit:
        high = Choice(toolkit.clang_max, _nvcc_accepts(toolkit))
    return {"clang": Choice(request.clang, PINNED), "clang_min": low, "clang_max": high}


def _nvcc_accepts(toolkit: CudaRelease) -> str:
    return f"the newest that the nvcc of CUDA {toolkit.version} accepts"


def driver_for(request: Request, toolkit: CudaRelease | None) -> Choice:
    if toolkit is None:
        return Choice()
    choice = Choice(toolkit.driver_min, f"the driver of CUDA {toolkit.version}")
    if request.route == "wheel" and toolkit.driver_floor:
        runs = f"the oldest that runs programs built with CUDA {major(toolkit.version)}"
        choice = Choice(toolkit.driver_floor, runs)
    for chip in filter(None, map(with_capability, request.gpus)):
        if below(choice.version or "", first := str(chip.branch_first or 0)):
            choice = Choice(first, f"the first for capability {chip.capability}")
    return choice


def _cuda_from(
    request: Request, release: Release | None, patch: str, is_tested: bool
) -> Literal["none", "pip", "host"]:
    if not request.use_gpu:
        return "none"
    if release is None or request.cuda or request.cudnn:
        return "host"
    if request.route == "source":
        extra_serves = is_tested or not release.pip_cuda_is_exact
        return "pip" if release.downloads_cuda and extra_serves else "host"
    return "pip" if release.pip_cuda_since and not below(patch, release.pip_cuda_since) else "host"


def _nvidia_pins(request: Request, release: Release | None, cudnn: str | None) -> tuple[str, ...]:
    if release is None:
        return ()
    # A build loads no earlier cuDNN than it was compiled with.
    built_with = cudnn if request.route == "source" else None
    return cudnn_bounds(request, release.cuda, release.cudnn, built_with)


def cudnn_bounds(
    request: Request, cuda: str, oldest: str, built_with: str | None = None
) -> tuple[str, ...]:
    """Keep pip's cuDNN, which would otherwise be the newest, to what the GPUs support."""
    runs = [run for run in cudnns() if not below(run.offer, oldest)]
    works = [all(serves(run, gpu, request) for gpu in request.gpus) for run in runs]
    if not any(works):
        return ()
    first = works.index(True)
    end = first + len(list(takewhile(bool, works[first:])))
    bounds = [f">={built_with or runs[first].version}"] if first else []
    bounds += [f"<{runs[end].version}"] if end < len(runs) else []
    return (f"nvidia-cudnn-cu{major(cuda)}{','.join(bounds)}",) if bounds else ()
