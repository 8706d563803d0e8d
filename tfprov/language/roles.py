"""Finds a role, and reads all of it but its tasks."""

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import chain
from pathlib import Path
from typing import Any

from tfprov.errors import InputError, NotFound, Position, did_you_mean
from tfprov.language.collections import (
    FULL_NAME,
    Collections,
    collection_around,
    collections_in,
    name_of,
)
from tfprov.language.loader import Loader, shown, visible_children
from tfprov.language.plugins import Plugins, own_modules
from tfprov.language.preflights import Preflights
from tfprov.language.source import (
    expect_list,
    expect_mapping,
    expect_text,
    position_of,
    unknown_keys,
)

_PACKAGE = Path(__file__).parent.parent
BUNDLED = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent
"""Holds roles/ and playbooks/: inside an installed package, and beside it in a checkout."""

BUNDLED_PREFIX = "tfprov."
USUAL_ROLE_FOLDERS = ("~/.ansible/roles", "/usr/share/ansible/roles", "/etc/ansible/roles")
META_KEYS = ("dependencies", "allow_duplicates", "argument_specs", "galaxy_info", "collections")
ARCHIVE_SUFFIX = re.compile(r"\.(tar(\.\w+)?|tgz|zip)$")
GALAXY_NAME = re.compile(r"\w[\w-]*\.\w[\w-]*", re.ASCII)
PARTS = ("tasks", "meta", "defaults", "vars", "handlers", "files", "templates")


@dataclass(frozen=True, eq=False)
class Role:
    name: str
    path: Path
    defaults: dict[str, Any]
    variables: dict[str, Any]
    dependencies: list[Any]
    allows_duplicates: bool
    argument_specs: dict[str, dict[str, Any]]
    """For each file of tasks, its descriptions and `options`."""
    collection: str | None = None
    """The one that it is part of."""
    collections: tuple[str, ...] = ()
    """Where its short names are looked for: its own collection, then those of its meta."""

    @property
    def full_name(self) -> str:
        return f"{self.collection}.{self.name}" if self.collection else self.name

    @cached_property
    def is_bundled(self) -> bool:
        return self.path.is_relative_to(BUNDLED / "roles")

    @property
    def declared(self) -> list[str]:
        """The variables that it is meant to be given."""
        options = (spec.get("options", {}) for spec in self.argument_specs.values())
        return [str(name) for names in (self.defaults, *options) for name in names]

    def file(self, part: str, stem: str = "main") -> Path | None:
        return yaml_file(self.path / part / stem)


