"""One question for all the hosts that a run meets for the first time."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from tfprov.hosts.address import Prompts

START_SECONDS = 0.5  # for the logins that are about to begin
GATHER_SECONDS = 10  # for those under way; a slower one gets a question of its own


@dataclass(frozen=True)
class NewKey:
    host: str
    """As known_hosts names it."""
    kind: str = field(compare=False)
    fingerprint: str
    name: str = field(compare=False)
    """As the inventory names it."""


class UnknownHost(Exception):
    """The user must be asked, and may take longer than the host would wait."""

    def __init__(self, key: NewKey) -> None:
        self.key = key


class NewKeys:
    def __init__(self, prompts: Prompts, asking: threading.RLock) -> None:
        self._prompts, self._asking = prompts, asking
        self.verdicts: dict[NewKey, bool] = {}
        self._waiting: list[NewKey] = []
        self._logins = 0
        self._state = threading.Condition()

    @contextmanager
    def login(self) -> Iterator[None]:
        """A question waits for the logins in this block, which may have a key to add."""
        self._count(+1)
        try:
            yield
        finally:
            self._count(-1)

    def ask(self, key: NewKey) -> None:
        """Return once there is a verdict on this key."""
        with self._state:
            self._waiting.append(key)
            self._state.notify_all()
        time.sleep(START_SECONDS)
        with self._state:
            self._state.wait_for(
                lambda: key in self.verdicts or len(self._waiting) >= self._logins, GATHER_SECONDS
            )
        with self._asking:
            with self._state:
                keys = [key for key in self._waiting if key not in self.verdicts]
            verdict = bool(keys) and self._prompts.confirm(_question(keys))
            with self._state:
                self.verdicts |= dict.fromkeys(keys, verdict)
                self._waiting = [key for key in self._waiting if key not in self.verdicts]
                self._state.notify_all()

    def _count(self, change: int) -> None:
        with self._state:
            self._logins += change
            self._state.notify_all()


def _question(keys: list[NewKey]) -> str:
    rows = {
        key.name if key.name == key.host else f"{key.name} ({key.host})": key
        for key in sorted(keys, key=lambda key: key.name)
    }
    if len(rows) == 1:
        [(name, key)] = rows.items()
        return f"{name} is not a known host. Trust its key, {key.kind} {key.fingerprint}?"
    width = max(map(len, rows))
    table = "".join(f"  {name:{width}}  {k.kind} {k.fingerprint}\n" for name, k in rows.items())
    return f"These {len(rows)} hosts are not known:\n{table}Trust their keys?"
