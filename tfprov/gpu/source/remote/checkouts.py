"""Keeps checkouts, which people edit, out of the folders that a system cleans by age."""

import errno
import itertools
import os
import shutil
from glob import escape, glob

from tfprov.builtin.files.remote import entries
from tfprov.hosts.agent.reading import reads
from tfprov.hosts.agent.runtime import Failure

CLEANED = ("/tmp", "/var/tmp", "/dev/shm")
LASTING = "~/.local/share/tfprov/source"
MADE_BY_A_BUILD = {"bazel", "build.log", "copy", "order.json", "tmp"}


@reads
def checkout_of(work_folder: str) -> str:
    beside = os.path.join(work_folder, "source")
    if os.path.isdir(beside) or not _is_cleaned(work_folder):
        return os.path.realpath(beside)
    return _lasting_place(work_folder)


def _is_cleaned(path: str) -> bool:
    return any(path.startswith(os.path.realpath(folder) + "/") for folder in CLEANED)


def _lasting_place(work_folder: str) -> str:
    """Hosts may share the home, and each has a checkout of its own."""
    host, ref = os.uname().nodename, os.path.basename(work_folder)
    return os.path.join(os.path.expanduser(LASTING), host, ref)


def link(checkout: str, work_folder: str) -> None:
    """Let `source` in the work folder lead to its checkout, if that is the lasting one."""
    beside = os.path.join(work_folder, "source")
    if checkout == _lasting_place(work_folder) and not os.path.lexists(beside):
        os.symlink(checkout, beside)


@reads
def at_risk(scratch: str) -> "list[str]":
    """Return the checkouts, of any ref, that lie where a cleaner will reach them."""
    found = (os.path.dirname(path) for path in glob(escape(scratch) + "/*/source/.git"))
    return sorted(
        path
        for path in found
        if _is_cleaned(path)
        and not os.path.islink(path)
        and os.stat(path).st_uid == os.geteuid()
        and not MADE_BY_A_BUILD.isdisjoint(os.listdir(os.path.dirname(path)))
    )


def rescue(checkout: str) -> str:
    """Move it, and leave a link. Wherever this is cut short, a whole checkout is left.

    No ref's folder has a tilde in its name, so the names made here are nobody else's.
    """
    place = _lasting_place(os.path.dirname(checkout))
    names = itertools.chain([place], ("{}~{}".format(place, n) for n in itertools.count(2)))
    target = next(name for name in names if not os.path.lexists(name))
    moved = checkout + "~moved"
    entries.remove(moved)
    try:
        os.makedirs(os.path.dirname(target), exist_ok=True)
        if not _renamed(checkout, target):
            _copy_whole(checkout, target)
            os.rename(checkout, moved)
    except OSError as error:
        raise Failure(
            "cannot move {} to {}, where the system would not clean it. Make that possible, or"
            " set tf_source_scratch to a lasting folder: {:.300}".format(
                checkout, target, str(error)
            )
        ) from None
    os.symlink(target, checkout)
    entries.remove(moved)
    return target


def _renamed(folder: str, target: str) -> bool:
    """On one disk, this takes no room, and files stay open in people's editors."""
    try:
        os.rename(folder, target)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        return False
    return True


def _copy_whole(folder: str, target: str) -> None:
    draft = target + "~draft"
    entries.remove(draft)
    try:
        shutil.copytree(folder, draft, symlinks=True)
        os.rename(draft, target)
    finally:
        entries.remove(draft)
