"""The Pythons, compiler, C library and processor that a stack has to fit."""

import glob
import os
import re
import shutil
import sys
from contextlib import suppress
from typing import Any, Dict, List, Optional

from tfprov.gpu.hardware.remote import gpus
from tfprov.gpu.prefixes.remote import inspect as prefixes
from tfprov.hosts.agent import commands
from tfprov.hosts.agent.files import read_text
from tfprov.hosts.agent.paths import expand
from tfprov.hosts.agent.reading import reads
from tfprov.hosts.agent.runtime import Failure

# Debian splits its Python into packages, and pip needs these parts.
CAN_MAKE_VENV = (
    "import ssl, sys, venv; sys.version_info < (3, 10) and __import__('distutils.cmd');"
    "print('%d.%d' % sys.version_info[:2])"
)


@reads
def inspect_toolchain() -> Dict[str, Any]:
    """Return the fields of `HostToolchain`, and the GPUs' survey."""
    flags = re.search(r"^flags\s*:(.*)", read_text("/proc/cpuinfo"), re.M)
    machine = {
        "pythons": list(filter(None, map(python_version, pythons()))),
        "gcc": gcc_version(),
        "glibc": os.confstr("CS_GNU_LIBC_VERSION").split()[-1],  # type: ignore[union-attr]
        "architecture": os.uname().machine,
        "has_avx": flags is None or "avx" in flags.group(1).split(),
    }
    return {"machine": machine, "gpus": gpus.list_gpus()}


def pythons() -> List[str]:
    """The default Python comes first, and then the newest."""
    named = [
        path
        for folder in os.get_exec_path()
        for path in glob.glob(os.path.join(glob.escape(folder), "python3.*"))
        if os.path.isabs(path) and re.search(r"/python3\.\d+$", path)
    ]
    named.sort(key=lambda path: -int(path.rpartition(".")[2]))
    found = filter(None, [shutil.which("python3"), sys.executable] + named)
    return [path for path in found if _is_binary(path) and not prefixes.planted_by(path)]


def _is_binary(path: str) -> bool:
    """pyenv and its like put a script on PATH for each version, which runs only if selected."""
    with suppress(OSError), open(path, "rb") as file:
        return file.read(4) == b"\x7fELF"
    return False


def python_version(path: str) -> Optional[str]:
    """Read the version off the file's name, which is far quicker than running it."""
    match = re.search(r"/python(\d\.\d+)[^/]*$", os.path.realpath(path))
    return match.group(1) if match else None


def find_python(version: str) -> Optional[str]:
    """Return a Python of this version that can make a venv."""
    for path in pythons():
        if python_version(path) == version and venv_maker_version(path) == version:
            return os.path.realpath(path)
    return None


@reads
def venv_maker_version(python: str) -> Optional[str]:
    path = shutil.which(expand(python))
    stranger = path and prefixes.planted_by(os.path.abspath(path))
    if stranger:
        raise Failure("root does not run {}, since {} could replace it".format(path, stranger))
    return _output([path, "-I", "-c", CAN_MAKE_VENV]) if path else None


def gcc_version() -> Optional[str]:
    # Before gcc 7 only the second option is known, and from 7 on only the first gives all parts.
    version = _output(["gcc", "-dumpfullversion", "-dumpversion"])
    return version if version and re.match(r"[\d.]+$", version) else None


def _output(argv: List[str]) -> Optional[str]:
    done = commands.run(argv, cwd="/", timeout=60)
    return done["stdout"].decode("ascii", "replace").strip() if done["rc"] == 0 else None
