"""Names the cause in a failed log. What is known is in catalogue/; see docs/explain.md."""

import re
import string
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import chain
from typing import Any, NamedTuple

import yaml

BATCH_CHARACTERS = 64_000
SHOWN_CHARACTERS = 400
GAP = rb"[^\n]{0,600}?"
ESCAPE_SEQUENCE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")
KEPT = (string.ascii_letters + "\n").encode()
LETTERS_ONLY = bytes(byte if byte in KEPT else ord(" ") for byte in range(256)).lower()


@dataclass(frozen=True)
class Explanation:
    """A known cause, and the line of the log that shows it."""

    id: str
    line: str
    line_number: int
    summary: str
    fix: str


@dataclass(frozen=True)
class Reassurance:
    """A line of the log that looks like a fault, and why it is none."""

    id: str
    line: str
    line_number: int
    summary: str


@dataclass(frozen=True)
class Reading:
    causes: list[Explanation]
    harmless: list[Reassurance]


class Sighting(NamedTuple):
    number: int
    line: str


class Batch:
    """Some lines of a log, and the same text with only its letters left, in the same places."""

    def __init__(self, lines: list[str], first_number: int) -> None:
        # The spaces put one on each side of every word.
        self.text = ESCAPE_SEQUENCE.sub("", " " + " \n ".join(lines) + " \n")
        self.letters = _letters(self.text)
        self.words = set(self.letters.split())
        self.first_number = first_number


@dataclass(frozen=True, eq=False)
class Sign:
    """One way in which a tool words something."""

    words: tuple[frozenset[bytes], ...]
    phrase: re.Pattern[bytes]
    line: re.Pattern[str] | None
    not_line: re.Pattern[str] | None
    along_with: frozenset[str]
    without: frozenset[str]
    weak: bool

    @classmethod
    def parse(cls, entry: str | Mapping[str, Any]) -> "Sign":
        fields: Mapping[str, Any] = {"says": entry} if isinstance(entry, str) else entry
        parts = [
            [word.encode() for word in re.findall(r"[a-z|]+", part.lower())]
            for part in fields["says"].split(" ... ")
        ]
        phrase = GAP.join(rb"\s*".join(b" (?:%s)(?= )" % word for word in part) for part in parts)
        line, not_line = (
            re.compile(fields[key], re.I) if key in fields else None for key in ("line", "not_line")
        )
        return cls(
            words=tuple(frozenset(word.split(b"|")) for part in parts for word in part),
            phrase=re.compile(phrase),
            line=line,
            not_line=not_line,
            along_with=frozenset(fields.get("with", ())),
            without=frozenset(fields.get("without", ())),
            weak=fields.get("weak", False),
        )

    def last_in(self, batch: Batch) -> Sighting | None:
        # Nearly every sign ends here, which is what makes a long log quick.
        if any(map(batch.words.isdisjoint, self.words)):
            return None
        start = len(batch.text)
        for match in reversed(list(self.phrase.finditer(batch.letters))):
            if match.start() >= start:  # on a line that has been tried
                continue
            start = batch.text.rfind("\n", 0, match.start()) + 1
            line = batch.text[start : batch.text.index("\n", match.start())].strip()
            if self._accepts(line):
                number = batch.first_number + batch.text.count("\n", 0, start)
                return Sighting(number, _excerpt(line, match.start() - start))
        return None

    def holds_with(self, marks: Mapping[str, int]) -> bool:
        return self.along_with <= marks.keys() and self.without.isdisjoint(marks)

    def _accepts(self, line: str) -> bool:
        if self.line and not self.line.search(line):
            return False
        return not (self.not_line and self.not_line.search(line))


@dataclass(frozen=True)
class Cause:
    id: str
    summary: str
    fix: str
    signs: list[Sign]
    over_after: str | None = None
    follows: Iterable[str] = ()


@dataclass(frozen=True)
class Harmless:
    id: str
    summary: str
    signs: list[Sign]


@dataclass(frozen=True)
class Knowledge:
    causes: list[Cause]
    harmless: list[Harmless]
    marks: dict[str, list[Sign]]

    def signs(self) -> list[Sign]:
        entries: list[Cause | Harmless] = [*self.causes, *self.harmless]
        return list(chain(*self.marks.values(), *(entry.signs for entry in entries)))


