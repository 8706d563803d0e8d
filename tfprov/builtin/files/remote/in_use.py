"""Finds who uses a folder on this host, and keeps the folder's record of the hosts that have it."""

import glob
import json
import os
import re
import socket
from contextlib import suppress
from typing import Any, Dict, List, Optional

from tfprov.builtin.files.remote import mounts, owners, processes
from tfprov.hosts.agent.files import read_text
from tfprov.hosts.agent.reading import reads
from tfprov.hosts.agent.runtime import Failure

FORMAT = 1
RECORDS, RECEIPTS = ".tfprov/hosts", ".tfprov/proofs"
FIRST_PERSON = 1000  # lower user ids are the system's


@reads
def describe(path: str) -> Dict[str, Any]:
    """Return the fields of `Folder`."""
    real_path, inode = os.path.realpath(path), _inode(path)
    table, records = mounts.table(), _records(path)
    return {
        "path": path,
        "real_path": real_path,
        "place": mounts.place_of(real_path, table),
        "inode": inode,
        "machine": socket.gethostname(),
        "may_be_shared": bool(records) or mounts.may_be_shared(real_path, table),
        "can_record": os.access(owners.nearest(os.path.join(path, RECORDS)), os.W_OK),
        "is_public": is_public(path),
        "records": records,
        "proved_on": list(_files(path, RECEIPTS)),
    }


def is_public(path: str) -> bool:
    """A new folder is for everyone unless it is in the user's home. Later, its mode says."""
    with suppress(OSError):
        return os.stat(path).st_mode & 0o005 == 0o005
    return not mounts.is_under(path, os.path.expanduser("~"))


def record(path: str, entries: Dict[str, Dict[str, Any]]) -> None:
    """Each machine has a file of its own, so that two runs lose nothing of each other's."""
    folder = os.path.join(path, RECORDS)
    usual = os.umask(0o022)
    try:
        os.makedirs(folder, exist_ok=True)
        for machine, entry in entries.items():
            draft = os.path.join(folder, "." + os.urandom(8).hex())
            with open(draft, "w") as file:
                json.dump(dict(entry, format=FORMAT), file)
            os.replace(draft, os.path.join(folder, machine.replace("/", "_") + ".json"))
    finally:
        os.umask(usual)


@reads
def users(place: str, real_path: str, inode: Optional[int]) -> Dict[str, Any]:
    """List the processes that use a folder, which another host may have described."""
    table = mounts.table()
    roots = paths_here(place, real_path, inode, table)
    search = Search(roots, table)
    uses = {
        pid: search.uses(pid) for pid in processes.process_ids() if roots and pid != os.getpid()
    }

    def those(answer: Optional[bool]) -> List[Dict[str, Any]]:
        return list(filter(None, (processes.describe(pid) for pid in uses if uses[pid] is answer)))

    return {"machine": socket.gethostname(), "sure": those(True), "possible": those(None)}


def paths_here(
    place: str, real_path: str, inode: Optional[int], table: List[mounts.Mount]
) -> List[str]:
    """Return where this host has a folder that another may have described."""
    roots = mounts.paths_to(place, table)
    if inode is not None and not roots:
        guesses = set(mounts.likely_paths_to(place, real_path, table))
        roots = [os.path.realpath(path) for path in guesses if _inode(path) == inode]
    return roots


class Search:
    """Touches no share but the folder's own, whatever paths other people's processes name."""

    def __init__(self, roots: List[str], table: List[mounts.Mount]) -> None:
        self.roots, self.table = roots, table
        self.sound = [mounts.mount_of(root, table) for root in roots]
        self.resolved = {}  # type: Dict[str, Optional[str]]

    def uses(self, pid: int) -> Optional[bool]:
        """Return None for a process that may use the folder, and cannot be looked into."""
        process = "/proc/{}/".format(pid)
        program = read_text(process + "cmdline").split("\0")[0]
        try:
            cwd = os.readlink(process + "cwd")
        except PermissionError:
            # Someone else's. A Python that was not started by its full path could be any.
            is_vague = re.match(r"(?!/)(.*/)?python[\d.]*$", program) and _is_a_persons(process)
            if is_vague and any(map(others_can_enter, self.roots)):
                return None
            return os.path.isabs(program) and self._holds(program)
        except OSError:
            return False
        if program and "/" not in program:
            program = self._which(program, cwd, read_text(process + "environ"))
        if program and self._holds(os.path.join(cwd, program)):
            return True
        maps = read_text(process + "maps")
        return any(" {}/".format(root) in maps for root in self.roots)

    def _which(self, name: str, cwd: str, environment: str) -> str:
        found = re.search(r"(?:^|\0)PATH=([^\0]*)", environment)
        for entry in found.group(1).split(":") if found else []:
            folder = self._resolve(os.path.join(cwd, entry))
            if folder and self._may_exist(os.path.join(folder, name)):
                return os.path.join(folder, name)
        return ""

    def _may_exist(self, path: str) -> bool:
        """Root cannot see into a home on NFS, so there a Python is taken to be found."""
        if mounts.mount_of(path, self.table).point == path:
            return False
        try:
            os.lstat(path)
        except PermissionError:
            return os.path.basename(path).startswith("python") and self._holds(path)
        except OSError:
            return False
        return True

    def _holds(self, program: str) -> bool:
        """The program itself is not resolved, since a venv's python is a link to the system's."""
        folder = self._resolve(os.path.dirname(program)) or os.path.normpath(program)
        return any(mounts.is_under(folder, root) for root in self.roots)

    def _resolve(self, path: str) -> Optional[str]:
        if path not in self.resolved:
            self.resolved[path] = mounts.resolve(path, self.table, self.sound)
        return self.resolved[path]


def _records(path: str) -> Dict[str, Dict[str, Any]]:
    """A file that is damaged still names its machine."""
    records = {}  # type: Dict[str, Dict[str, Any]]
    for machine, file in _files(path, RECORDS).items():
        records[machine] = entry = {}
        with suppress(ValueError, TypeError):
            entry.update(json.loads(read_text(file)))
        if entry.pop("format", FORMAT) != FORMAT:
            raise Failure("{} was written by a newer tfprov".format(file))
    return records


def _files(path: str, folder: str) -> Dict[str, str]:
    files = glob.glob(os.path.join(glob.escape(path), folder, "*.json"))
    return {os.path.basename(file)[: -len(".json")]: file for file in files}


def _inode(path: str) -> Optional[int]:
    with suppress(OSError):
        return os.stat(path).st_ino
    return None


def _is_a_persons(process: str) -> bool:
    with suppress(OSError):
        return os.stat(process).st_uid >= FIRST_PERSON
    return False


def others_can_enter(path: str) -> bool:
    if path == "/":
        return True
    mode = os.stat(path).st_mode if os.path.exists(path) else 0
    return bool(mode & 0o011) and others_can_enter(os.path.dirname(path))
