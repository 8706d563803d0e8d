"""A `venv_lock` on the controller, as the hosts of a run share it."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Annotated

from packaging.utils import canonicalize_name
from pydantic import Field

from tfprov.api.module import Context, TextList
from tfprov.builtin.files.turns import turn
from tfprov.drafts import store
from tfprov.errors import TaskFailed
from tfprov.gpu.environments.rules.lock import Kind, Lock, Section, parse, render
from tfprov.gpu.environments.rules.requirements_file import decoded

Update = Annotated[bool | TextList, Field(union_mode="left_to_right")]
"""`venv_lock_update`: whether to update all packages, or the names of some."""


def named_in(update: Update) -> set[str]:
    return set() if isinstance(update, bool) else set(map(canonicalize_name, update))


@dataclass
class LockFile:
    path: Path
    recorded: set[Kind] = field(default_factory=set)
    """The sections that this run has settled."""
    _lists: dict[Kind, tuple[str, str]] = field(default_factory=dict)

    @classmethod
    def named(cls, name: str, context: Context) -> "LockFile":
        if name.lower() in ("true", "false", "yes", "no"):
            raise TaskFailed(f"venv_lock names a file, such as locks/lab.txt, and is not {name}")
        # The playbook's folder, or the current one if the playbook is a bundled one.
        folder = context.variable("ansible_search_path")[-1]
        path = Path(folder, os.path.expanduser(name)).resolve()
        return context.shared(("venv_lock", path), lambda: cls(path))

    def read(self) -> Lock:
        with self._reporting("read"):
            return (
                parse(decoded(self.path.read_bytes()), str(self.path)) if self.path.exists() else {}
            )

    @cached_property
    def kinds_at_start(self) -> list[Kind]:
        """What one host records must not change another's framework in the middle of a run."""
        return list(self.read())

    def claim(self, kind: Kind, digest: str, environment: str) -> None:
        """Refuse a second list, since the two would rewrite the section in turn."""
        first, other = self._lists.setdefault(kind, (digest, environment))
        if first != digest:
            raise TaskFailed(
                f"{environment} and {other} have different lists, and one lock, {self.path}."
                " Give each list its own venv_lock."
            )

    def turn(self, context: Context) -> AbstractContextManager[None]:
        """One host at a time chooses versions, so that the next one can take them over."""
        return turn(context, f"venv_lock {self.path}")

    def record(self, kind: Kind, section: Section) -> bool:
        """Replace one section and put it first, and say whether that changed it."""
        with self._reporting("write"):
            self.path.parent.mkdir(parents=True, exist_ok=True)
            folder = os.open(self.path.parent, os.O_RDONLY)
            try:
                fcntl.flock(folder, fcntl.LOCK_EX)  # another run may be adding its own section
                lock = self.read()
                is_first = next(iter(lock), None) == kind
                if (is_new := lock.pop(kind, None) != section) or not is_first:
                    store(self.path, render({kind: section} | lock))
            finally:
                os.close(folder)
        self.recorded.add(kind)
        return is_new

    @contextmanager
    def _reporting(self, action: str) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise TaskFailed(f"cannot {action} {self.path}: {error.strerror}") from None
