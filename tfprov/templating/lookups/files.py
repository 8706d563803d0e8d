"""Lookups that find and read the controller's files."""

import glob
import grp
import itertools
import os
import pwd
import re
import stat
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from jinja2 import Undefined

from tfprov.language.source import listed
from tfprov.templating import containers
from tfprov.templating.rendering import Renderer, Terms
from tfprov.values import as_bool

ACTION_FOLDER = "_tfprov_folder"
"""The variable that names the folder in which a task's module keeps its files, such as `vars`."""


def file(scope: Renderer, terms: Terms, rstrip: bool = True, lstrip: bool = False) -> Terms:
    texts = (scope.read_text(scope.find_file(name)) for name in terms)
    texts = (text.rstrip() if rstrip else text for text in texts)
    return [text.lstrip() if lstrip else text for text in texts]


def template(scope: Renderer, terms: Terms, template_vars: Any = None, **options: Any) -> Terms:
    options.pop("convert_data", None)  # Ansible no longer acts on it either.
    return [
        scope.render_file(
            scope.find_file(name, "templates"),
            {"template_path": name, **(template_vars or {})},
            **options,
        )
        for name in terms
    ]


def first_found(scope: Renderer, terms: Terms, **options: Any) -> Terms:
    """A name that needs an undefined variable is passed over, like one that is absent."""
    tried, folder = [], scope.value(ACTION_FOLDER, "files")
    for term in containers.flatten(_defined(terms)) or [{}]:
        options = {**options, **term} if isinstance(term, Mapping) else options
        names = _names(options.get("files") if isinstance(term, Mapping) else term, "[,;]")
        for name, place in itertools.product(names, _names(options.get("paths"), "[,;:]") or [""]):
            tried.append(os.path.join(place, name))
            if path := scope.file_named(tried[-1], folder):
                return [str(path)]
    if as_bool(options.get("skip", False)):
        return []
    raise ValueError(f"first_found found none of: {', '.join(tried)}")


def _defined(value: Any) -> Any:
    if isinstance(value, list):
        return [_defined(member) for member in value if not isinstance(member, Undefined)]
    return value


def _names(value: Any, separators: str) -> list[str]:
    texts = containers.flatten(_defined(listed(value)))
    if others := [text for text in texts if not isinstance(text, str)]:
        raise ValueError(f"first_found takes names of files and folders, and not {others[0]!r}")
    return [name for text in texts for name in re.split(separators, text)]


def fileglob(scope: Renderer, terms: Terms) -> Terms:
    found = []
    for pattern in terms:
        matches = (
            sorted(glob.glob(os.path.join(glob.escape(str(at)), pattern)))
            for at in scope.folders("files")
        )
        found += next(filter(None, (list(filter(os.path.isfile, paths)) for paths in matches)), [])
    return found


def filetree(scope: Renderer, terms: Terms) -> Terms:
    entries: dict[str, dict[str, Any]] = {}
    for root in filter(None, (scope.file_named(name, "files") for name in terms)):
        for path in sorted(root.rglob("*")):
            entries.setdefault(str(path.relative_to(root)), _describe(path, root))
    return list(entries.values())


def _describe(path: Path, root: Path) -> dict[str, Any]:
    info = path.lstat()
    entry = {"root": str(root), "path": str(path.relative_to(root)), "size": info.st_size}
    entry |= {"mode": f"0{stat.S_IMODE(info.st_mode):03o}", "uid": info.st_uid, "gid": info.st_gid}
    entry |= {"owner": name_of(info.st_uid), "group": name_of(info.st_gid, grp.getgrgid)}
    entry |= {"mtime": info.st_mtime, "ctime": info.st_ctime}
    if path.is_symlink():
        return entry | {"state": "link", "src": os.readlink(path)}
    return entry | (
        {"state": "directory"} if path.is_dir() else {"state": "file", "src": str(path)}
    )


def name_of(number: int, entry_of: Callable[[int], Any] = pwd.getpwuid) -> Any:
    """Return the name of one of the controller's users or groups, or else its number."""
    try:
        return entry_of(number)[0]
    except KeyError:
        return number


def unvault(scope: Renderer, terms: Terms) -> Terms:
    return file(scope, terms, rstrip=False)
