"""The CDI specifications that tell container engines which of the driver's files to mount."""

import glob
import os
import re
import tempfile
from typing import Any, Dict, List

from tfprov.hosts.agent import commands
from tfprov.hosts.agent.files import read_text
from tfprov.hosts.agent.reading import reads
from tfprov.hosts.agent.runtime import Failure

FOLDERS = ("/etc/cdi", "/var/run/cdi")
GENERATE_SECONDS = 120
DRIVER_LIBRARY = re.compile(r"/lib(?:cuda|nvidia-ml)\.so\.(\d{3}[\d.]+)$")


@reads
def specs() -> List[Dict[str, Any]]:
    paths = (path for folder in FOLDERS for path in sorted(glob.glob(folder + "/*")))
    found = (describe(path) for path in paths if path.endswith((".yaml", ".json")))
    # Kinds such as k8s.device-plugin.nvidia.com/gpu are kept up by the programs that write them.
    return [
        spec
        for spec in found
        if spec["kind"] == "nvidia.com/gpu"
        or (spec["driver_versions"] and ".nvidia.com/" not in spec["kind"])
    ]


def describe(path: str) -> Dict[str, Any]:
    text = re.sub(r"(?m)^\s*#.*", "", read_text(path))
    files = values("hostPath", text) + values("path", text)
    return {
        "path": path,
        "kind": "".join(values("kind", text)[:1]),
        "cdi_version": "".join(values("cdiVersion", text)[:1]),
        "devices": values("name", text),
        "driver_versions": sorted({it for name in files for it in DRIVER_LIBRARY.findall(name)}),
        # NVIDIA's device files appear on first use, and a new specification would leave them out.
        "missing": [it for it in files if not it.startswith("/dev/nvidia") and is_missing(it)],
    }


def values(key: str, text: str) -> List[str]:
    """Find a key's plain values in JSON or YAML, for which hosts have no parser."""
    return re.findall(r"""\b{}["']?\s*:\s*["']?([^\s"',}}]+)""".format(key), text)


def is_missing(path: str) -> bool:
    try:
        os.stat(path)
    except OSError as error:
        return isinstance(error, FileNotFoundError)
    return False


def generate(name: str, options: List[str], env: Dict[str, str]) -> bytes:
    """Return a new specification, in the format that a file of this name has."""
    with tempfile.TemporaryDirectory() as folder:
        output = os.path.join(folder, name)
        argv = ["nvidia-ctk", "cdi", "generate", "--output=" + output] + options
        done = commands.run(argv, env, timeout=GENERATE_SECONDS)
        if done["rc"] or not os.path.exists(output):
            said = done["stderr"].decode(errors="replace").strip().rpartition("\n")[2]
            raise Failure("`nvidia-ctk cdi generate` failed: " + (said or "it gave no reason"))
        with open(output, "rb") as file:
            return file.read()
