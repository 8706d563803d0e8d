"""Changes an environment's packages wholly or not at all. It runs alone, as a detached job."""

import csv
import fcntl
import glob
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from typing import Any, Callable, Dict, Iterable, Iterator, List, Optional, Set, Tuple

PIP = ["-E", "-s", "-m", "pip", "--disable-pip-version-check", "--no-input"]
FORMAT = 2
BESIDE_PACKAGES = ("bin", "etc", "include", "man", "share")
"""Where wheels usually put their scripts, data files and headers."""
HEARTBEAT_S = 0.1

Stamp = Tuple[int, int]
"""A file's size, and when it was written."""


def main(path: str, site: str, work: Dict[str, Any], is_public: bool) -> None:
    """Do the work of a `Install`; put everything back if any of it fails."""
    if is_public:
        os.umask(os.umask(0) & 0o022)
    ours = os.path.join(path, ".tfprov")
    os.makedirs(ours, exist_ok=True)
    saved = Snapshot(ours, path, site)
    with open(os.path.join(ours, "lock"), "w") as lock:
        fcntl.lockf(lock, fcntl.LOCK_EX)  # another run may be at it from another host
        saved.restore()
        saved.take()
        try:
            # /tmp is often memory, and pip unpacks gigabytes.
            with tempfile.TemporaryDirectory(dir=os.environ.get("TMPDIR", "/var/tmp")) as scratch:
                install(os.path.join(path, "bin", "python"), scratch, saved.note_pip, **work)
        except subprocess.CalledProcessError as error:
            saved.restore()
            sys.exit(error.returncode if error.returncode > 0 else 128 - error.returncode)
        saved.discard()


def install(
    python: str,
    scratch: str,
    note_pip: Callable[[], None],
    remove: List[str],
    requirements: List[str],
    constraints: List[str],
    finish: List[str],
    options: List[str],
    upgrade: bool,
) -> None:
    def run(arguments: List[str]) -> None:
        variables = dict(os.environ, TMPDIR=scratch, PIP_USER="0", PYTHONUNBUFFERED="1")
        process = subprocess.Popen(
            [python] + arguments, cwd=scratch, env=variables, stdin=subprocess.DEVNULL
        )
        while "pip" in arguments and process.returncode is None:
            with suppress(subprocess.TimeoutExpired):
                process.wait(HEARTBEAT_S)
            note_pip()
        if process.wait():
            raise subprocess.CalledProcessError(process.returncode, python)

    # In files, because a requirement's URL may hold a password.
    for name, lines in (("requirements", options + requirements), ("constraints", constraints)):
        with open(os.path.join(scratch, name), "w", encoding="utf-8") as file:
            file.write("\n".join(lines))
    if remove:
        run(PIP + ["uninstall", "--yes"] + remove)
    if requirements:
        newest = ["--upgrade", "--upgrade-strategy=eager"] if upgrade else []
        run(
            PIP + ["install", "--prefer-binary", "-r", "requirements", "-c", "constraints"] + newest
        )
    if finish:
        run(finish)


class Package:
    """An installed distribution. pip writes its list of files last, so it was installed whole."""

    def __init__(self, listing: str, site: str) -> None:
        """`listing` may be a snapshot's copy; the files are named as they would be in `site`."""
        self.info = os.path.dirname(listing)
        self.name = _canonical(os.path.basename(self.info).split("-")[0])
        self.stamp = _stamp(listing) or (0, 0)
        own = os.path.join(site, os.path.basename(self.info))
        self.listing = os.path.join(own, os.path.basename(listing))
        start = site if listing.endswith("RECORD") else own
        rows = filter(None, csv.reader(_text(listing).splitlines()))
        self.files = {os.path.normpath(os.path.join(start, row[0])) for row in rows}
        self.files.add(self.listing)
        self.code = {name for name in self.files if not name.startswith(own + "/")}

    def requires(self) -> Set[str]:
        metadata = _text(os.path.join(self.info, "METADATA"))
        return set(
            map(_canonical, re.findall(r"^Requires-Dist: *([\w.-]+)[^;\n]*$", metadata, re.M))
        )

    def replaces(self, other: "Package") -> bool:
        """tensorflow-cpu has the files of tensorflow; NVIDIA's packages share just one."""
        return self.name == other.name or len(self.code & other.code) > len(other.code) / 2


