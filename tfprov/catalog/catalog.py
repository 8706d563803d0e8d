"""The modules that one run can use."""

from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from tfprov.api.module import Module
from tfprov.bridge.finding import Found, ModuleSource
from tfprov.bridge.modules import Bridged, bridged
from tfprov.catalog import native, own
from tfprov.catalog.unsupported import is_unsupported
from tfprov.errors import InputError, Position, did_you_mean
from tfprov.language import keywords
from tfprov.language.actions import STRUCTURAL
from tfprov.language.loader import shown
from tfprov.language.plugins import is_action_plugin, own_modules
from tfprov.language.roles import RoleFinder, own_folder
from tfprov.language.tasks import Inherited
from tfprov.names import BUILTIN, GENERAL, LEGACY, OURS, POSIX, short_name


class Entry(NamedTuple):
    name: str
    """What reports call it."""
    module: type[Module]


class Catalog:
    def __init__(self, role_finder: RoleFinder) -> None:
        self.role_finder = role_finder
        self._bridged: dict[tuple[str, tuple[str, ...], Found | None], type[Bridged]] = {}

    def names(self) -> Collection[str]:
        return [*native.module_files(), *self.role_finder.plugins.own_modules]

    def module(self, name: str, inherited: Inherited, position: Position) -> Entry | None:
        """Ask each provider in turn. A bundled task never means a lab's module."""
        if not inherited.is_bundled and (path := self._own_file(name, inherited, position)):
            return Entry(path.stem, own.load(path))
        short = short_name("module", name)
        shown_name = short.removeprefix(f"{GENERAL}.").removeprefix(f"{POSIX}.")
        if short in STRUCTURAL:
            return None
        if not inherited.is_bundled and (theirs := self._before_ours(name, inherited)):
            return Entry(shown_name, theirs)
        if module := native.find_module(name):
            return Entry(short, module)
        theirs = self._through_ansible(name, inherited.collections)
        # A name that is plainly a module's is taken on trust, since no host may ever reach it.
        collection = name.rpartition(".")[0]
        is_foreign = "." in collection and collection not in (BUILTIN, LEGACY, GENERAL, POSIX)
        if is_unsupported(short) or is_foreign or theirs.source.exists():
            return Entry(shown_name, theirs)
        listed = set(inherited.collections) - {BUILTIN, LEGACY}
        may_be_theirs = not collection and not all(map(self.role_finder.collections.locate, listed))
        is_slip = did_you_mean(name, [*keywords.TASK, *self.names()])
        return Entry(name, theirs) if may_be_theirs and not is_slip else None

    def counterpart(self, name: str, module: type[Module]) -> type[Bridged] | None:
        """Return Ansible's module that one of ours stands for."""
        if not module.__module__.startswith("tfprov.builtin."):
            return None
        return self._through_ansible(f"{BUILTIN}.{name}")

    def _before_ours(self, name: str, inherited: Inherited) -> type[Bridged] | None:
        """As in Ansible, a short name is looked for in the listed collections, then `library`."""
        for collection in () if "." in name else inherited.collections:
            if collection == BUILTIN and native.find_module(name):
                return None
            if collection == LEGACY:
                break
            full = f"{collection}.{name}"
            if short_name("module", full) == full and self._is_in(collection, name):
                return self._through_ansible(full)
        if not (path := self.role_finder.plugins.file_of("module", name)):
            return None
        action = shown(path) if is_action_plugin(path) else None
        return self._through_ansible(name, known=Found(path.stem, str(path), action))

    def _is_in(self, collection: str, name: str) -> bool:
        home = self.role_finder.collections.locate(collection)
        files = (f"plugins/{kind}/{name}.py" for kind in ("modules", "action"))
        return home is not None and any((home / file).exists() for file in files)

    def _through_ansible(
        self, name: str, collections: tuple[str, ...] = (), known: Found | None = None
    ) -> type[Bridged]:
        key = (str(name), () if "." in name else collections, known)
        if key not in self._bridged:
            companion = self.role_finder.plugins.companion
            companion.collection_folders = self.role_finder.collections.paths
            self._bridged[key] = bridged(ModuleSource(companion, *key))
        return self._bridged[key]

    def _own_file(self, name: str, inherited: Inherited, position: Position) -> Path | None:
        collection, _, short = name.removeprefix(f"{LEGACY}.").rpartition(".")
        if not collection:
            paths = self._nearest(short, inherited)
        elif short_name("module", name) == name:
            paths = self._of_role(collection, short, inherited, position)
        else:
            return None
        if paths and (short in STRUCTURAL or native.find_module(short)):
            hint = f"Rename {shown(paths[0])}. For tfprov's module, write {OURS}.{short}."
            raise InputError(f"tfprov has a module '{short}' too", position, hint)
        if len(paths) > 1:
            hint = f"There are {' and '.join(map(shown, paths))}. For a role's, write ROLE.{short}."
            raise InputError(f"more than one module is called '{short}'", position, hint)
        return paths[0] if paths else None

    def _nearest(self, name: str, inherited: Inherited) -> list[Path]:
        """The one of the task's role, or outside roles of its playbook, hides all the others."""
        if not (paths := self.role_finder.plugins.own_modules.get(name)):
            return []
        home = inherited.roles[0].path if inherited.roles else own_folder(inherited.folders[-1])
        return [path for path in paths if path.parents[1] == home] or paths

    def _of_role(
        self, role: str, name: str, inherited: Inherited, position: Position
    ) -> list[Path]:
        """`ROLE.NAME` needs the role to be at hand, but not to be part of the play."""
        folder, beside = inherited.folders[-1], next(iter(inherited.roles), None)
        home = self.role_finder.locate(role, folder, beside)
        paths = [path for path in own_modules(home) if path.stem == name] if home else []
        if paths:
            self.role_finder.find(role, folder, position, beside)  # It is checked as any role is.
        return paths
