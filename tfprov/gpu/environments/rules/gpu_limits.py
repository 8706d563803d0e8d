"""Keeps a list that brings PyTorch or JAX without its role to what has code for the GPUs."""

import re
from collections.abc import Sequence

from packaging.requirements import Requirement

from tfprov.errors import InputError
from tfprov.gpu.environments.rules.requirements import name_of
from tfprov.gpu.environments.rules.requirements_file import PackageList
from tfprov.gpu.releases.choices import cudnn_bounds
from tfprov.gpu.releases.model import Request
from tfprov.gpu.releases.prebuilt_tables import TABLES, Build, prebuilt_releases

VARIANT = re.compile(r"[+/](cpu|cu\d+|rocm[\d.]+)\b")
CUDNN = "nvidia-cudnn-cu12"


def torch_limits(
    listed: PackageList, asked: Sequence[Requirement], gpus: Sequence[str], machine: str
) -> list[str]:
    """Return constraints on torch, or refuse a list that leaves no build for these GPUs.

    `asked` are the list's requirements and constraints that apply to the host.
    """
    demands = [each for each in asked if name_of(each.name) == "torch"]
    named = VARIANT.search(" ".join([*map(str, demands), *listed.options]))
    variant = named and named[1]
    known = [one for each in prebuilt_releases("torch") for one in each.builds(machine) if one.cuda]
    on_pypi = [build for build in known if not build.own_index]
    builds = [build for build in known if build.variant == variant] if variant else on_pypi

    def fits(build: Build) -> bool:
        return all(map(build.has_code_for, gpus))

    for demand in demands:
        allowed = [one for one in builds if one.whole(one.release.version) in demand.specifier]
        if allowed and not any(map(fits, allowed)) and not demand.url:
            source = f"for {variant}" if variant else "on PyPI"
            raise _refusal(listed, "torch", f"{demand} {source}", gpus)
    fitting = [build.release.version for build in builds if fits(build)]
    is_exact = any(each.url or "+" in str(each.specifier) for each in demands)
    if is_exact or not fitting:  # a GPU that the table does not know is no reason to refuse
        return []
    # pip may take PyPI's build whatever other index is named, if that is the newest.
    bounds = [] if fits(builds[0]) else [f">={fitting[0]}"]
    bounds += [] if fits(builds[-1]) and fits(on_pypi[-1]) else [f"<={fitting[-1]}"]
    return [f"torch{','.join(bounds)}"] if bounds else []


def jax_limits(
    listed: PackageList, asked: Sequence[Requirement], gpus: Sequence[str], machine: str
) -> list[str]:
    """Bound cuDNN, which JAX leaves open, or refuse a JAX that has no code for these GPUs."""
    known = [one for each in prebuilt_releases("jax") for one in each.builds(machine) if one.cuda]
    fitting = [build for build in known if all(map(build.has_code_for, gpus))]
    for demand in (each for each in asked if name_of(each.name) == "jax"):
        extras = {"cuda12" if extra == "cuda" else extra for extra in demand.extras}
        allowed = [
            build
            for build in known
            if f"cuda{build.cuda}" in extras and build.release.version in demand.specifier
        ]
        if allowed and fitting and not any(build in fitting for build in allowed):
            raise _refusal(listed, "jax", str(demand), gpus)
    if any(name_of(each.name) == CUDNN and each.specifier for each in asked):
        return []
    bounds = cudnn_bounds(Request(gpus=tuple(gpus), route="wheel"), "12", "9.0")
    return [bound for bound in bounds if "<" in bound]  # pip takes the newest anyway


def _refusal(listed: PackageList, package: str, demand: str, gpus: Sequence[str]) -> InputError:
    entries = [*listed.requirements, *listed.constraints]
    return InputError(
        f"no build of {demand} has code for capability {', '.join(gpus)}",
        next(entry.position for entry in entries if name_of(entry.text) == package),
        f"The role `{TABLES[package]}` chooses a build that fits, and takes the same list.",
    )
