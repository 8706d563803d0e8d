"""Tells a role's preflight from a file of that name in a role that was written for Ansible."""

import re
from contextlib import suppress
from pathlib import Path

from tfprov.errors import InputError
from tfprov.language.loader import Loader

FILE_NAME = re.compile(r"""preflight\.y|(^|[/='"])preflight($|[\s'"])""")
LABELS = ("name", "tags", "register", "notify", "listen", "msg")
GALAXY_RECEIPT = "meta/.galaxy_install_info"
PARTS = ("tasks", "handlers", "defaults", "vars")


class Preflights:
    """A preflight.yml that anything names is run only where it is named, as under Ansible."""

    def __init__(self, loader: Loader) -> None:
        self._loader = loader
        self._left: set[Path | None] = set()
        self._taken: set[Path] = set()

    def of(self, role: Path, path: Path | None, is_bundled: bool) -> Path | None:
        """Return a role's preflight.yml, if it is to run before the play's first role."""
        if not path or path in self._left:
            return None
        if not (path in self._taken or is_bundled) and self._is_ansibles(role, path):
            self.leave(path)
            return None
        self._taken.add(path)
        return path

    def leave(self, path: Path | None) -> None:
        """Note that a task names this file, whichever it is."""
        self._left.add(path)

    @property
    def were_mistaken(self) -> bool:
        """Whether a file was taken for a preflight before the task that names it was read."""
        return not self._taken.isdisjoint(self._left)

    def _is_ansibles(self, role: Path, preflight: Path) -> bool:
        if (role / GALAXY_RECEIPT).exists():
            return True
        for path in (path for part in PARTS for path in role.glob(f"{part}/**/*.y*ml")):
            with suppress(InputError):  # It may be a vault that this run never opens.
                if path != preflight and names_preflight(self._loader.document(path)):
                    return True
        return False


def names_preflight(value: object) -> bool:
    """Also where it is only an item of a loop, or a variable's value."""
    if isinstance(value, dict):
        value = [member for key, member in value.items() if key not in LABELS]
    if isinstance(value, list):
        return any(map(names_preflight, value))
    return isinstance(value, str) and bool(FILE_NAME.search(value))