def packages_in(folder: str, site: str) -> List[Package]:
    patterns = ("/[!~]*.dist-info/RECORD", "/[!~]*.egg-info/installed-files.txt")
    listings = [name for pattern in patterns for name in glob.glob(glob.escape(folder) + pattern)]
    return [Package(name, site) for name in listings if os.path.getsize(name)]


class Snapshot:
    """Files as they were, kept as hard links: pip replaces files, and never writes into one."""

    def __init__(self, parent: str, root: str, site: str) -> None:
        self.root, self.site = os.path.normpath(root), os.path.normpath(site)
        self.kept = os.path.join(parent, "before")
        self.trash = os.path.join(parent, "trash")
        self.aside = os.path.join(parent, "set-aside")
        self.kept_site = os.path.join(self.kept, "site-packages")
        self.record = os.path.join(self.kept, ".tfprov.json")

    def take(self) -> None:
        draft = self._new_in_trash()
        for path in self.present(packages_in(self.site, self.site)):
            _link(path, draft + self.copy_of(path)[len(self.kept) :])
        os.rename(draft, self.kept)
        # Times are the file system's own, since an NFS server has another clock.
        with open(self.record, "w") as file:
            json.dump({"format": FORMAT, "began": os.fstat(file.fileno()).st_mtime_ns}, file)
            file.flush()
            os.fsync(file.fileno())

    def note_pip(self) -> None:
        """Record that pip is at work: what is written after the last such note is not its doing."""
        os.utime(self.record)

    def time_of_pip(self) -> Optional[range]:
        """Return the nanoseconds in which pip may have written, if they are known."""
        with suppress(FileNotFoundError, ValueError):
            began = json.loads(_text(self.record))["began"]
            return range(began, os.stat(self.record).st_mtime_ns + int(2e9 * HEARTBEAT_S))
        return None

    def copy_of(self, path: str) -> str:
        return _moved(path, self.site, self.kept_site) or self.kept + path[len(self.root) :]

    def saved(self) -> Set[str]:
        return {
            _moved(copy, self.kept_site, self.site) or self.root + copy[len(self.kept) :]
            for copy in _files_below(self.kept)
            if copy != self.record
        }

    def present(self, packages: Iterable[Package]) -> Set[str]:
        """List the files that an install could have touched."""
        folders = [self.site] + [os.path.join(self.root, name) for name in BESIDE_PACKAGES]
        folders += glob.glob(glob.escape(self.root) + "/~*")  # as pip has renamed them
        found = {path for folder in folders for path in _files_below(folder)}
        others = (path for path in _files_of(packages) - found if path.startswith(self.root + "/"))
        return found.union(filter(os.path.isfile, others))

    def restore(self) -> None:
        """Also finishes the work of a job that was killed, at whatever point."""
        if os.path.isdir(self.kept):
            Undo(self).run()
        self.discard()

    def discard(self) -> None:
        if os.path.isdir(self.kept):
            os.rename(self.kept, self._new_in_trash())
        shutil.rmtree(self.trash, ignore_errors=True)

    def _new_in_trash(self) -> str:
        os.makedirs(self.trash, exist_ok=True)
        return tempfile.mkdtemp(dir=self.trash)


