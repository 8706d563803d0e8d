"""Makes one of many: equal results, and hosts' names as an inventory writes them, gpu[01:20]."""

import re
from typing import NamedTuple

from tfprov.errors import Position

NUMBERED = re.compile(r"(.*?)(\d{1,9})(\D*)")
SHORTEST_RANGE = 3


class Entry(NamedTuple):
    title: str
    position: Position
    status: str
    lines: tuple[tuple[str, str], ...]


class Folding:
    """Gathers the hosts of equal entries, and keeps each host's own entries in their order."""

    def __init__(self) -> None:
        self._folded: list[tuple[Entry, dict[str, None]]] = []

    def add(self, entry: Entry, host: str) -> None:
        """Look back as far as the host's last entry. A new one goes after its task's others."""
        place = 0
        for index in reversed(range(len(self._folded))):
            other, hosts = self._folded[index]
            if host in hosts:
                place = place or index + 1
                break
            if other == entry:
                hosts[host] = None
                return
            if (other.title, other.position) == (entry.title, entry.position):
                place = place or index + 1
        self._folded.insert(place, (entry, {host: None}))

    def take(self) -> list[tuple[Entry, list[str]]]:
        folded, self._folded = self._folded, []
        return [(entry, list(hosts)) for entry, hosts in folded]


def fold_names(names: list[str]) -> str:
    runs: list[list[str]] = []
    for name in names:
        if runs and name == _successor(runs[-1][-1]):
            runs[-1].append(name)
        else:
            runs.append([name])
    return ", ".join(map(_spelled, runs))


def _successor(name: str) -> str | None:
    if not (match := NUMBERED.fullmatch(name)):
        return None
    return f"{match[1]}{int(match[2]) + 1:0{len(match[2])}}{match[3]}"


def _spelled(run: list[str]) -> str:
    first, last = NUMBERED.fullmatch(run[0]), NUMBERED.fullmatch(run[-1])
    if len(run) < SHORTEST_RANGE or not (first and last):
        return ", ".join(run)
    return f"{first[1]}[{first[2]}:{last[2]}]{first[3]}"
