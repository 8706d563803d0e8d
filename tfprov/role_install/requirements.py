"""Reads ansible-galaxy's requirements.yml, and the dependencies of roles and collections."""

import os
import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from tfprov.errors import InputError, Position
from tfprov.hosts.agent.logins import split_login
from tfprov.language.collections import COLLECTION_NAME
from tfprov.language.loader import Loader, shown
from tfprov.language.preflights import GALAXY_RECEIPT
from tfprov.language.roles import (
    ARCHIVE_SUFFIX,
    BUNDLED_PREFIX,
    GALAXY_NAME,
    is_location,
    name_from_source,
)
from tfprov.language.source import (
    expect_list,
    expect_mapping,
    expect_text,
    position_of,
    unknown_keys,
)
from tfprov.role_install import versions
from tfprov.role_install.lock import Pin
from tfprov.urls import without_login
from tfprov.values import as_text

ROLE_NAME = re.compile(r"\w[\w.+-]*")
DEFAULT_SERVER = "https://galaxy.ansible.com"
WEB = ("http://", "https://")
GIT = ("git+", "git@", "git:", "ssh:")
ROLE_KEYS = ("src", "scm", "version", "name", "role")
COLLECTION_KEYS = ("name", "version", "source", "type", "signatures")

Kind = Literal["galaxy", "git", "archive", "folder"]
COLLECTION_TYPES: dict[str, Kind] = {
    "galaxy": "galaxy",
    "git": "git",
    "url": "archive",
    "file": "archive",
    "dir": "folder",
    "subdirs": "folder",
}


@dataclass(frozen=True)
class Requirement:
    name: str
    """Empty for a collection that is known only by its location."""
    kind: Kind
    source: str
    """A location, or a name on Galaxy."""
    version: str
    """A tag, branch, commit or release, or a collection's range. Empty if any will do."""
    base: Path = field(compare=False)
    """What a relative `source` starts from."""
    position: Position = field(compare=False)
    server: str = ""
    """The one Galaxy server that a collection is to come from, by its name or URL."""
    subfolder: str = ""
    """Where in a git repository the collections are."""
    is_named_by_user: bool = field(default=False, compare=False)

    @property
    def public_source(self) -> str:
        """The source without a password or token, as it may be stored and shown."""
        is_usual = self.server.rstrip("/").removesuffix("/api") in ("", DEFAULT_SERVER)
        source = self.source if is_usual else self.server
        public = without_login(source) if source.startswith(WEB) else source  # SSH's user is none.
        return f"{public}#{self.subfolder}" if self.subfolder else public

    def is_pinned_by(self, pin: Pin) -> bool:
        """A pin lapses when the requirement itself changes."""
        return (pin.source, pin.version) == (self.public_source, self.version)

    @property
    def login(self) -> tuple[str, str, str]:
        """The location without its login, then the user and the password."""
        has_login = self.source.startswith(WEB) and self.source != without_login(self.source)
        return split_login(self.source) if has_login else (self.location, "", "")

    @property
    def location(self) -> str:
        is_remote = re.match(r"[^/]*:", self.source)
        return self.source if is_remote else str(self.base / os.path.expanduser(self.source))


@dataclass
class Requirements:
    roles: list[Requirement] = field(default_factory=list)
    collections: list[Requirement] = field(default_factory=list)


def read_requirements(path: Path, loader: Loader, includers: tuple[Path, ...] = ()) -> Requirements:
    start, document = Position(shown(path), 1), loader.document(path)
    if path in includers:
        raise InputError("this file includes itself", start)
    parts = document if isinstance(document, dict) else {"roles": document}
    loader.report(unknown_keys(parts, ("roles", "collections"), "key", start))
    needs = Requirements()
    for entry in expect_list(parts.get("roles"), "`roles`", start):
        position = position_of(entry, start)
        with loader.carrying_on():
            if isinstance(entry, dict) and "include" in entry:
                included = path.parent / expect_text(entry["include"], "`include`", position)
                more = read_requirements(included.resolve(), loader, (*includers, path))
                needs.roles += more.roles
                needs.collections += more.collections
                continue
            if isinstance(entry, dict):
                loader.report(unknown_keys(entry, ROLE_KEYS, "key", position))
            needs.roles.append(role_requirement(entry, path.parent, position))
    for entry in expect_list(parts.get("collections"), "`collections`", start):
        position = position_of(entry, start)
        with loader.carrying_on():
            if isinstance(entry, dict):
                loader.report(unknown_keys(entry, COLLECTION_KEYS, "key", position))
            need = collection_requirement(entry, path.parent, position)
            needs.collections.append(replace(need, is_named_by_user=True))
    return needs


