"""NVIDIA's packages for two CUDAs have other names and the same files, so pip lets them clash."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from packaging.utils import canonicalize_name

from tfprov.errors import TaskFailed
from tfprov.gpu.environments.frameworks import BY_PACKAGE, framework_of
from tfprov.gpu.environments.rules.requirements import Package
from tfprov.gpu.releases.model import Stack
from tfprov.gpu.releases.versions import major

OF_CUDA = re.compile(r"nvidia-|cuda-|jax-cuda")
NAMES_ITS_CUDA = re.compile(r"(?:nvidia-.*-cu|jax-cuda)(\d\d)(?:-|$)")


@dataclass(frozen=True)
class Clearance:
    remove: tuple[str, ...] = ()
    reinstall: tuple[str, ...] = ()
    """Those that people or other packages need. They share files with the rest, so go first too."""


def clearance_for(stack: Stack, installed: Mapping[str, Package]) -> Clearance:
    """Say what must go before a stack's framework is installed where another CUDA is."""
    framework = framework_of(stack)
    wanted = major(stack.cuda) if stack.cuda else None
    cudas = {name: found[1] for name in installed if (found := NAMES_ITS_CUDA.match(name))}
    own = [*framework.packages, *framework.companions]
    others = [name for name in installed if name not in own and not OF_CUDA.match(name)]
    theirs = {name: _brought_by([name], installed) for name in others}
    kept = {name for names in theirs.values() for name in names}
    brought = _brought_by([name for name in own if name in installed], installed)
    if wanted is None:
        return Clearance(tuple(sorted(brought - kept)))
    foreign = {name for name, cuda in cudas.items() if cuda != wanted}
    for name in BY_PACKAGE.keys() & theirs.keys():
        if clashing := sorted(each for each in theirs[name] & foreign if "cudnn" in each):
            raise TaskFailed(
                f"{framework.title} needs CUDA {wanted} here, which would overwrite {clashing[0]}"
                f" of {BY_PACKAGE[name].title}. Give each framework its own venv_path."
            )
    if foreign <= kept - brought:
        return Clearance()
    remove = brought | cudas.keys()
    again = (f"{name}=={installed[name].version}" for name in remove - brought - (foreign - kept))
    return Clearance(tuple(sorted(remove)), (*sorted(again), *sorted(kept & brought)))


def _brought_by(names: list[str], installed: Mapping[str, Package]) -> set[str]:
    """Only frameworks and CUDA's own packages are taken to have been installed with extras."""
    found: set[str] = set()
    queue = list(names)
    for name in queue:  # grows
        with_extras = name in BY_PACKAGE or OF_CUDA.match(name)
        for text in installed[name].requires:
            needed = canonicalize_name(re.split(r"[^\w.-]", text)[0])
            is_new = needed in installed and needed not in found and OF_CUDA.match(needed)
            if is_new and (with_extras or "extra" not in text.partition(";")[2]):
                found.add(needed)
                queue.append(needed)
    return found
