"""Reads the package index that pip is configured with, and single files from its wheels."""

import re
from dataclasses import dataclass
from email import message_from_string
from functools import cache
from html import unescape
from urllib.parse import urljoin

import requests
from packaging.requirements import Requirement
from packaging.utils import parse_wheel_filename
from pip._internal.commands import create_command
from remotezip import RemoteZip

OLD_TAGS = {"manylinux1": "2.5", "manylinux2010": "2.12", "manylinux2014": "2.17"}


@dataclass(frozen=True)
class Wheel:
    url: str
    version: str
    tags: frozenset

    def runs_on(self, python):
        name = f"cp{python.replace('.', '')}"
        return any(tag.abi in (name, "abi3", "none") for tag in self.tags)

    @property
    def pythons(self):
        return {f"3.{tag.abi[3:]}" for tag in self.tags if tag.abi[3:].isdigit()}

    @property
    def glibc(self):
        [platform, *_] = sorted(tag.platform for tag in self.tags)
        name, *numbers = platform.split("_")
        return OLD_TAGS.get(name) or ".".join(numbers[:2])

    def read(self, *endings):
        """Range requests spare the download."""
        with RemoteZip(self.url, timeout=120) as archive:
            names = sorted(archive.namelist(), key=len)
            found = (next(name for name in names if name.endswith(end)) for end in endings)
            return [archive.read(name).decode() for name in found]


def requirements_in(metadata):
    lines = message_from_string(metadata).get_all("Requires-Dist", [])
    return [Requirement(line) for line in lines]


@cache
def _listed(package):
    options, _ = create_command("download").parse_args([])
    page = requests.get(f"{options.index_url.rstrip('/')}/{package}/", timeout=120)
    page.raise_for_status()
    found = []
    for attributes, name in re.findall(r"<a ([^>]*)>\s*([^<\s]+\.whl)\s*<", page.text):
        if "data-yanked" not in attributes:
            url = urljoin(page.url, unescape(re.search(r'href="([^"#]+)', attributes)[1]))
            _, version, _, tags = parse_wheel_filename(name)
            found.append(Wheel(url, str(version), tags))
    return found


def wheels(package, version=None, architecture="x86_64"):
    """Return those for Linux that have not been withdrawn."""
    platform = re.compile(f"any|manylinux.*{architecture}")
    return [
        wheel
        for wheel in _listed(package)
        if version in (None, wheel.version)
        and any(platform.fullmatch(tag.platform) for tag in wheel.tags)
    ]
