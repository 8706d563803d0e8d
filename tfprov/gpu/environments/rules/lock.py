"""The text of a `venv_lock`: exact versions, in one section for each kind of host."""

import re
from collections.abc import Iterable, Mapping, Sequence
from hashlib import sha256
from typing import NamedTuple, Self

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tfprov.errors import InputError, Position
from tfprov.gpu.environments.rules.requirements import Package, name_of
from tfprov.gpu.releases.model import Stack
from tfprov.urls import without_login

FORMAT = 1
TITLE = "# tfprov venv_lock, format "
SECTION = re.compile(r"# \[Python (\S+), (\S+), (.+?)(?:, within (.+))?\] list (\w+)")
PIN = re.compile(
    r"(?:#: )?(?P<name>[\w.-]+)==(?P<version>\d[\w.!+]*)(?: ; [^#]+?)?"
    r"(?P<direct> +# from a URL(?:, commit (?P<commit>\w+))?)?"
)
START_AGAIN = "Take it back from version control, or delete it to choose versions afresh."


class Kind(NamedTuple):
    """Hosts of one kind can have the very same packages."""

    python: str
    machine: str
    build: str
    """The framework and its CUDA, as far as they decide what is installed."""
    limits: str = ""
    """What the GPUs ask of other frameworks, which a list may bring."""

    def __str__(self) -> str:
        within = f", within {self.limits}" if self.limits else ""
        return f"Python {self.python}, {self.machine}, {self.build}{within}"

    @property
    def marker(self) -> str:
        return f'python_version == "{self.python}" and platform_machine == "{self.machine}"'


class Pin(NamedTuple):
    version: str
    is_direct: bool = False
    """Whether it came from a URL. The list keeps that, since it may hold a login."""
    commit: str | None = None

    @classmethod
    def of(cls, package: Package) -> Self:
        commit = (package.origin or {}).get("vcs_info", {}).get("commit_id")
        return cls(package.version, package.origin is not None, commit)


class Section(NamedTuple):
    list_digest: str
    pins: Mapping[str, Pin]


Lock = dict[Kind, Section]
"""The section that was written last comes first."""


def build_of(stack: Stack) -> str:
    """Describe a stack's framework in words that do not depend on what is installed."""
    release = [f"{stack.framework}{stack.extras} {stack.version}"] if stack.version else []
    return " ".join([*release, *stack.constraints]) or "no framework"


def releases_in(kinds: Iterable[Kind], framework: str) -> list[str]:
    """Return the releases that these kinds have of a framework, without their variants."""
    found = (re.match(rf"{framework}(?:\[\S+\])? (\d[\w.]*)", kind.build) for kind in kinds)
    return list(dict.fromkeys(match[1] for match in found if match))


def list_digest(requirements: Iterable[str], constraints: Iterable[str]) -> str:
    """Tell lists apart by what they ask for, and not by order, spelling or logins."""

    def standard(text: str) -> str:
        requirement = Requirement(text)
        requirement.name = name_of(text)
        requirement.url = requirement.url and without_login(requirement.url)
        return str(requirement)

    parts = [sorted(set(map(standard, texts))) for texts in (requirements, constraints)]
    return sha256(repr(parts).encode()).hexdigest()[:16]


def parse(text: str, file: str) -> Lock:
    title, *lines = [line.strip() for line in text.splitlines()] or [""]
    if not title.startswith(TITLE):
        hint = "It is left as it is. venv_lock must name a file for tfprov to write."
        raise InputError("this is not a lock file of tfprov's", Position(file, 1), hint)
    if (written := title.removeprefix(TITLE)) != str(FORMAT):
        problem = f"this lock has format {written}, and this tfprov reads {FORMAT}"
        raise InputError(problem, Position(file, 1), "Update tfprov.")
    lock: Lock = {}
    pins: dict[str, Pin] = {}
    for number, line in enumerate(lines, 2):
        if (head := SECTION.fullmatch(line)) and (kind := Kind(*head.groups("")[:4])) not in lock:
            pins = {}
            lock[kind] = Section(head[5], pins)
        elif lock and (pin := PIN.fullmatch(line)) and canonicalize_name(pin["name"]) not in pins:
            found = Pin(pin["version"], bool(pin["direct"]), pin["commit"])
            pins[canonicalize_name(pin["name"])] = found
        elif line and (not line.startswith("#") or line.startswith(("#:", "# ["))):
            problem = "expected NAME==VERSION, once for each package of a section"
            raise InputError(problem, Position(file, number), START_AGAIN)
    return lock


def render(lock: Lock) -> str:
    """pip has no marker for a GPU, so it is shown one section for each Python and machine."""
    lines = [f"{TITLE}{FORMAT}", "# tfprov writes this file. pip skips the lines that start `#:`."]
    has_platforms = len({kind.marker for kind in lock}) > 1
    shown = set()
    for kind, section in lock.items():
        lines += ["", f"# [{kind}] list {section.list_digest}"]
        for name, pin in sorted(section.pins.items()):
            line = f"{name}=={pin.version}" + (f" ; {kind.marker}" if has_platforms else "")
            if pin.is_direct:
                line += "  # from a URL" + (f", commit {pin.commit}" if pin.commit else "")
            lines.append(f"#: {line}" if pin.is_direct or kind.marker in shown else line)
        shown.add(kind.marker)
    return "\n".join([*lines, ""])


def exactly(pins: Mapping[str, Pin]) -> list[str]:
    return [f"{name}=={pin.version}" for name, pin in pins.items()]


def at_commit(requirement: str, pins: Mapping[str, Pin]) -> str:
    """Replace the branch or tag in a repository's URL with the commit that was recorded."""
    wanted, pin = Requirement(requirement), pins.get(name_of(requirement))
    parts = re.fullmatch(r"(\w+\+\w+://[^/]*/[^@#]*)(?:@[^#]*)?(#.*)?", wanted.url or "")
    if pin and pin.commit and parts:
        wanted.url = f"{parts[1]}@{pin.commit}{parts[2] or ''}"
    return str(wanted)


def to_keep(lock: Lock, kind: Kind, demands: Sequence[Requirement]) -> dict[str, Pin]:
    """Return the recorded versions that nothing rules out, from the section nearest to `kind`."""
    if not lock:
        return {}
    nearest = max(lock, key=lambda other: (other == kind, other.marker == kind.marker))
    pins = dict(lock[nearest].pins)
    if nearest != kind:  # a label such as +cu126 names a build for other hosts
        pins = {name: pin for name, pin in pins.items() if "+" not in pin.version}
    for demand in demands:
        if pin := pins.get(name := canonicalize_name(demand.name)):
            moved = bool(demand.url) and not pin.is_direct
            if moved or not demand.specifier.contains(pin.version, prereleases=True):
                del pins[name]
    return pins
