"""A checkout's uncommitted changes, and the copy of a source tree that a build may change."""

import hashlib
import json
import os
import re
import shutil
import zipfile
from collections.abc import Iterator

from tfprov.builtin.files.remote import entries
from tfprov.gpu.source.remote import checkouts
from tfprov.gpu.source.remote.builder import output
from tfprov.hosts.agent import files
from tfprov.hosts.agent.paths import expand
from tfprov.hosts.agent.reading import reads

SEAL = ".tfprov-seal-v1"
NOT_SOURCE = re.compile(r"^\.tfprov-|\.(pyc|lock)$")


def _git(folder: str, *arguments: str) -> "list[str]":  # fmt: skip
    listing = output(["git", "-C", folder, *arguments])
    return [name for name in listing.split("\0") if name]


def _is_checkout(folder: str) -> bool:
    """A submodule's .git is a file, and a clone that was interrupted has no index."""
    return any(os.path.isfile(os.path.join(folder, name)) for name in (".git", ".git/index"))


def state(folder: str) -> "dict[str, str | None] | None":
    """Return the `commit` of a checkout and a digest of its `edits`, or None if there is none."""
    folder = expand(folder)
    if not _is_checkout(folder):
        return None
    changed = _git(folder, "diff", "HEAD", "--name-only", "--no-renames", "-z")
    changed += _git(folder, "ls-files", "--others", "--exclude-standard", "-z")
    edits = [(name, _content(os.path.join(folder, name))) for name in sorted(changed)]
    return {
        "commit": _git(folder, "rev-parse", "HEAD")[0].strip(),
        "edits": hashlib.sha256(json.dumps(edits).encode()).hexdigest() if changed else None,
    }


@reads
def edits(folder: str) -> "str | None":
    """A checkout that a cleaner of /var/tmp has emptied is not an edited one."""
    if not os.path.exists(os.path.join(expand(folder), "configure")):
        return None
    return (state(folder) or {}).get("edits")


def _content(path: str) -> object:
    if os.path.islink(path):
        return os.readlink(path)
    if os.path.isdir(path):
        return sorted((state(path) or {}).items())
    return os.path.exists(path) and (files.digest(path, "sha256"), os.access(path, os.X_OK))


def copy(checkout: str, dest: str) -> None:
    """Copy the commit and the edits. What git ignores would be an input that nobody knows of."""
    checkout = expand(checkout)
    entries.remove(dest)
    for name in _names(checkout):
        target = os.path.join(dest, name)
        os.makedirs(os.path.dirname(target), exist_ok=True)
        shutil.copy(os.path.join(checkout, name), target, follow_symlinks=False)
    os.symlink(os.path.join(checkout, ".git"), os.path.join(dest, ".git"))  # for tf.version
    checkouts.link(checkout, os.path.dirname(dest))


def _names(folder: str) -> "Iterator[str]":
    for name in set(_git(folder, "ls-files", "--cached", "--others", "--exclude-standard", "-z")):
        path = os.path.join(folder, name)
        if os.path.islink(path) or os.path.isfile(path):
            yield name
        elif _is_checkout(path):
            yield from (os.path.join(name, inner) for inner in _names(path))


def unpack(archive: str, dest: str) -> None:
    """Unpack a source archive, without its top folder if it has one."""
    staging = dest + ".new"
    entries.remove(dest)
    entries.remove(staging)
    os.mkdir(staging)
    if zipfile.is_zipfile(archive):
        output(["unzip", "-q", archive, "-d", staging])
    else:
        output(["tar", "--no-same-owner", "-xf", archive, "-C", staging])
    names = os.listdir(staging)
    os.rename(os.path.join(staging, names[0]) if len(names) == 1 else staging, dest)
    entries.remove(staging)


def seal(folder: str) -> None:
    """Write down when each file of a copy was last changed."""
    paths = (
        os.path.join(parent, name)
        for parent, _, names in os.walk(folder)
        for name in names
        if not NOT_SOURCE.search(name)
    )
    times = {path: os.lstat(path).st_mtime_ns for path in paths if not os.path.islink(path)}
    draft = os.path.join(folder, SEAL + ".new")
    with open(draft, "w") as file:
        json.dump(times, file)
    os.rename(draft, os.path.join(folder, SEAL))


def unseal(folder: str) -> None:
    entries.remove(os.path.join(folder, SEAL))


@reads
def changed_since_sealed(folder: str) -> "list[str]":
    times = json.loads((files.read(os.path.join(folder, SEAL)) or b"{}").decode())
    return sorted(
        path
        for path, time in times.items()
        if os.path.lexists(path) and os.lstat(path).st_mtime_ns != time
    )
