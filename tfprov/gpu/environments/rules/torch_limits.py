"""Keeps a list that brings PyTorch without its role to the builds that have code for the GPUs."""

import re
from collections.abc import Sequence

from packaging.requirements import Requirement

from tfprov.errors import InputError
from tfprov.gpu.environments.rules.requirements import name_of
from tfprov.gpu.environments.rules.requirements_file import PackageList
from tfprov.gpu.releases.prebuilt_tables import Build, prebuilt_releases

VARIANT = re.compile(r"[+/](cpu|cu\d+|rocm[\d.]+)\b")
USE_THE_ROLE = "The role `pytorch` chooses a build that fits, and takes the same list."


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
            entries = [*listed.requirements, *listed.constraints]
            at = next(entry.position for entry in entries if name_of(entry.text) == "torch")
            source = f"for {variant}" if variant else "on PyPI"
            problem = f"no build of {demand} {source} has code for capability {', '.join(gpus)}"
            raise InputError(problem, at, USE_THE_ROLE)
    fitting = [build.release.version for build in builds if fits(build)]
    is_exact = any(each.url or "+" in str(each.specifier) for each in demands)
    if is_exact or not fitting:  # a GPU that the table does not know is no reason to refuse
        return []
    # pip may take PyPI's build whatever other index is named, if that is the newest.
    bounds = [] if fits(builds[0]) else [f">={fitting[0]}"]
    bounds += [] if fits(builds[-1]) and fits(on_pypi[-1]) else [f"<={fitting[-1]}"]
    return [f"torch{','.join(bounds)}"] if bounds else []
