"""Tells what a folder holds, and whether tfprov has made it."""

import glob
import os
import re
from contextlib import suppress

from tfprov.gpu.prefixes.remote import inspect, install_job, listings
from tfprov.hosts.agent import commands
from tfprov.hosts.agent.files import read_text

MADE_BY = ".tfprov/made_by.json"
PYTHONS_RECORD = listings.OWN_PYTHON + "/" + install_job.RECORD


def origin_of(root: str) -> str:
    if _has(root, inspect.REMOVING):
        return "half removed"
    if _is_made_by_tfprov(root):
        return "made"
    return "foreign" if inspect.has_software(root) else "absent"


def _is_made_by_tfprov(root: str) -> bool:
    if _has(root, "pyvenv.cfg"):
        return _is_own_venv(root)
    if _has(root, MADE_BY) or _has(root, PYTHONS_RECORD):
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
    if _has(root, MADE_BY) or _has(root, PYTHONS_RECORD):
        return True
    # Without the mark: in a venv of its own, tfprov makes its folder just before it runs `venv`.
    born = commands.run(["stat", "--format=%.9W", root + "/.tfprov"], env={"LC_ALL": "C"})["stdout"]
    with suppress(ValueError):
        return 0 < os.path.getmtime(settings) - float(born) < listings.VENV_SECONDS
    return False


def is_environment(root: str) -> bool:
    holds = install_job.read_record(root).get("holds", "python=")
    marks = ("pyvenv.cfg", "conda-meta", MADE_BY, PYTHONS_RECORD)
    return holds.startswith("python=") and any(_has(root, name) for name in marks)


def has_python(root: str) -> bool:
    return _has(root, "conda-meta") or _has(root, PYTHONS_RECORD)


def _has(root: str, name: str) -> bool:
    return os.path.lexists(os.path.join(root, name))
