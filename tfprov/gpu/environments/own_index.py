"""Tells pip where the builds are that only PyTorch's own index has, such as 2.14.1+cu126."""

import re
from collections.abc import Iterable
from itertools import product
from urllib.parse import quote

from tfprov.api.module import Context
from tfprov.builtin.downloads import transfer
from tfprov.errors import TaskFailed
from tfprov.hosts.host import Host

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


def pip_options(index: str, folder: str, mirrored: set[str], due: set[str]) -> list[str]:
    """A lab whose mirror has all that is due may have no way to the index."""
    links = [f"--find-links file://{quote(folder)}"] if mirrored else []
    return links if mirrored and due <= mirrored else [*links, f"--extra-index-url {index}"]
