"""Deletes what was installed in a folder, and nothing else that is there."""

import fcntl
import glob
import os
import re
import stat
from collections import Counter
from contextlib import contextmanager, suppress
from typing import Any, Dict, Iterator, Optional, Set, Tuple

from tfprov.builtin.files.remote import in_use, mounts
from tfprov.gpu.prefixes.remote import inspect, install_job, listings
from tfprov.hosts.agent import commands
from tfprov.hosts.agent.files import read_text
from tfprov.hosts.agent.paths import locate
from tfprov.hosts.agent.reading import reads

MADE_BY, OWN_PYTHON = ".tfprov/made_by.json", listings.OWN_PYTHON + "/" + install_job.RECORD
LOCKS = (install_job.LOCK, ".tfprov/lock", listings.OWN_PYTHON + "/" + install_job.LOCK)
FIRST = re.compile(r"bin/(python[\d.]*|[aA]ctivate[.\w]*|nvcc|bazel)$|\.gitignore$")
"""Without these, nobody takes what is left for whole."""
LAST = re.compile(r"(.*/)?(conda-meta/|[^/]*-info/(RECORD|installed-files.txt)$|\.tfprov\.json$)")
"""The listings, from which the next run finishes the work."""
NAMED_AT_MOST = 100


@reads
def survey(path: str, uid: Optional[int]) -> Dict[str, Any]:
    """Return the fields of `Installation`. `uid` is that of an owner who has no account."""
    with acting_as(uid):
        root = os.path.realpath(path)
        record, came = inspect.checked_record(root), origin(root)
        return {
            "folder": in_use.describe(path),
            "origin": came,
            "holds": record.get("holds"),
            "is_environment": _is_environment(root),
            "has_python": any(_has(root, each) for each in ("conda-meta", OWN_PYTHON)),
            "is_locked": any(_is_locked(os.path.join(root, name)) for name in LOCKS),
            "exposed_by": inspect.planted_by(path),
            "outcome": Sweep(root).outcome() if came in ("made", "half removed") else {},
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
        kept = [self._path(name) for name in self.kept[:NAMED_AT_MOST]]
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


def origin(root: str) -> str:
    if _has(root, inspect.REMOVING):
        return "half removed"
    if _is_made_by_tfprov(root):
        return "made"
    return "foreign" if inspect.has_software(root) else "absent"


def _is_made_by_tfprov(root: str) -> bool:
    if _has(root, "pyvenv.cfg"):
        return _is_own_venv(root)
    if _has(root, MADE_BY) or _has(root, OWN_PYTHON):
        return not _has(root, "conda-meta") or _has(root, install_job.RECORD)
    record = install_job.read_record(root)
    if record.get("state") == "claimed":
        return not install_job.has_content(root)
    # tfprov may have added to a conda environment that was there before its lock.
    packages = glob.glob(glob.escape(root) + "/conda-meta/*.json")
    lock = os.path.join(root, install_job.LOCK)
    began = os.path.getmtime(lock) if os.path.exists(lock) else 0
    return bool(record) and all(os.path.getmtime(each) >= began for each in packages)


def _is_own_venv(root: str) -> bool:
    """`rm -r *` spares the mark, so a venv with one may still have been made again by hand."""
    settings = os.path.join(root, "pyvenv.cfg")
    text = read_text(settings)
    if re.search(r"^(command = (?!.* --without-pip )|uv = |virtualenv = )", text, re.MULTILINE):
        return False
    if _has(root, MADE_BY) or _has(root, OWN_PYTHON):
        return True
    # Without the mark: in a venv of its own, tfprov makes its folder just before it runs `venv`.
    born = commands.run(["stat", "--format=%.9W", root + "/.tfprov"], env={"LC_ALL": "C"})["stdout"]
    with suppress(ValueError):
        return 0 < os.path.getmtime(settings) - float(born) < listings.VENV_SECONDS
    return False


def _is_environment(root: str) -> bool:
    holds = install_job.read_record(root).get("holds", "python=")
    marks = ("pyvenv.cfg", "conda-meta", MADE_BY, OWN_PYTHON)
    return holds.startswith("python=") and any(_has(root, name) for name in marks)


def _has(root: str, name: str) -> bool:
    return os.path.lexists(os.path.join(root, name))


def _is_locked(path: str) -> bool:
    with suppress(FileNotFoundError, NotADirectoryError), open(path) as lock:
        try:
            fcntl.lockf(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            return True
    return False
