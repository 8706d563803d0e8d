"""Puts fetched roles and collections in their places, and leaves what is the user's alone."""

import fcntl
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from tfprov.errors import InputError, Position
from tfprov.language.loader import shown
from tfprov.role_install import lock
from tfprov.role_install.lock import Pin, Receipt


@dataclass(frozen=True)
class Installed:
    name: str
    receipt: Receipt
    fetched: Path | None = None
    """Its new files, unless those in place are right."""
    is_edited: bool = False


@dataclass(frozen=True)
class Destination:
    """A folder of roles, or an `ansible_collections`."""

    folder: Path
    place: Callable[[str], Path]
    """Where the role or collection of a name belongs."""

    @property
    def _work(self) -> Path:
        return self.folder / ".tfprov-install"

    @contextmanager
    def held(self) -> Iterator[None]:
        """Keep other installs out, and have scratch space on the same file system."""
        self.folder.mkdir(parents=True, exist_ok=True)
        descriptor = os.open(self.folder, os.O_RDONLY)
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        try:
            self._tidy()
            (self._work / "old").mkdir(parents=True)
            yield
        finally:
            self._tidy()
            os.close(descriptor)

    def scratch(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self._work)).absolute()

    def kept(self, name: str, pin: Pin | None) -> Installed | None:
        """Return what is in place, if that was installed by this pin."""
        receipt = lock.read_receipt(self.place(name))
        if not receipt or receipt.pin != pin:
            return None
        is_edited = receipt.digest != lock.digest_of(self.place(name))
        return Installed(name, receipt, is_edited=is_edited)

    def offer(self, name: str, pin: Pin, tree: Path) -> Installed:
        """Plan for fetched files to take a name's place, or raise if that would lose anything."""
        if kept := self.kept(name, pin):
            return kept
        place, digest = self.place(name), lock.digest_of(tree)
        receipt = lock.read_receipt(place)
        is_checkout = place.is_symlink() or (place / ".git").exists()
        replaceable = (digest, receipt and receipt.digest)
        if is_checkout or (place.exists() and lock.digest_of(place) not in replaceable):
            what = "has local edits" if receipt else "was not installed by tfprov"
            hint = "Move it away to install the new one."
            raise InputError(f"{what}, and is left as it is", Position(shown(place)), hint)
        return Installed(name, Receipt(pin, digest), tree)

    def put(self, installed: Installed, lock_file: Path) -> None:
        place = self.place(installed.name)
        if installed.fetched:
            if place.exists():
                place.rename(self._work / "old" / installed.name)
            place.parent.mkdir(exist_ok=True)
            installed.fetched.rename(place)
        # `apply` holds it to this lock file, wherever that lies.
        receipt = replace(installed.receipt, lock=os.path.relpath(lock_file, place))
        if receipt != lock.read_receipt(place):
            lock.write_receipt(place, receipt)

    def _tidy(self) -> None:
        """Put back whatever was moved aside for a replacement that never arrived."""
        for old in self._work.glob("old/*"):
            if not self.place(old.name).exists():
                old.rename(self.place(old.name))
        shutil.rmtree(self._work, ignore_errors=True)


def refuse_if_changed(
    pin: Pin | None, revision: str, source: str, position: Position | None
) -> None:
    if pin and pin.revision != revision:
        message = f"{source} is no longer what the lock file pins"
        raise InputError(message, position, "If that is intended, pass --update.")
