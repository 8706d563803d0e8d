"""Holds what a built wheel says of itself against what was asked of the build."""

import re

from tfprov.gpu.releases.versions import matches, parts
from tfprov.gpu.source.rules.manifest import WHEEL_NAME, WheelRequest

WHEEL = re.compile(r"[^-]+-(?P<version>[^-]+)(-\d[^-]*)?-(?P<python>[^-]+)-[^-]+-[^-]+\.whl")


def contradictions(order: WheelRequest, version: str, name: str, build_info: str) -> list[str]:
    """`build_info` is the text of the wheel's build_info.py, where older releases say less."""
    return [*_in_name(order, version, name), *_in_build_info(order, build_info)]


def _in_name(order: WheelRequest, version: str, name: str) -> list[str]:
    if not (re.fullmatch(WHEEL_NAME, name) and (wheel := WHEEL.fullmatch(name))):
        return ["its name is not that of a wheel"]
    found = []
    if not (parts(wheel["version"]) and matches(wheel["version"], version)):
        found.append(f"it is TensorFlow {wheel['version']}, not {version}")
    major, minor = parts(order.inputs.python)
    if not {f"cp{major}{minor}", f"py{major}"} & set(wheel["python"].split(".")):
        found.append(f"it is for {wheel['python']}, not Python {order.inputs.python}")
    return found


def _in_build_info(order: WheelRequest, text: str) -> list[str]:
    cuda, found = order.inputs.cuda, []
    if _value(text, "is_cuda_build") == str(not cuda):
        return ["it has no CUDA" if cuda else "it needs CUDA"]
    built_with = _value(text, "cuda_version(?:_number)?").strip("'")
    if cuda and built_with and not matches(built_with, cuda):
        found.append(f"it was built with CUDA {built_with}, not {cuda}")
    listed = re.findall(r"_(\d+)(\d)", _value(text, "cuda_compute_capabilities"))
    built_for, wanted = dict.fromkeys(map(".".join, listed)), order.runs_on.capabilities
    if built_for and not built_for.keys() >= set(wanted):
        found.append(f"it is for the capabilities {', '.join(built_for)}, not {', '.join(wanted)}")
    return found


def _value(text: str, name: str) -> str:
    """Releases write `name = V`, `'name': V` or `('name', V)`. The file is never run."""
    found = re.search(rf"\b{name}(?: =|':|',) (\[[^]]*\]|'[^']*'|\w+)", text)
    return found[1] if found else ""
