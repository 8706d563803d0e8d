"""Finds a lab's own modules, and its plugins for Ansible. It runs neither."""

import ast
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from weakref import WeakKeyDictionary

from tfprov.bridge.companion import Companion
from tfprov.errors import InputError, Position
from tfprov.language.loader import Loader, shown
from tfprov.names import LEGACY

KINDS = {
    "library": "module",
    "action_plugins": "module",
    **{
        f"{kind}_plugins": kind
        for kind in (
            *("filter", "test", "lookup", "vars"),
            *("become", "cache", "connection", "inventory", "shell", "strategy"),
        )
    },
}
"""Callback plugins are left out, since they affect only Ansible's display."""
IN_EVERY_RUN = {
    "become": {"sudo"},
    "cache": {"memory"},
    "connection": {"local", "ssh"},
    "inventory": {"auto", "host_list", "ini", "script", "yaml"},
    "module": {"normal"},
    "shell": {"sh"},
    "strategy": {"linear"},
}
"""Ansible's plugins that act without being named."""
CALLS = {
    "gather_facts": ("setup",),
    "package": ("apt",),
    "service": ("systemd",),
    "shell": ("command",),
    "template": ("copy",),
}
"""The modules to which others of Ansible's hand their work."""
CORE_ACTIONS = {
    *("add_host", "assemble", "assert", "async_status", "command", "copy", "debug", "fail"),
    *("fetch", "gather_facts", "group_by", "include_vars", "package", "pause", "raw", "reboot"),
    *("script", "service", "set_fact", "shell", "template", "unarchive", "uri"),
}
"""Under Ansible, these names mean its action plugin, even if `library` has such a module."""
NOT_MODULES = {".json", ".md", ".ps1", ".pyc", ".rst", ".txt", ".yaml", ".yml"}
OWN_FOLDER = "modules"
IMPORTS_TFPROV = re.compile(rb"^[ \t]*(from|import) +tfprov\b", re.MULTILINE)

_companions: WeakKeyDictionary[Loader, Companion] = WeakKeyDictionary()


def companion_of(loader: Loader) -> Companion:
    """Return the one companion of the run that a loader reads for."""
    return _companions.setdefault(loader, Companion())


class Plugins:
    """As in Ansible, a role's plugins serve the whole run, also tasks that were read before."""

    def __init__(self, loader: Loader, configured: Mapping[str, Sequence[Path]]) -> None:
        self._loader, self.companion = loader, companion_of(loader)
        self.own_modules: dict[str, list[Path]] = {}
        """By name, those of the playbooks and roles that have been read so far."""
        self._found: dict[tuple[str, str], Path] = {}
        self._used: dict[tuple[str, str], Position] = {}
        self._visited: set[Path] = set()
        home = Path(os.environ.get("ANSIBLE_HOME", "~/.ansible")).expanduser()
        for name in KINDS:
            short = "modules" if name == "library" else name.removesuffix("_plugins")
            usual = [at / "plugins" / short for at in (home, Path("/usr/share/ansible"))]
            for folder in configured.get(name) or usual:
                self._add(name, folder)

    def add_beside(self, folder: Path) -> None:
        """Take in the plugins of a playbook's or a role's folder."""
        if folder not in self._visited:
            self._visited.add(folder)
            self.companion.plugin_homes.append(folder)
            for path in own_modules(folder):
                self.own_modules.setdefault(path.stem, []).append(path)
            for name in KINDS:
                self._add(name, folder / name)

    def file_of(self, kind: str, written: str) -> Path | None:
        """Return the lab's own plugin that a name means. `ansible.builtin.NAME` never means one."""
        return self._found.get((kind, written.removeprefix(f"{LEGACY}.")))

    @property
    def serve_templates(self) -> bool:
        return any(kind in ("filter", "test", "lookup") for kind, _ in self._found)

    def use(self, kind: str, written: str, position: Position) -> None:
        """Raise if the name means a plugin. `ansible.builtin.NAME` never does."""
        name = written.removeprefix(f"{LEGACY}.")
        for each in (name, *(CALLS.get(name, ()) if kind == "module" else ())):
            if not (path := self._found.get((kind, each))):
                self._used.setdefault((kind, each), position)
            elif kind != "module" or each != name or not _stands_alone(path):
                raise _refusal(kind, each, path, position)

    def _add(self, folder_name: str, folder: Path) -> None:
        kind = KINDS[folder_name]
        if kind == "vars":
            self._loader.report(refusals_of_variable_plugins(folder))
            return
        for path in _files_in(folder, "*" if folder_name == "library" else "*.py"):
            if kind == "module" and _is_for_tfprov(folder.parent / OWN_FOLDER / f"{path.stem}.py"):
                continue  # A role may bring a module for each of the two programs.
            for name in _names_in(path, kind):
                if folder_name == "action_plugins":  # It would run in its module's place.
                    self._found.pop((kind, name), None)
                self._found.setdefault((kind, name), path)
                if name in IN_EVERY_RUN.get(kind, ()):
                    message = f"this would replace Ansible's own '{name}', and plugins are not run"
                    place = Position(shown(path))
                    self._loader.report([InputError(message, place, "Move it away.")])
                elif position := self._used.get((kind, name)):
                    self._loader.report([_refusal(kind, name, path, position)])


