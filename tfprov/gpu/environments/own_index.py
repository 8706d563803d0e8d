"""Tells pip where the builds are that only PyTorch's own index has, such as 2.14.1+cu126."""

import re
from collections.abc import Iterable
from itertools import product

from tfprov.api.module import Context
from tfprov.builtin.downloads import transfer
from tfprov.errors import TaskFailed
from tfprov.gpu.environments.remote.install_job import PIP
from tfprov.gpu.releases.prebuilt_tables import prebuilt_releases
from tfprov.hosts.host import Host
from tfprov.urls import without_login

INDEX = "https://download.pytorch.org/whl"
PLATFORMS = ("manylinux_2_28", "linux")  # the second until 2.6


def address(context: Context, variant: str) -> str:
    """`pytorch_index` stands for the folder that holds the index of each variant."""
    given = str(context.variable("pytorch_index") or INDEX)
    if not transfer.is_url(given) or len(given.split()) > 1:
        raise TaskFailed("pytorch_index must be a URL, such as https://mirror.lab.example/whl")
    return f"{given.rstrip('/').removesuffix(f'/{variant}')}/{variant}"


def package_in(line: str) -> str:
    return re.split(r"[^\w.-]", line)[0].lower()


def builds_in(lines: Iterable[str]) -> dict[str, str]:
    """Return the pins that name a variant. No other index can answer these with another."""
    pins = (re.match(r"(torch\w*)==([\w.]+\+\w+)", line) for line in lines)
    return {pin[1]: pin[2] for pin in pins if pin}


def from_mirror(
    owner: Host, context: Context, builds: dict[str, str], python: str, folder: str
) -> set[str]:
    """Put what `tfprov_mirror` has of these builds into a folder, and return their names."""
    if not context.variable("tfprov_mirror"):
        return set()
    tag, machine = f"cp{python.replace('.', '')}", owner.run(["uname", "-m"]).stdout.strip()
    found = set()
    for (name, version), platform in product(builds.items(), PLATFORMS):
        wheel = f"{name}-{version}-{tag}-{tag}-{platform}_{machine}.whl"
        if name not in found and (copy := transfer.mirrored(context, wheel)):
            try:
                transfer.fetch(owner, context, str(copy), f"{folder}/{wheel}")
                found.add(name)
            except TaskFailed as error:
                if error.result.get("status_code") != 404:
                    raise
    return found


def is_in_reach(owner: Host, python: str, index: str) -> bool:
    """pip would retry a dead index for every package. Only pip knows its proxy, so it is asked."""
    once = ["download", "--retries=1", "--timeout=15", "--requirement=/dev/stdin"]
    done = owner.run([python, *PIP, *once], stdin=f"--index-url {index}\ntorch==0\n", cwd="/")
    return "Retrying" not in done.stderr


def ways_out(index: str, torch: str) -> str:
    """`torch` is the build that was to come from the index, if one was."""
    version, _, variant = torch.partition("+")
    pypi = {release.version: release.pypi for release in prebuilt_releases("torch")}.get(version)
    advice = (
        f"This host cannot reach {without_login(index)}. Set pytorch_index to a mirror of it, or"
        " put its wheels into tfprov_mirror or where pip's find-links points."
    )
    if variant == "cpu" and pypi:
        return f'{advice} Or set `pytorch_cuda: "{pypi}"`: the build on PyPI needs no GPU.'
    return f"{advice} Or pin a pytorch_version whose build on PyPI fits the host."