@cache
def knowledge() -> Knowledge:
    def parsed(entry: dict[str, Any]) -> dict[str, Any]:
        return entry | {"signs": list(map(Sign.parse, entry["signs"]))}

    known = Knowledge(causes=[], harmless=[], marks={})
    for file in sorted(files(__package__).joinpath("catalogue").iterdir(), key=str):
        area = yaml.load(file.read_text("utf-8"), yaml.CSafeLoader)
        known.causes.extend(Cause(**parsed(entry)) for entry in area.get("causes", ()))
        known.harmless.extend(Harmless(**parsed(entry)) for entry in area.get("harmless", ()))
        for name, signs in area.get("marks", {}).items():
            known.marks[name] = list(map(Sign.parse, signs))
    return known


def explain(lines: Iterable[str]) -> list[Explanation]:
    """Return the known causes that a log shows, the root cause first."""
    return read(lines).causes


def read(lines: Iterable[str]) -> Reading:
    """Go through a log once, in constant memory."""
    known = knowledge()
    seen = _scan(lines, known.signs())
    marks = {
        name: max(numbers)
        for name, signs in known.marks.items()
        if (numbers := [seen[sign].number for sign in signs if sign in seen])
    }
    return Reading(_causes(known.causes, seen, marks), _harmless(known.harmless, seen, marks))


def _causes(
    causes: list[Cause], seen: dict[Sign, Sighting], marks: dict[str, int]
) -> list[Explanation]:
    strong = _findings(causes, seen, marks, weak=False)
    roots = {root for cause in causes if cause.id in strong for root in cause.follows}
    weak = _findings(causes, seen, marks, weak=True)
    found = {name: weak[name] for name in weak if not strong or name in roots} | strong
    effects = {cause.id for cause in causes if found.keys() & cause.follows}
    return sorted(found.values(), key=lambda finding: (finding.id in effects, finding.line_number))


def _harmless(
    warnings: list[Harmless], seen: dict[Sign, Sighting], marks: dict[str, int]
) -> list[Reassurance]:
    found = []
    for warning in warnings:
        sightings = [
            seen[sign] for sign in warning.signs if sign in seen and sign.holds_with(marks)
        ]
        if sightings:
            number, line = sightings[0]
            found.append(Reassurance(warning.id, line, number, warning.summary))
    return sorted(found, key=lambda reassurance: reassurance.line_number)


def _scan(lines: Iterable[str], signs: list[Sign]) -> dict[Sign, Sighting]:
    return {
        sign: sighting
        for batch in _batches(lines)
        for sign in signs
        if (sighting := sign.last_in(batch))
    }


def _findings(
    causes: list[Cause], seen: dict[Sign, Sighting], marks: dict[str, int], weak: bool
) -> dict[str, Explanation]:
    findings = {}
    for cause in causes:
        over_at = marks.get(cause.over_after or "", 0)
        sightings = [
            seen[sign]
            for sign in cause.signs
            if sign in seen
            and sign.weak == weak
            and seen[sign].number > over_at
            and sign.holds_with(marks)
        ]
        if sightings:
            number, line = sightings[0]
            findings[cause.id] = Explanation(cause.id, line, number, cause.summary, cause.fix)
    return findings


def _batches(lines: Iterable[str]) -> Iterator[Batch]:
    held: list[str] = []
    size, first_number = 0, 1
    for line in lines:
        held.append(line.rstrip("\r\n"))
        size += len(line) + 1
        if size >= BATCH_CHARACTERS:
            yield Batch(held, first_number)
            # The last line is read again, in case a message wraps around the end of the batch.
            again = held[-1:] if len(line) < SHOWN_CHARACTERS else []
            first_number += len(held) - len(again)
            held, size = again, 0
    yield Batch(held, first_number)


def _letters(text: str) -> bytes:
    """A log that was printed as JSON has its line ends written out."""
    return text.encode("ascii", "replace").replace(rb"\n", b"  ").translate(LETTERS_ONLY)


def _excerpt(line: str, position: int) -> str:
    """Cut a long line around the match, and keep it from controlling a terminal."""
    start = max(0, min(position - SHOWN_CHARACTERS // 4, len(line) - SHOWN_CHARACTERS))
    shown = line[start : start + SHOWN_CHARACTERS]
    return "".join(character if character.isprintable() else " " for character in shown)
