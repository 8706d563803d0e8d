"""The small changes that an old tree needs to build today, from fixes.yml."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from importlib import resources

import yaml
from pydantic import Field

from tfprov.gpu.releases.gpus import Record
from tfprov.gpu.releases.versions import within
from tfprov.gpu.source.rules.tree import FIXES_FILE, Files


class Fix(Record):
    """It replaces text instead of patching, so it passes over what a user has already mended."""

    name: str
    """What the manifest calls it."""
    first: str | None = Field(None, alias="from")
    last: str = Field(alias="to")
    """Releases of TensorFlow, both included."""
    glibc_from: str | None = None
    """The oldest C library with which a builder needs it."""
    files: tuple[str, ...] = ()
    """A release may have only one of them."""
    replace: Mapping[str, str] = {}
    """Regular expressions, each with its replacement."""
    unless: str | None = None
    """Text that only a mended file has."""
    unanswered: tuple[str, ...] = ()
    """Switches of ./configure that must be unset to be off."""

    def mended(self, text: str) -> str:
        if self.unless and self.unless in text:
            return text
        for pattern, replacement in self.replace.items():
            text = re.sub(pattern, replacement, text, flags=re.M)
        return text


@cache
def _table() -> list[Fix]:
    entries = yaml.safe_load(resources.files(__package__).joinpath("fixes.yml").read_text())
    return [Fix(**entry) for entry in entries]


def needed(version: str, glibc: str) -> list[Fix]:
    return [
        fix
        for fix in _table()
        if within(version, fix.first, fix.last) and within(glibc, fix.glibc_from, None)
    ]


def files_of(fixes: Sequence[Fix]) -> list[str]:
    return [FIXES_FILE, *(name for fix in fixes for name in fix.files)]


def changes(fixes: Sequence[Fix], files: Files) -> dict[str, str]:
    """Return the new text of those of `files_of(fixes)` that change, with FIXES_FILE first."""
    texts = {FIXES_FILE: ""} | dict(files)
    for fix in fixes:
        mended = {name: fix.mended(texts[name]) for name in fix.files if name in texts}
        has_effect = fix.unanswered or any(text != texts[name] for name, text in mended.items())
        if has_effect and fix.name not in texts[FIXES_FILE].split():
            texts[FIXES_FILE] += f"{fix.name}\n"
        texts |= mended
    return {name: text for name, text in texts.items() if text != files.get(name, "")}
