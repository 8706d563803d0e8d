"""What a build needs of its builder, and a wheel of a processor."""

from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from typing import Any

import yaml

from tfprov.gpu.releases.versions import within

GB = 1 << 30
BAZEL_MEMORY = 2 * GB
JOB_MEMORY = 2 * GB


@cache
def _data() -> Any:
    return yaml.safe_load(files(__package__).joinpath("needs.yml").read_text())


def _for_release(kind: str, version: str) -> list[dict[str, str]]:
    return [need for need in _data()[kind] if within(version, need.get("from"), need.get("to"))]


def programs(version: str) -> list[str]:
    return [need["name"] for need in _for_release("programs", version)]


def python_packages(version: str) -> list[str]:
    return [need["name"] for need in _for_release("python_packages", version)]


def xnnpack_samples(version: str, machine: str) -> dict[str, list[str]]:
    """Return a flag and an instruction for each instruction set that can be switched off."""
    sets = _for_release("xnnpack", version) if machine == "x86_64" else []
    return {need["name"]: [need["flag"], need["instruction"]] for need in sets}


def jobs_for(cpus: int, memory: int) -> int:
    """Return how many compilers fit. Only --jobs bounds memory; Bazel's own estimates are low."""
    return max(1, min(cpus, (memory - BAZEL_MEMORY) // JOB_MEMORY))


def features_of(macros: Iterable[str]) -> tuple[str, ...]:
    """Return what a processor must have to run the code of a compiler that defines these."""
    names = _data()["cpu_features"]
    return tuple(sorted(names[macro] for macro in macros if macro in names))


def default_cpu_flags(features: Iterable[str]) -> dict[str, str]:
    """Return those of the features that are worth compiling for, each with its flag."""
    present = set(features)
    return {name: flag for name, flag in _data()["default_cpu_flags"].items() if name in present}
