"""Holds what is installed to the lock file, which a `git pull` may have moved."""

import os
from collections.abc import Iterable
from pathlib import Path

from tfprov.errors import InputError, Position
from tfprov.language.collections import Collections, collection_around, name_of
from tfprov.language.loader import Loader, shown
from tfprov.language.roles import yaml_file
from tfprov.role_install import lock


def refuse_if_stale(role: Path, projects: Iterable[Path], loader: Loader) -> None:
    """Check a role, and the collection that it is part of."""
    _check(role, "role", role.name, projects, loader)
    if home := collection_around(role):
        _check(home, "collection", name_of(home), projects, loader)


def refuse_stale_collections(
    collections: Collections, projects: Iterable[Path], loader: Loader
) -> None:
    """Check all that the project pins: which of them a plugin imports is not known beforehand."""
    for name, home in collections.installed().items():
        locks = (path for project in projects for path in _locks_in(project))
        pinned = (lock.read_lock(path, loader).collections for path in locks)
        if lock.read_receipt(home) and any(name in pins for pins in pinned):
            _check(home, "collection", name, projects, loader)


def _check(folder: Path, kind: str, name: str, projects: Iterable[Path], loader: Loader) -> None:
    """A project's own lock file decides; failing that, the one that the folder came by."""
    if not (receipt := lock.read_receipt(folder)):
        return

    def pin_in(path: Path) -> lock.Pin | None:
        locked = lock.read_lock(path, loader)
        return (locked.roles if kind == "role" else locked.collections).get(name)

    nearby = [path for project in projects for path in _locks_in(project)]
    origin = [Path(os.path.normpath(folder / receipt.lock))] if receipt.lock else []
    origin = list(filter(os.path.isfile, origin))
    for locks in (nearby, origin or _locks_in(folder.parent.parent)):
        pins = {path: pin for path in locks if (pin := pin_in(path))}
        if receipt.pin in pins.values():
            return
        for path in pins:
            message = f"{shown(path)} pins another version of this {kind} than the one installed"
            loader.report([InputError(message, Position(shown(folder)), f"Run {_remedy(path)}.")])
            return
    # A folder outside the project may serve other projects too.
    for path in origin or [path for path in nearby if folder.is_relative_to(path.parent)][:1]:
        hint = (
            f"Name it in your requirements and run {_remedy(path)}."
            f" To keep it as a {kind} of your own, remove {shown(lock.receipt_of(folder))}."
        )
        message = f"{shown(path)} no longer pins this {kind}"
        loader.report([InputError(message, Position(shown(folder)), hint)])


def _locks_in(project: Path) -> list[Path]:
    """Other tools have lock files too."""
    paths = sorted(path for at in ("", *lock.SUBFOLDERS) for path in (project / at).glob("*.lock"))
    return [
        path
        for path in paths
        if path.read_bytes().startswith(lock.HEADING.encode())
        or (path.stem == "requirements" and yaml_file(path.with_suffix("")))
    ]


def _remedy(lock_file: Path) -> str:
    stem = lock_file.with_suffix("")
    return f"`tfprov roles install -r {shown(yaml_file(stem) or stem.with_suffix('.yml'))}`"