def own_modules(folder: Path) -> list[Path]:
    """List the modules that a role's or a playbook's folder has for tfprov."""
    paths = (folder / OWN_FOLDER).glob("[!_.]*.py") if os.path.isdir(folder / OWN_FOLDER) else ()
    return sorted(filter(_is_for_tfprov, paths))


def is_action_plugin(path: Path) -> bool:
    return path.parent.name in ("action_plugins", "action")


def _stands_alone(path: Path) -> bool:
    """Whether a task that names this file means it, and not a plugin of Ansible's that calls it."""
    return is_action_plugin(path) or not (path.stem in CORE_ACTIONS or _is_for_tfprov(path))


def _is_for_tfprov(path: Path) -> bool:
    """Told from the text, since importing a module of Ansible's may set it to work."""
    return (
        os.path.isfile(path)
        and os.access(path, os.R_OK)
        and bool(IMPORTS_TFPROV.search(path.read_bytes()))
    )


def refusals_of_variable_plugins(folder: Path) -> Iterator[InputError]:
    hint = "Give its variables by `group_vars` or by an inventory script, and move it away."
    for path in _files_in(folder, "*.py"):
        message = "this plugin would set variables under Ansible, and plugins are not run"
        yield InputError(message, Position(shown(path)), hint)


def _refusal(kind: str, name: str, path: Path, position: Position) -> InputError:
    if kind == "module" and _is_for_tfprov(path):
        hint = f"Move it to a folder `{OWN_FOLDER}` in the role, or beside the playbook."
        return InputError(
            f"{shown(path)} is for tfprov, but lies among Ansible's modules", position, hint
        )
    if kind == "module":
        message = f"the module '{name}' is a plugin, which cannot take the place of tfprov's here"
        hint = f"Rename {shown(path)}, or write ansible.builtin.NAME for the built-in module."
        return InputError(message, position, hint)
    hint = f"Ansible would use {shown(path)}. For a built-in {kind}, write ansible.builtin.{name}."
    return InputError(f"the {kind} '{name}' is a plugin, and plugins are not run", position, hint)


def _files_in(folder: Path, pattern: str) -> list[Path]:
    paths = sorted(folder.rglob(pattern)) if os.path.isdir(folder) else []
    return [
        path
        for path in paths
        if path.is_file() and path.suffix not in NOT_MODULES and path.stem != "__init__"
        if not path.name.startswith(".") and not path.name.endswith("~")
    ]


def _names_in(path: Path, kind: str) -> set[str]:
    if kind not in ("filter", "test"):
        return {path.stem.removeprefix("_")}
    with suppress(OSError, SyntaxError, ValueError):  # Ansible passes over such a file too.
        tree = ast.parse(path.read_bytes())
        for node in ast.walk(tree):
            if isinstance(node, ast.ClassDef) and node.name == f"{kind.title()}Module":
                functions = (each for each in ast.walk(tree) if isinstance(each, ast.FunctionDef))
                return set(_keys(node)) or {*_keys(tree), *(each.name for each in functions)}
    return set()


def _keys(tree: ast.AST) -> Iterator[str]:
    """Yield the keys of the dicts that some code builds, without running it."""
    for node in ast.walk(tree):
        match node:
            case ast.Dict(keys=keys):
                yield from (str(key.value) for key in keys if isinstance(key, ast.Constant))
            case ast.Call(func=ast.Name(id="dict"), keywords=keywords):
                yield from (keyword.arg for keyword in keywords if keyword.arg)
            case ast.Subscript(slice=ast.Constant(value=str(key)), ctx=ast.Store()):
                yield key
