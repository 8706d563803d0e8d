from dataclasses import replace
from pathlib import Path

from packaging.requirements import Requirement
from pydantic import Field

from tfprov.api.module import Context, Plan, Text
from tfprov.errors import InputError, Position
from tfprov.gpu.environments.environment import InVenv, Requirements, Venv
from tfprov.gpu.environments.lock_file import LockFile, Update
from tfprov.gpu.environments.locking import Locking
from tfprov.gpu.environments.rules.gpu_limits import CUDNN, jax_limits, torch_limits
from tfprov.gpu.environments.rules.requirements import applying, name_of
from tfprov.gpu.environments.rules.requirements_file import Entry, PackageList, read_list
from tfprov.gpu.environments.wanted import FrameworkPins, Wanted
from tfprov.gpu.hardware.remote.gpus import list_gpus
from tfprov.gpu.releases.gpus import GpuSurvey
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
    update: Update = False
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
        asked = _applying(listed.requirements, venv)
        needs = {name_of(each.name): _version_in(each) for each in asked}
        venv.claim(host, context, needs)

        def wanted(venv: Venv) -> Wanted:
            plain = Wanted(listed, FrameworkPins.of(self.stack, venv, set(needs)))
            return replace(plain, limits=self._limits_of_gpus(host, venv, plain))

        if not file:
            return venv.guarded(
                host, context, lambda host, now: wanted(now).plan(host, context, now)
            )
        locking = Locking(context, venv, wanted(venv), file, self.update)
        file.claim(locking.kind, locking.digest, f"{venv.path} on {host.name}")
        return Plan() if self.framework_follows else locking.plan(host)

    def _limits_of_gpus(self, host: HostView, venv: Venv, wanted: Wanted) -> list[str]:
        """Constrain what the list may bring of the frameworks that no role looks after."""
        torch, listed = venv.versions.get("torch", ""), wanted.listed
        if not (self.lock or torch or CUDNN in venv.versions or wanted.missing(host, venv)):
            return []
        cards = GpuSurvey(**host.call(list_gpus)).own_gpus
        if not (gpus := sorted({card.chip.capability for card in cards if card.chip})):
            return []
        asked = _applying([*listed.requirements, *listed.constraints], venv)
        machine, limits = venv.platform["platform_machine"], []
        # Without a lock, a variant that the user has installed by hand is theirs to keep.
        if not self.stack.torch and (self.lock or "+" not in torch):
            limits += torch_limits(listed, asked, gpus, machine)
        if not self.stack.framework:
            limits += jax_limits(listed, asked, gpus, machine)
        return limits

    def _list(self, context: Context) -> PackageList:
        def read(path: Path) -> bytes:
            return context.decrypt(path) or path.read_bytes()

        listed = PackageList()
        if self.requirements:
            listed = read_list(context.find_file(self.requirements), read)
        listed.requirements += (
            Entry(text, position=Position("venv_packages")) for text in self.packages
        )
        for entry in listed.requirements if listed.checks_hashes else ():
            if not entry.hashes and "#sha256=" not in entry.text:
                hint = "pip checks the hashes of all packages or of none."
                raise InputError(f"{name_of(entry.text)} has no --hash", entry.position, hint)
        return listed


def _applying(entries: list[Entry], venv: Venv) -> list[Requirement]:
    return applying((entry.text for entry in entries), venv.platform)


def _version_in(requirement: Requirement) -> str:
    return str(requirement.specifier) or "in any version"
