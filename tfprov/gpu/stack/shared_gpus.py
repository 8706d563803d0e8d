"""The GPUs of all the hosts that share an environment."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from tfprov.api.module import Context
from tfprov.builtin.files.in_use import Folder, ask, inventory
from tfprov.builtin.files.shared_paths import shared_path
from tfprov.gpu.releases.gpus import with_capability
from tfprov.gpu.releases.versions import highest, lowest
from tfprov.hosts.host import HostView

Gpus = list[Any] | None
"""Capabilities, which may all be unknown, or None for the CPU alone."""
Wish = tuple[Folder, Gpus, str | None]
"""A host's folder, its GPUs, and its driver if that has a say in the choice of a build."""


@dataclass(frozen=True)
class Sharer:
    machine: str
    gpus: Gpus
    is_bystander: bool
    """Whether it only mounts the environment, and no play has been meant for it."""
    driver: str | None = None

    @property
    def record(self) -> dict[str, Any]:
        driver = {"driver": self.driver} if self.driver else {}
        return {"gpus": self.gpus, "is_bystander": self.is_bystander, **driver}


def sharers_of(
    context: Context, folder: Folder, wish_of: Callable[[str], Wish], ask_all: bool
) -> list[Sharer]:
    """Ask the play's hosts, or the whole inventory. For the others, the folder's record stands."""
    in_play = context.variable("ansible_play_hosts_all", [])
    answers = ask(context, Sharer, {*in_play, *(inventory(context) if ask_all else ())}, wish_of)
    found = [
        Sharer(
            theirs.machine,
            gpus,
            name not in in_play and _is_bystander(folder, theirs.machine),
            driver,
        )
        for name, (theirs, gpus, driver) in sorted(answers.given.items())
        if folder.is_same_as(theirs)
    ]
    heard = {theirs.machine for theirs, *_ in answers.given.values()}
    return found + [
        Sharer(machine, record["gpus"], _is_bystander(folder, machine), record.get("driver"))
        for machine, record in folder.records.items()
        if machine not in heard and "gpus" in record
    ]


def union(sharers: list[Sharer]) -> Gpus:
    wishes = [sharer.gpus for sharer in sharers if sharer.gpus is not None]
    return sorted({str(gpu) for wish in wishes for gpu in wish}) if wishes else None


def oldest_driver(sharers: list[Sharer]) -> str | None:
    """Return the driver that a build must run on, as if it were new enough for all the GPUs."""
    oldest = lowest(sharer.driver for sharer in sharers if sharer.gpus is not None)
    chips = filter(None, map(with_capability, union(sharers) or ()))
    return oldest and highest([oldest, *(str(chip.branch_first or 0) for chip in chips)])


def remember(host: HostView, context: Context, folder: Folder, sharers: list[Sharer]) -> None:
    """The next task that manages the environment writes these into its record."""
    records = {sharer.machine: sharer.record for sharer in sharers}
    shared_path(host, context, folder.place).records |= records


def _is_bystander(folder: Folder, machine: str) -> bool:
    if machine in folder.records:
        return bool(folder.records[machine].get("is_bystander"))
    return machine not in folder.proved_on
