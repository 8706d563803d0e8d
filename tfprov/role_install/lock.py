"""The lock file, which pins each role and collection, and the receipt of an installed one."""

import hashlib
import json
import os
import stat
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import yaml

from tfprov.digests import file_digest
from tfprov.drafts import store
from tfprov.errors import InputError, Position
from tfprov.language.collections import COLLECTION_NAME, TREE
from tfprov.language.loader import Loader, shown

FORMAT = 2
"""It adds `release` and `collections`. What has neither is written as format 1."""
SUBFOLDERS = ("roles", "collections")
"""Where a project may keep requirements, besides its top."""
RECEIPT = ".tfprov-role.json"
NOT_CONTENT = {RECEIPT, ".galaxy_install_info", ".git", "__pycache__"}
HEADING = "# Written by `tfprov roles install`. Commit it, so that everyone runs the same roles.\n"


@dataclass(frozen=True)
class Pin:
    source: str
    version: str
    revision: str
    """A git commit, or `sha256:` and the digest of the files."""
    release: str = ""
    """The version of a collection, or of a role from Galaxy, that `version` led to."""

    @property
    def commit(self) -> str | None:
        return None if self.revision.startswith("sha256:") else self.revision

    @property
    def stored(self) -> dict[str, str]:
        return {key: value for key, value in asdict(self).items() if value or key != "release"}


@dataclass(frozen=True)
class Lock:
    roles: Mapping[str, Pin] = field(default_factory=dict)
    collections: Mapping[str, Pin] = field(default_factory=dict)


def read_lock(path: Path, loader: Loader) -> Lock:
    if not path.exists():
        return Lock()
    document, position = loader.variables(path), Position(shown(path), 1)
    if isinstance(found := document.get("format"), int) and found > FORMAT:
        raise InputError(f"lock format {found} is newer than this tfprov", position, "Upgrade it.")
    try:
        locked = Lock(_pins(document["roles"]), _pins(document.get("collections", {})))
        if all(map(COLLECTION_NAME.fullmatch, locked.collections)):
            return locked
    except (KeyError, TypeError, AttributeError):
        pass
    hint = "Restore it from git, or remove it to pin everything anew."
    raise InputError("this lock file is damaged", position, hint)


def _pins(stored: Any) -> dict[str, Pin]:
    return {
        str(name): Pin(**{key: str(value) for key, value in pin.items()})
        for name, pin in stored.items()
    }


def write_lock(path: Path, locked: Lock) -> None:
    document: dict[str, Any] = {
        "format": _format([*locked.roles.values(), *locked.collections.values()])
    }
    for part, pins in vars(locked).items():
        if pins or part == "roles":
            document[part] = {name: pins[name].stored for name in sorted(pins)}
    store(path, HEADING + yaml.safe_dump(document, sort_keys=False))


def _format(pins: Iterable[Pin]) -> int:
    return FORMAT if any(pin.release for pin in pins) else 1


@dataclass(frozen=True)
class Receipt:
    pin: Pin
    digest: str
    """Of the files as they were installed."""
    lock: str = ""
    """The way from its folder to the lock file that it was installed by."""


def receipt_of(installed: Path) -> Path:
    """A collection's lies beside it, since ansible-galaxy takes any more files in it for edits."""
    is_collection = installed.parent.parent.name == TREE
    return (
        installed.parent / f".{installed.name}.tfprov.json"
        if is_collection
        else installed / RECEIPT
    )


def read_receipt(installed: Path) -> Receipt | None:
    try:
        stored = json.loads(receipt_of(installed).read_bytes())
        receipt = Receipt(Pin(**stored["pin"]), stored["digest"], str(stored.get("lock", "")))
    except (OSError, ValueError, KeyError, TypeError):
        return None
    return receipt if installed.exists() else None


def write_receipt(installed: Path, receipt: Receipt) -> None:
    document = {"format": _format([receipt.pin]), **asdict(receipt), "pin": receipt.pin.stored}
    store(receipt_of(installed), json.dumps(document, indent=2) + "\n")


def digest_of(folder: Path) -> str:
    """Sum up the names, contents, link targets and execute bits of the files."""
    described = []
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder)
        if NOT_CONTENT.intersection(name.parts):
            continue
        if path.is_symlink():
            described.append([str(name), os.readlink(path)])
        elif path.is_file():
            described.append(
                [str(name), file_digest(path), str(path.stat().st_mode & stat.S_IXUSR)]
            )
    return "sha256:" + hashlib.sha256(json.dumps(described).encode()).hexdigest()
