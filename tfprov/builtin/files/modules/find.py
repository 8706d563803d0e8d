import re
from typing import Annotated, ClassVar, Literal, Self

from pydantic import BeforeValidator, PositiveInt, model_validator

from tfprov.api.module import Context, Module, Plan, TextList
from tfprov.builtin.files.attributes import Algorithm, Encoding, Mode, Regex, check_regex
from tfprov.builtin.files.remote import find
from tfprov.hosts.host import HostView


def _in_units(**units: int) -> BeforeValidator:
    def parse(value: object) -> int:
        match = re.fullmatch(rf"(-?\d+)([{''.join(units)}]?)", str(value).lower())
        if not match:
            raise ValueError(f"expected a whole number, and perhaps one of {', '.join(units)}")
        return int(match[1]) * units.get(match[2], 1)

    return BeforeValidator(parse)


Seconds = Annotated[int, _in_units(s=1, m=60, h=3600, d=86400, w=7 * 86400)]
Bytes = Annotated[int, _in_units(b=1, k=2**10, m=2**20, g=2**30, t=2**40)]


class Find(Module):
    """Lists what is in folders. The result has `matched`, and `files` as `stat` describes them."""

    aliases: ClassVar = {
        **dict.fromkeys(("path", "name"), "paths"),
        **dict.fromkeys(("checksum", "checksum_algo"), "checksum_algorithm"),
        "pattern": "patterns",
        "exclude": "excludes",
    }

    paths: TextList
    """The folders to look in."""
    patterns: TextList = []
    """Globs, one of which a name must match."""
    excludes: TextList = []
    """Globs that a name must not match."""
    use_regex: bool = False
    """The patterns are regular expressions, matched at the start of a name."""
    file_type: Literal["file", "directory", "link", "any"] = "file"
    """The kind of thing to list."""
    hidden: bool = False
    """List names that start with a dot too."""
    recurse: bool = False
    """Look in the folders below as well."""
    depth: int | None = None
    """The most levels to look through."""
    follow: bool = False
    """Enter links to folders."""
    age: Seconds | None = None
    """At least this old, such as `2w`; with a minus sign, at most."""
    age_stamp: Literal["atime", "ctime", "mtime"] = "mtime"
    """The time that `age` is about."""
    size: Bytes | None = None
    """At least this large, such as `10m`; with a minus sign, at most."""
    mode: Mode | None = None
    """The permissions to have."""
    exact_mode: bool = True
    """If false, any one bit of `mode` will do."""
    contains: Regex | None = None
    """A pattern that the start of some line must match."""
    read_whole_file: bool = False
    """Look for `contains` anywhere in the file."""
    encoding: Encoding = "utf-8"
    """The files' encoding, for `contains`. Those of another are listed in `skipped_paths`."""
    get_checksum: bool = False
    """Add each file's `checksum`."""
    checksum_algorithm: Algorithm = "sha1"
    """The kind of checksum."""
    limit: PositiveInt | None = None
    """Stop after this many matches."""

    @model_validator(mode="after")
    def _patterns_compile(self) -> Self:
        for pattern in self.patterns + self.excludes if self.use_regex else ():
            check_regex(pattern)
        return self

    def plan(self, host: HostView, context: Context) -> Plan:
        result = host.call(find.find, dict(self))
        if skipped := result["skipped_paths"]:
            result["warnings"] = [f"cannot look in {path}: {why}" for path, why in skipped.items()]
        return Plan(result)
