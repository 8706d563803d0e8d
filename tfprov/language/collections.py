"""Finds installed collections, and the roles and playbooks in them."""

import os
import re
import subprocess
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path

from tfprov.bridge.installation import AnsibleFailed, find_program, python_of
from tfprov.errors import InputError, Position
from tfprov.language.loader import visible_children
from tfprov.language.source import expect_text, is_template, listed, position_of

TREE = "ansible_collections"
"""The folder, in each search path, that holds NAMESPACE/NAME."""
SYSTEM_PATH = Path("/usr/share/ansible/collections")
USUAL_PATHS = (Path("~/.ansible/collections"), SYSTEM_PATH)
COLLECTION_NAME = re.compile(r"[A-Za-z_]\w*\.[A-Za-z_]\w*", re.ASCII)
FULL_NAME = re.compile(rf"({COLLECTION_NAME.pattern})\.([^/]+)", re.ASCII)
ENGINE_COLLECTIONS = ("ansible.builtin", "ansible.legacy")
"""These stand in a `collections:` list, but in no folder."""
PLAYBOOK_SUFFIX = re.compile(r"\.ya?ml$")


class Collections:
    """The search paths of a run. As in Ansible, a collection's first copy hides the others."""

    def __init__(self, configured: Sequence[Path] = (), with_packaged: bool = True) -> None:
        """`with_packaged` takes in those that came with the user's `ansible` package."""
        self._beside: list[Path] = []
        self._configured = [search_path(at.expanduser()) for at in configured or USUAL_PATHS]
        self._with_packaged = with_packaged

    def add_beside(self, playbook_folder: Path) -> None:
        """Take in a playbook's `collections/`, or the tree that the playbook is itself part of."""
        home = collection_around(playbook_folder)
        path = home.parents[2] if home else playbook_folder / "collections"
        if path not in (known := self._configured if home else self._beside):
            known.append(path)

    @property
    def paths(self) -> list[Path]:
        """In order, the folders that hold an `ansible_collections`, but for Ansible's own."""
        every = dict.fromkeys([*self._beside, *self._configured])
        return [path for path in every if os.path.isdir(path / TREE)]

    def locate(self, name: str, or_packaged: bool = True) -> Path | None:
        """Return the folder of the collection NAMESPACE.NAME."""
        if name in ENGINE_COLLECTIONS or not COLLECTION_NAME.fullmatch(name):
            return None
        folders = (folder_of(name, path) for path in self._every_path(or_packaged))
        return next(filter(os.path.isdir, folders), None)

    def installed(self) -> dict[str, Path]:
        """Map the name of each collection in `paths` to its folder."""
        found: dict[str, Path] = {}
        for path in self.paths:
            for namespace in filter(os.path.isdir, visible_children(path / TREE)):
                for folder in filter(os.path.isdir, visible_children(namespace)):
                    if COLLECTION_NAME.fullmatch(name_of(folder)):
                        found.setdefault(name_of(folder), folder)
        return found

    def role_folders(self, name: str, among: Iterable[str], or_packaged: bool) -> Iterator[Path]:
        """Yield where a role may be: by its full name, or in each of some collections."""
        if full := FULL_NAME.fullmatch(name):
            among, name = [full[1]], full[2].replace(".", "/")
        elif "/" in name or name.startswith((".", "~")):
            return
        for home in filter(None, (self.locate(each, or_packaged) for each in among)):
            yield home / "roles" / name

    def playbook(self, name: str) -> Path | None:
        """Find NAMESPACE.COLLECTION.PLAYBOOK, in which further dots stand for folders."""
        stem = PLAYBOOK_SUFFIX.sub("", name)
        if not (full := FULL_NAME.fullmatch(stem)) or not (home := self.locate(full[1])):
            return None
        suffixes = [name.removeprefix(stem)] if stem != name else ["", ".yml", ".yaml"]
        paths = (home / "playbooks" / (full[2].replace(".", "/") + end) for end in suffixes)
        return next(filter(os.path.isfile, paths), None)

    def _every_path(self, or_packaged: bool) -> Iterator[Path]:
        yield from self.paths
        if or_packaged and self._with_packaged:
            yield from _ansibles_import_path()


@cache
def _ansibles_import_path() -> list[Path]:
    """Ask the Python of the user's Ansible, which need not import Ansible to answer."""
    if not (program := find_program()):
        return []
    script = "import os, sys; sys.stdout.write(os.pathsep.join(sys.path))"
    try:
        said = subprocess.check_output(
            [*python_of(program), "-c", script], stdin=subprocess.DEVNULL
        )
    except (OSError, subprocess.CalledProcessError, AnsibleFailed) as error:
        raise InputError(f"cannot look for the collections of {program}: {error}") from None
    return [Path(path) for path in os.fsdecode(said).split(os.pathsep) if path]


def search_path(path: Path) -> Path:
    """A search path may be written with or without its `ansible_collections`."""
    return path.parent if path.name == TREE else path


def folder_of(name: str, path: Path) -> Path:
    return path.joinpath(TREE, *name.split("."))


def name_of(collection: Path) -> str:
    return f"{collection.parent.name}.{collection.name}"


def collection_around(path: Path) -> Path | None:
    """Return the folder of the collection that a path lies in."""
    return next((at for at in (path, *path.parents) if at.parent.parent.name == TREE), None)


def own_collections(playbook_folder: Path) -> tuple[str, ...]:
    """A playbook that is part of a collection looks for short names there."""
    home = collection_around(playbook_folder)
    return (name_of(home),) if home else ()


def collections_in(value: object, position: Position) -> list[str]:
    """Read the `collections` of a play, block, task or role."""
    for name in listed(value):
        if is_template(expect_text(name, "a collection's name", position)):
            message = "a collection's name cannot be a template"
            raise InputError(message, position_of(name, position))
    return listed(value)