class RoleFinder:
    """The folders that roles are looked for in. The bundled roles come last."""

    def __init__(
        self,
        loader: Loader,
        folders: Sequence[Path] = (),
        private_variables: bool | None = None,
        plugin_folders: Mapping[str, Sequence[Path]] = {},
        collections: Collections | None = None,
    ) -> None:
        self.collections = collections or Collections()
        self.loader, self.plugins = loader, Plugins(loader, plugin_folders)
        self.private_variables = private_variables
        """Whether a role keeps its variables from the rest of the play, unless it is `public`.
        By default only one that is included does."""
        self.folders = list(folders) or [Path(at).expanduser() for at in USUAL_ROLE_FOLDERS]
        self.preflights = Preflights(loader)
        self.checks: list[Callable[[Role], None]] = []
        """Each sees every role that is read from now on, and may report mistakes."""
        self._roles: dict[Path, Role] = {}

    def find(
        self,
        name: str,
        playbook_folder: Path,
        position: Position,
        beside: Role | None = None,
        among: Sequence[str] = (),
    ) -> Role:
        """`among` names the collections that are asked for a short name, before any folder."""
        # A name such as `someone.git` may only look like a location.
        names = [] if is_location(name) and re.search("[:/,]", name) else [name]
        names += [name_from_source(name)] if is_location(name) else []
        for each in names:
            if path := self.locate(each, playbook_folder, beside, among):
                return self._read(path)
        name = names[0]
        full = FULL_NAME.fullmatch(name)
        if full and not self.collections.locate(full[1]):
            hint = (
                f"The collection {full[1]} is not installed."
                " Name it under `collections:` in requirements.yml, and run `tfprov roles install`."
            )
        else:
            folders = map(shown, self._search_path(playbook_folder, beside))
            looked = ", ".join(dict.fromkeys([full[1]] if full else [*among, *folders]))
            hint = did_you_mean(name, self.available(playbook_folder)) or f"Looked in: {looked}"
        raise NotFound(f"there is no role '{name}'", position, hint)

    def locate(
        self, name: str, playbook_folder: Path, beside: Role | None, among: Sequence[str] = ()
    ) -> Path | None:
        """`tfprov.NAME` is always the bundled role, so that a lab's own NAME can wrap it."""
        self.collections.add_beside(own_folder(playbook_folder))
        places = chain(
            self.collections.role_folders(name, among, or_packaged=False),
            (at / os.path.expanduser(name) for at in self._search_path(playbook_folder, beside)),
            [BUNDLED / "roles" / name.removeprefix(BUNDLED_PREFIX)],
            self.collections.role_folders(name, among, or_packaged=True),
        )
        return next((Path(os.path.abspath(path)) for path in places if is_role(path)), None)

    def available(self, playbook_folder: Path) -> dict[str, Path]:
        """Map each role's name to the folder that the name leads to."""
        self.collections.add_beside(own_folder(playbook_folder))
        found = self._outside_collections(playbook_folder)
        for collection, home in self.collections.installed().items():
            found |= {f"{collection}.{path.name}": path for path in _roles_in(home / "roles")}
        return found

    def _outside_collections(self, playbook_folder: Path) -> dict[str, Path]:
        found: dict[str, Path] = {}
        for folder in [playbook_folder / "roles", *self.folders, BUNDLED / "roles"]:
            for path in _roles_in(folder):
                found.setdefault(path.name, path)
        return found

    def readable(self, playbook_folder: Path) -> Iterator[Role]:
        """Read the roles at hand apart from the run, on which their mistakes have no bearing."""
        apart = RoleFinder(Loader(self.loader.vault_passwords), self.folders)
        for path in self._outside_collections(playbook_folder).values():
            with suppress(InputError):
                yield apart._read(path)

    def _search_path(self, playbook_folder: Path, beside: Role | None) -> list[Path]:
        playbook_folder = own_folder(playbook_folder)
        siblings = [beside.path.parent] if beside else []
        return [playbook_folder / "roles", *self.folders, *siblings, playbook_folder, Path.cwd()]

    def _read(self, path: Path) -> Role:
        if path not in self._roles:
            meta, position = self._meta(path / "meta/main")
            specs = (self._meta(path / "meta/argument_specs")[0] or meta).get("argument_specs")
            home = collection_around(path)
            own = [name_of(home)] if home and path.is_relative_to(home / "roles") else []
            self._roles[path] = Role(
                name=path.name,
                path=path,
                defaults=self.loader.variables_named(path / "defaults/main"),
                variables=self.loader.variables_named(path / "vars/main"),
                dependencies=expect_list(meta.get("dependencies"), "`dependencies`", position),
                allows_duplicates=meta.get("allow_duplicates") is True,
                argument_specs=_specs(specs, "`argument_specs`", position),
                collection=next(iter(own), None),
                collections=(*own, *collections_in(meta.get("collections"), position)),
            )
            with self.loader.lenient(False):  # None of this is checked a second time.
                self.loader.report(unknown_keys(meta, META_KEYS, "key of a role's meta", position))
                self.plugins.add_beside(path)
                for check in self.checks:
                    check(self._roles[path])
        return self._roles[path]

    def _meta(self, stem: Path) -> tuple[dict[str, Any], Position]:
        path = yaml_file(stem)
        return self.loader.variables(path) if path else {}, Position(shown(path or stem))


def _roles_in(folder: Path) -> list[Path]:
    return list(filter(is_role, visible_children(folder))) if os.path.isdir(folder) else []


def _specs(value: object, what: str, outer: Position) -> dict[str, dict[str, Any]]:
    """Check the shape of argument specs, or of their `options`, which is the same."""
    specs = {}
    for name, spec in expect_mapping(value, what, outer).items():
        position = position_of(name, outer)
        specs[name] = spec = dict(expect_mapping(spec, f"`{name}`", position))
        expect_list(spec.get("choices"), "`choices`", position)
        for key in spec.keys() & {"type", "elements"}:
            expect_text(spec[key], f"`{key}`", position)
        if "options" in spec:
            spec["options"] = _specs(spec["options"], "`options`", position)
    return specs


def is_location(text: str) -> bool:
    """Whether a role is named by where it comes from, as in `git+https://host/role.git,v1`."""
    source = text.split(",")[0]
    return ":" in source or source.endswith(".git") or bool(ARCHIVE_SUFFIX.search(source))


def name_from_source(text: str) -> str:
    """Return the name under which `SOURCE[,VERSION[,NAME]]` is installed."""
    source, _, name, *_ = [*map(str.strip, text.split(",")), "", ""]
    last = re.split("[/:]", source.rstrip("/"))[-1]
    return name or ARCHIVE_SUFFIX.sub("", last).removesuffix(".git")


@cache
def is_bundled(playbook_folder: Path) -> bool:
    return playbook_folder.is_relative_to(BUNDLED / "playbooks")


def own_folder(playbook_folder: Path) -> Path:
    """A bundled playbook stands in the current folder."""
    return Path.cwd() if is_bundled(playbook_folder) else playbook_folder


def is_role(path: Path) -> bool:
    """A folder of the same name, such as a `venv` beside the playbook, is not the role."""
    return any(os.path.isdir(path / part) for part in PARTS) or bool(own_modules(path))


def yaml_file(stem: Path) -> Path | None:
    paths = (Path(f"{stem}{suffix}") for suffix in (".yml", ".yaml", ".json", ""))
    return next(filter(os.path.isfile, paths), None)
