"""Finds the user's Ansible, and the Python that it runs under."""

import os
import re
import shutil
import subprocess
import sysconfig

from tfprov.errors import TaskFailed

HOW_TO_INSTALL = (
    "Put Ansible's `ansible-playbook` on PATH, or install the extra tfprov[ansible]:"
    " `pip install '.[ansible]'` in tfprov's clone."
)
PROGRAMS = ("ansible-playbook", "ansible")
RUNS_TFPROV = re.compile(rb"\btfprov\W+apply\b")
PYTHON_SHEBANG = re.compile(rb"#!\s*((?:\S*/env\s+)?\S*python[\d.]*(?:[ \t]+-\w+)*)\s*")
PYTHON_IN_VERSION = re.compile(r"^ *python version = .*\((/.*)\)$", re.MULTILINE)


class AnsibleFailed(TaskFailed):
    """Ansible is missing, or could not do what it was asked."""


def find_program() -> str | None:
    """The one on PATH comes before the one in tfprov's own environment."""
    places = (None, sysconfig.get_path("scripts"))
    programs = (shutil.which(name, path=at) for at in places for name in PROGRAMS)
    return next((path for path in programs if path and not _is_tfprov(path)), None)


def _is_tfprov(program: str) -> bool:
    """A lab may have made `ansible-playbook` a wrapper of tfprov."""
    with open(program, "rb") as file:
        return bool(RUNS_TFPROV.search(file.read(4096)))


def python_of(program: str) -> list[str]:
    """Return the command that starts a program's Python. A wrapper, such as pyenv's, is asked."""
    with open(program, "rb") as file:
        if shebang := PYTHON_SHEBANG.fullmatch(file.readline(1024)):
            return os.fsdecode(shebang[1]).split()
    said = subprocess.run(
        [program, "--version"], stdin=subprocess.DEVNULL, capture_output=True, errors="replace"
    )
    if found := PYTHON_IN_VERSION.search(said.stdout):
        return [found[1]]
    raise AnsibleFailed(f"`{program} --version` names no Python: {said.stderr.strip()}")
