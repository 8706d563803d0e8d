"""Deletes what was installed in a folder, and nothing else that is there."""

import fcntl
import os
import re
import stat
from collections import Counter
from contextlib import contextmanager, suppress
from typing import Any, Dict, Iterator, Optional, Set, Tuple

from tfprov.builtin.files.remote import in_use, mounts
from tfprov.gpu.prefixes.remote import inspect, install_job, listings, origins
from tfprov.hosts.agent.paths import locate
from tfprov.hosts.agent.reading import reads

LOCKS = (install_job.LOCK, ".tfprov/lock", listings.OWN_PYTHON + "/" + install_job.LOCK)
FIRST = re.compile(r"bin/(python[\d.]*|[aA]ctivate[.\w]*|nvcc|bazel)$|\.gitignore$")
"""Without these, nobody takes what is left for whole."""
LAST = re.compile(r"(.*/)?(conda-meta/|[^/]*-info/(RECORD|installed-files.txt)$|\.tfprov\.json$)")
"""The listings, from which the next run finishes the work."""
KEPT_IN_RESULT = 100


@reads
def survey(path: str, uid: Optional[int]) -> Dict[str, Any]:
    """Return the fields of `Installation`. `uid` is that of an owner who has no account."""
    with acting_as(uid):
        root = os.path.realpath(path)
        record, origin = inspect.checked_record(root), origins.origin_of(root)
        return {
            "folder": in_use.describe(path),
            "origin": origin,
            "holds": record.get("holds"),
            "is_environment": origins.is_environment(root),
            "has_python": origins.has_python(root),
            "is_locked": any(_is_locked(os.path.join(root, name)) for name in LOCKS),
            "exposed_by": inspect.planted_by(path),
            "outcome": Sweep(root).outcome() if origin in ("made", "half removed") else {},
        }


def remove(path: str, uid: Optional[int]) -> Dict[str, Any]:
    """Mark the folder first. The mark is empty, since the disk may well be full."""
    with acting_as(uid):
        root = os.path.realpath(path)
        mark = os.path.join(root, inspect.REMOVING)
        os.close(os.open(mark, os.O_WRONLY | os.O_CREAT | os.O_NOFOLLOW, 0o644))
        sweep = Sweep(root)
        sweep.run()
        if sweep.kept:
            with suppress(FileNotFoundError):  # a Python may be brought there again
                open(os.path.join(root, listings.OWN_PYTHON, inspect.REMOVED), "a").close()
            os.replace(mark, os.path.join(root, inspect.REMOVED))
        else:
            with suppress(FileNotFoundError):
                os.unlink(os.path.join(root, inspect.REMOVED))
            os.unlink(mark)
            remove_if_empty(path)
        return sweep.outcome()


def remove_if_empty(path: str) -> None:
    """A mount point stays, and so do a link and the folder that it leads to."""
    with suppress(OSError), locate(path, follow=False) as place:
        os.rmdir(place.name, dir_fd=place.folder)


@contextmanager
def acting_as(uid: Optional[int]) -> Iterator[None]:
    """Have root take on a user's id for a while: a share may give root no rights."""
    if uid is None or os.geteuid() != 0:
        yield
        return
    os.seteuid(uid)
    try:
        yield
    finally:
        os.seteuid(0)


class Sweep:
    """Sorts a folder into what goes and what is kept. It follows no link, and enters no mount."""

    def __init__(self, root: str) -> None:
        self.root, self.installed = root, listings.Installed(root)
        self.files = {}  # type: Dict[str, os.stat_result]
        self.folders = []  # type: list[str]
        self.kept = []  # type: list[str]
        self._mounted = {mount.point for mount in mounts.table()}
        self._holders = {up for name in self.installed.entries for up in _folders_above(name)}
        self._sort("")

    def _sort(self, folder: str) -> None:
        for name in sorted(os.listdir(self._path(folder))):
            name = os.path.join(folder, name)
            if name in (inspect.REMOVING, inspect.REMOVED):
                continue
            found = None if self._path(name) in self._mounted else os.lstat(self._path(name))
            if found and not stat.S_ISDIR(found.st_mode) and self.installed.has(name, found):
                self.files[name] = found
            elif found and stat.S_ISDIR(found.st_mode) and self._is_to_be_entered(name):
                self._sort(name)
                self.folders.append(name)
            else:
                self.kept.append(name)

    def _is_to_be_entered(self, folder: str) -> bool:
        """Somebody's own folder is kept whole, with any empty ones in it."""
        path = self._path(folder)
        if not os.access(path, os.R_OK | os.X_OK, effective_ids=True):
            return False
        if folder in self._holders or os.path.basename(folder) == "__pycache__":
            return True
        has_mount = any(mounts.is_under(point, path) for point in self._mounted)
        return not has_mount and not any(install_job.files_below(path))

    def run(self) -> None:
        for name in sorted(self.files, key=_rank):
            try:
                with suppress(FileNotFoundError), locate(self._path(name), follow=False) as place:
                    os.unlink(place.name, dir_fd=place.folder)
            except PermissionError:  # as after `sudo pip install`
                if FIRST.match(name):
                    raise
                del self.files[name]
                self.kept.append(name)
        for name in self.folders:
            remove_if_empty(self._path(name))

    def outcome(self) -> Dict[str, Any]:
        kept = [self._path(name) for name in self.kept[:KEPT_IN_RESULT]]
        return dict(room(list(self.files.values())), kept=kept)

    def _path(self, name: str) -> str:
        return os.path.join(self.root, name)


def room(files: "list[os.stat_result]") -> Dict[str, Any]:
    """A file's blocks come free with its last link."""
    links = Counter((found.st_dev, found.st_ino) for found in files)
    sizes = {"freed_bytes": 0, "linked_bytes": 0}
    for inode, found in {(found.st_dev, found.st_ino): found for found in files}.items():
        kind = "freed_bytes" if links[inode] >= found.st_nlink else "linked_bytes"
        sizes[kind] += found.st_blocks * 512
    return sizes


def _rank(name: str) -> Tuple[bool, bool, bool]:
    return not FIRST.match(name), name != "pyvenv.cfg", bool(LAST.match(name))


def _folders_above(name: str) -> Set[str]:
    return {name[:at] for at, letter in enumerate(name) if letter == "/"}


def _is_locked(path: str) -> bool:
    with suppress(FileNotFoundError, NotADirectoryError), open(path) as lock:
        try:
            fcntl.lockf(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            return True
    return False