def needs_fetching(dependency: Any) -> bool:
    """Whether one of a role's dependencies says where it comes from, or has a Galaxy name."""
    is_mapping = isinstance(dependency, dict)
    if is_mapping:
        dependency = dependency.get("src") or dependency.get("role") or dependency.get("name")
    return isinstance(dependency, str) and (
        is_location(dependency)
        or _is_galaxy_name(dependency.split(",")[0].strip())
        or (is_mapping and "/" in dependency)
    )


def _is_galaxy_name(name: str) -> bool:
    return bool(GALAXY_NAME.fullmatch(name)) and not name.startswith(BUNDLED_PREFIX)


def role_requirement(entry: Any, base: Path, position: Position) -> Requirement:
    given = expect_mapping({"src": entry} if isinstance(entry, str) else entry, "a role", position)
    label = given.get("role") or given.get("name")
    written = expect_text(given.get("src") or label, "`src`", position)
    source, version, *_ = [*map(str.strip, written.split(",")), ""]
    is_name = _is_galaxy_name(source) and "scm" not in given
    is_on_galaxy = is_name and not _is_local_source(base / source)
    own_name = source if is_on_galaxy and written.count(",") < 2 else name_from_source(written)
    name = as_text(label) if label and given.get("src") else own_name
    if not ROLE_NAME.fullmatch(name):
        raise InputError(f"'{name}' cannot be the name of a role's folder", position)
    if given.get("scm", "git") != "git":
        raise InputError("only `scm: git` is supported", position)
    is_git = "scm" in given or source.startswith(GIT)
    source = source.removeprefix("git+")
    version = as_text(given["version"]) if given.get("version") is not None else version
    local = base / os.path.expanduser(source)
    kind: Kind
    if is_on_galaxy:
        kind = "galaxy"
    elif ARCHIVE_SUFFIX.search(source) and not is_git:
        kind = "archive"
    elif is_git or is_location(source) or (version and os.path.isdir(local / ".git")):
        kind = "git"
    elif os.path.isdir(local):
        kind = "folder"
    else:
        hint = "" if "/" in source else "A role on Galaxy is named OWNER.ROLE."
        raise InputError(f"'{source}' is no git URL, archive or folder", position, hint)
    return Requirement(str(name), kind, str(source), str(version), base, position)


def _is_local_source(path: Path) -> bool:
    """Beside roles/requirements.yml, a role from Galaxy is installed where a source would lie."""
    return os.path.exists(path) and not os.path.exists(path / GALAXY_RECEIPT)


def collection_requirement(entry: Any, base: Path, position: Position) -> Requirement:
    given = {"name": entry} if isinstance(entry, str) else entry
    given = expect_mapping(given, "a collection", position)
    if given.get("signatures"):
        hint = "Leave them out: the lock file pins the collection's files."
        raise InputError("tfprov does not check `signatures`", position, hint)
    name = str(expect_text(given.get("name") or given.get("source"), "`name`", position))
    source = str(expect_text(given.get("source") or name, "`source`", position))
    version = "" if given.get("version") in (None, "*") else str(as_text(given["version"]))
    kind = _collection_kind(given.get("type"), name, source, base, position)
    if kind != "git" and not versions.is_range(version):
        hint = "Write one such as 1.2.0, or '>=1.2.0,<2.0.0'."
        raise InputError(f"{version!r} is no version or range of versions", position, hint)
    if kind == "galaxy":
        if not COLLECTION_NAME.fullmatch(name):
            raise InputError(f"{without_login(name)!r} is not NAMESPACE.COLLECTION", position)
        server = source if source != name else ""
        return Requirement(name, kind, name, version, base, position, server)
    name = name if name != source and COLLECTION_NAME.fullmatch(name) else ""
    subfolder = ""
    if kind == "git":
        source, _, inline = source.removeprefix("git+").partition(",")
        source, _, subfolder = source.partition("#")
        version, subfolder = inline or version, subfolder.strip("/")
        if ".." in subfolder.split("/"):
            raise InputError("the folder after `#` leads out of the repository", position)
    return Requirement(name, kind, source, version, base, position, subfolder=subfolder)


def _collection_kind(given: object, name: str, source: str, base: Path, position: Position) -> Kind:
    if given is not None:
        if str(given) not in COLLECTION_TYPES:
            raise InputError(f"`type` must be one of {', '.join(COLLECTION_TYPES)}", position)
        return COLLECTION_TYPES[str(given)]
    if COLLECTION_NAME.fullmatch(source):
        return "galaxy"
    if source.startswith(GIT) or source.endswith(".git"):
        return "git"
    if ARCHIVE_SUFFIX.search(source):
        return "archive"
    if COLLECTION_NAME.fullmatch(name) and (source.startswith(WEB) or "/" not in source):
        return "galaxy"
    if source.startswith(WEB):
        return "archive"
    return "folder" if os.path.isdir(base / os.path.expanduser(source)) else "galaxy"
