"""Reads a requirements file as pip does, and refuses what cannot be honoured on another machine."""

import json
import re
import shlex
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from packaging.requirements import Requirement
from packaging.utils import parse_wheel_filename

from tfprov.errors import InputError, Position, did_you_mean
from tfprov.urls import without_login

MAX_DEPTH = 10
SHORT = {
    "-r": "--requirement",
    "-c": "--constraint",
    "-e": "--editable",
    "-i": "--index-url",
    "-f": "--find-links",
}
INCLUDES = ("--requirement", "--constraint")
PLACES = ("--index-url", "--extra-index-url", "--find-links")
WITH_VALUE = (*INCLUDES, *PLACES, "--trusted-host", "--no-binary", "--only-binary", "--hash")
SWITCHES = ("--no-index", "--pre", "--prefer-binary", "--require-hashes")
COMMENT = re.compile(r"(^|\s)#.*")
URL = re.compile(r"[a-z][a-z0-9+]*://", re.I)
HASH = re.compile(r"sha(256:[0-9a-f]{64}|384:[0-9a-f]{96}|512:[0-9a-f]{128})", re.I)
USE_A_URL = "The hosts do not have your folders. Write `NAME @ URL`, of a wheel or a repository."


class Entry(NamedTuple):
    text: str
    """A requirement in its standard form."""
    hashes: tuple[str, ...] = ()
    position: Position | None = None

    @property
    def for_pip(self) -> str:
        return " ".join([self.text, *(f"--hash={digest}" for digest in self.hashes)])


@dataclass
class PackageList:
    requirements: list[Entry] = field(default_factory=list)
    constraints: list[Entry] = field(default_factory=list)
    options: list[str] = field(default_factory=list)
    """Lines for pip, such as `--index-url URL`."""

    @property
    def checks_hashes(self) -> bool:
        entries = [*self.requirements, *self.constraints]
        return "--require-hashes" in self.options or any(entry.hashes for entry in entries)


def read_list(path: Path, read: Callable[[Path], bytes] = Path.read_bytes) -> PackageList:
    """Return all that a file and those that it includes ask for."""
    found = PackageList()

    def include(path: Path, entries: list[Entry], chain: tuple[Path, ...], at: Position) -> None:
        if path.resolve() in chain:
            raise InputError(f"{path} includes itself", at)
        if len(chain) > MAX_DEPTH:
            raise InputError(f"files include each other more than {MAX_DEPTH} deep", at)
        try:
            content = read(path)
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}", at) from None
        for number, line in _lines(content):
            here = Position(str(path), number)
            requirement, *rest = re.split(r"(?:^|\s)(?=-)", line, maxsplit=1)
            options = list(_options("".join(rest), here))
            if requirement:
                entries.append(_entry(requirement.strip(), options, here))
                continue
            for name, value in options:
                if name not in INCLUDES:
                    found.options.append(_for_pip(name, value, here))
                elif URL.match(value):
                    raise InputError(f"{name} takes no URL", here, "Keep a copy beside this file.")
                else:
                    kind = found.requirements if name == "--requirement" else found.constraints
                    include(path.parent / value, kind, (*chain, path.resolve()), here)

    include(path, found.requirements, (), Position(str(path)))
    for entry in found.constraints:
        if Requirement(entry.text).extras:
            raise InputError("a constraint cannot have extras", entry.position)
    return found


def decoded(content: bytes) -> str:
    """UTF-8, or what a byte order mark says: PowerShell's `>` writes UTF-16."""
    return content.decode(json.detect_encoding(content), "replace")


def _lines(content: bytes) -> Iterator[tuple[int, str]]:
    """Join continued lines, under the number of the first, and drop comments."""
    first, joined = 0, ""
    for number, line in enumerate([*decoded(content).splitlines(), ""], 1):
        first = first or number
        line = "" if line.lstrip().startswith("#") else line
        joined += line.removesuffix("\\")
        if not line.endswith("\\"):
            if text := COMMENT.sub("", joined).strip():
                yield first, text
            first, joined = 0, ""


def _options(text: str, at: Position) -> Iterator[tuple[str, str]]:
    try:
        words = iter(shlex.split(text))
    except ValueError as error:
        raise InputError(f"cannot read the options: {str(error).lower()}", at) from None
    for word in words:
        name, _, value = word.partition("=")
        if word[:2] in SHORT:
            name, value = SHORT[word[:2]], word[2:]
        if name == "--editable":
            raise InputError("an editable install is not supported", at, USE_A_URL)
        if name in WITH_VALUE:
            if not (value := value or next(words, "")):
                raise InputError(f"{name} needs a value", at)
        elif word not in SWITCHES:
            hint = did_you_mean(name, [*WITH_VALUE, *SWITCHES])
            shown = without_login(word).partition("=")[0]
            raise InputError(f"{shown} is not supported in a requirements file", at, hint)
        yield name, value


def _for_pip(name: str, value: str, at: Position) -> str:
    if name == "--hash":
        raise InputError("--hash belongs to no requirement", at, "End the line before with `\\`.")
    if name in PLACES and not (URL.match(value) or value.startswith(("/", "${"))):
        raise InputError(f"{name} needs a URL, or an absolute path on the hosts", at)
    return f"{name} {shlex.quote(value)}" if value else name


def _entry(text: str, options: list[tuple[str, str]], at: Position) -> Entry:
    for name, value in options:
        if name != "--hash":
            raise InputError(f"{name} must have a line of its own", at)
        if not HASH.fullmatch(value):
            raise InputError("--hash needs a digest, as sha256:DIGEST", at)
    if URL.match(text):
        text = f"{_name_in(text.split()[0].rstrip(';'), at)} @ {text}"
    elif re.match(r"[./~]|\w:\\|[^@;]*(/|\.(whl|zip|tar\.gz)$)", text):
        raise InputError(f"{without_login(text)!r} is a path", at, USE_A_URL)
    try:
        requirement = Requirement(re.sub(r"(://\S+); ", r"\1 ; ", text))
        url = urlsplit(requirement.url or "")
        if requirement.marker:
            requirement.marker.evaluate()  # some comparisons parse, and mean nothing
    except (ValueError, KeyError):
        problem = f"{without_login(text)!r} is not a requirement such as scipy==1.11.4"
        raise InputError(problem, at) from None
    if requirement.url and not url.scheme:
        raise InputError(f"{requirement.name} comes from a path", at, USE_A_URL)
    if "${" in url.path:
        raise InputError("a variable may stand for a URL's login or server, not its path", at)
    return Entry(str(requirement), tuple(value.lower() for _, value in options), at)


def _name_in(url: str, at: Position) -> str:
    if egg := re.search(r"[#&]egg=([^&]+)", url):
        return egg[1]
    with suppress(ValueError):
        return parse_wheel_filename(unquote(urlsplit(url).path.rpartition("/")[2]))[0]
    raise InputError("the URL does not say which package it holds", at, "Write `NAME @ URL`.")
