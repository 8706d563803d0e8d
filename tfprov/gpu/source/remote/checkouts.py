"""Keeps checkouts, which people edit, out of the folders that a system cleans by age."""

import itertools
import os
import shutil
from glob import escape, glob

from tfprov.builtin.files.remote import entries
from tfprov.hosts.agent.reading import reads

CLEANED = ("/tmp", "/var/tmp", "/dev/shm")
LASTING = "~/.local/share/tfprov/source"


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
        and os.path.isdir(os.path.join(os.path.dirname(path), "tmp"))  # made by a claim
    )


def rescue(checkout: str) -> str:
    """Move it, and leave a link. Wherever this is cut short, a whole checkout is left in use."""
    place = _lasting_place(os.path.dirname(checkout))
    names = itertools.chain([place], ("{}.{}".format(place, n) for n in itertools.count(2)))
    target = next(name for name in names if not os.path.lexists(name))
    draft, old = target + ".new", checkout + ".old"
    entries.remove(draft)
    shutil.copytree(checkout, draft, symlinks=True)
    os.rename(draft, target)
    entries.remove(old)
    os.rename(checkout, old)
    os.symlink(target, checkout)
    entries.remove(old)
    return target