class Undo:
    """Takes back what an install did, and nothing else: people may have worked here for days since.

    Only the files of packages that the install brought are deleted. What else is in the way, or
    may be half of a package, is set aside.
    """

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot, self.window = snapshot, snapshot.time_of_pip()
        site = snapshot.site
        before, now = packages_in(snapshot.kept_site, site), packages_in(site, site)
        untouched = {(old.listing, old.stamp) for old in before if _stamp(old.listing) == old.stamp}
        gone = [old for old in before if (old.listing, old.stamp) not in untouched]
        new = [each for each in now if (each.listing, each.stamp) not in untouched]
        staying = self._staying(new, before)
        replaced = [old for old in gone if any(each.replaces(old) for each in staying)]

        self.theirs = _files_of(staying)
        self.brought = _files_of(new) - self.theirs
        self.saved = {path: _stamp(snapshot.copy_of(path)) for path in snapshot.saved()}
        self.wanted = _files_of(old for old in gone if old not in replaced) & self.saved.keys()
        self.obsolete = _files_of(replaced) - _files_of(p for p in before if p not in replaced)
        self.present = snapshot.present(before + now)
        self._saved_stamps = set(self.saved.values())
        self._returning = set(map(self._top_folder, self.wanted)) - {""}
        self._aside = ""

    def _staying(self, new: List[Package], before: List[Package]) -> List[Package]:
        """Return what was installed since, and the added packages that it has come to need."""
        staying = [each for each in new if not self._is_pips(each.stamp)]
        added = [each for each in new if not any(map(each.replaces, before))]
        for package in staying:  # grows
            needs = package.requires()
            staying += [each for each in added if each.name in needs and each not in staying]
        return staying

    def run(self) -> None:
        for path in sorted(self.present - self.theirs):
            stamp = _stamp(path)
            if stamp is None or stamp == self.saved.get(path):
                continue
            if os.path.dirname(path).endswith("/__pycache__"):
                with suppress(PermissionError):  # root may have run this Python
                    self._delete(path)
            elif (path in self.brought and self._is_pips(stamp)) or self._is_stashed(path, stamp):
                self._delete(path)
            elif path in self.brought or path in self.wanted or self._is_stray(path, stamp):
                self._set_aside(path)
        for path in self.saved.keys() - self.obsolete:
            if not os.path.lexists(path):
                _link(self.snapshot.copy_of(path), path)

    def _is_pips(self, stamp: Stamp) -> bool:
        return self.window is not None and stamp[1] in self.window

    def _is_stashed(self, path: str, stamp: Stamp) -> bool:
        """pip renames `numpy` to `~umpy` while it replaces it."""
        return "/~" in path[len(self.snapshot.root) :] and stamp in self._saved_stamps

    def _is_stray(self, path: str, stamp: Stamp) -> bool:
        """Whether a file may be part of a package that pip did not finish."""
        if self.window is not None:
            return self._is_pips(stamp)
        folder = self._top_folder(path)
        return folder in self._returning or folder.endswith(".dist-info")

    def _top_folder(self, path: str) -> str:
        site = self.snapshot.site + "/"
        return path[len(site) :].split("/")[0] if path.startswith(site) else ""

    def _delete(self, path: str) -> None:
        os.unlink(path)
        self._prune(os.path.dirname(path))

    def _set_aside(self, path: str) -> None:
        if not self._aside:
            os.makedirs(self.snapshot.aside, exist_ok=True)
            self._aside = tempfile.mkdtemp(prefix="", dir=self.snapshot.aside)
            sys.stderr.write("Files that were in the way are kept in {}\n".format(self._aside))
        _link(path, self._aside + path[len(self.snapshot.root) :])
        self._delete(path)

    def _prune(self, folder: str) -> None:
        """An empty folder would still be imported, as a namespace package."""
        with suppress(OSError):
            while folder != self.snapshot.site:
                os.rmdir(folder)
                folder = os.path.dirname(folder)


def _files_of(packages: Iterable[Package]) -> Set[str]:
    return {path for package in packages for path in package.files}


def _files_below(top: str) -> Iterator[str]:
    for folder, folders, files in os.walk(top):
        paths = (os.path.join(folder, name) for name in files + folders)
        yield from (path for path in paths if os.path.isfile(path) or os.path.islink(path))


def _moved(path: str, folder: str, to: str) -> Optional[str]:
    return to + path[len(folder) :] if path.startswith(folder + "/") else None


def _stamp(path: str) -> Optional[Stamp]:
    with suppress(FileNotFoundError, NotADirectoryError):
        found = os.lstat(path)
        return found.st_size, found.st_mtime_ns
    return None


def _text(path: str) -> str:
    with suppress(FileNotFoundError), open(path, "rb") as file:
        return os.fsdecode(file.read())
    return ""


def _canonical(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def _link(source: str, target: str) -> None:
    _make_like(os.path.dirname(source), os.path.dirname(target))
    try:
        os.link(source, target, follow_symlinks=False)
    except OSError:  # some file systems have no hard links
        shutil.copy2(source, target, follow_symlinks=False)


def _make_like(model: str, folder: str) -> None:
    """Make a folder and its parents with their models' modes, whatever the umask."""
    if not os.path.isdir(folder):
        _make_like(os.path.dirname(model), os.path.dirname(folder))
        os.mkdir(folder)
        os.chmod(folder, os.stat(model).st_mode | 0o700)
