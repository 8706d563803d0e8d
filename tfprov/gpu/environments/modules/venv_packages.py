from pathlib import Path
from typing import Annotated

from packaging.requirements import Requirement
from pydantic import Field

from tfprov.api.module import Context, Plan, Text, TextList
from tfprov.errors import InputError, Position
from tfprov.gpu.environments.environment import InVenv, Requirements, Venv
from tfprov.gpu.environments.lock_file import LockFile
from tfprov.gpu.environments.locking import Locking
from tfprov.gpu.environments.rules.requirements import applying, name_of, platform_of
from tfprov.gpu.environments.rules.requirements_file import Entry, PackageList, read_list
from tfprov.gpu.environments.wanted import FrameworkPins, Wanted
from tfprov.hosts.host import HostView


class VenvPackages(InVenv):
    """Install packages in a virtual environment, within the pins of its framework.

    A failed install changes nothing, and an environment that is in use is left as it is.
    """

    packages: Requirements = Field(default=[])
    """Requirements as pip reads them, such as `scipy==1.11.4`."""
    requirements: Text | None = None
    """A requirements file on the controller."""
    lock: Text | None = None
    """A file on the controller that records exact versions, from the playbook's folder."""
    update: Annotated[bool | TextList, Field(union_mode="left_to_right")] = False
    """Move the lock to the newest versions that fit: of all packages, or of those named."""
    framework_follows: bool = False
    """Whether a framework comes next, and then this module again, which writes the lock."""

    def plan(self, host: HostView, context: Context) -> Plan:
        if not (self.packages or self.requirements or self.lock):
            return Plan()
        listed = self._list(context)
        file = LockFile.named(self.lock, context) if self.lock else None
        if file:
            file.read()  # --check reports a damaged one even before there is an environment
        venv = Venv.made(host, self.path, self.user)
        texts = (entry.text for entry in listed.requirements)
        asked = applying(texts, platform_of(venv.python_version, venv.markers))
        venv.claim(host, context, {name_of(str(each)): _version_in(each) for each in asked})

        def wanted(venv: Venv) -> Wanted:
            names = {name_of(str(each)) for each in asked}
            return Wanted(listed, FrameworkPins.of(self.stack, venv, names))

        if not file:
            return venv.guarded(
                host, context, lambda host, now: wanted(now).plan(host, context, now)
            )
        locking = Locking(context, venv, wanted(venv), file, self.update)
        file.claim(locking.kind, locking.digest, f"{venv.path} on {host.name}")
        return locking.before_framework(host) if self.framework_follows else locking.plan(host)

    def _list(self, context: Context) -> PackageList:
        def read(path: Path) -> bytes:
            return context.decrypt(path) or path.read_bytes()

        listed = (
            read_list(context.find_file(self.requirements), read)
            if self.requirements
            else PackageList()
        )
        listed.requirements += map(Entry, self.packages)
        for entry in listed.requirements if listed.checks_hashes else ():
            if not entry.hashes and "#sha256=" not in entry.text:
                problem = (
                    f"{name_of(entry.text)} has no --hash, and pip checks all packages or none"
                )
                raise InputError(problem, entry.position or Position("venv_packages"))
        return listed


def _version_in(requirement: Requirement) -> str:
    return str(requirement.specifier) or "in any version"
