"""A collection's account of itself: galaxy.yml in its source, and MANIFEST.json once built."""

import json
import os
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from tfprov.digests import file_digest
from tfprov.errors import InputError, Position
from tfprov.language.collections import COLLECTION_NAME
from tfprov.language.loader import Loader
from tfprov.language.source import expect_list, expect_mapping
from tfprov.role_install import versions
from tfprov.values import as_text

SOURCE, MANIFEST, FILES = "galaxy.yml", "MANIFEST.json", "FILES.json"
NEVER_BUILT = (
    *(SOURCE, MANIFEST, FILES, "galaxy.yaml", "tests/output", "*.pyc", "*.retry"),
    *("__pycache__", "*/__pycache__", ".tox"),
)
LISTS = ("authors", "tags", "license")
TEXTS = (
    *("namespace", "name", "readme", "description", "license_file"),
    *("repository", "documentation", "homepage", "issues"),
)


@dataclass(frozen=True)
class Manifest:
    name: str
    version: str
    dependencies: dict[str, str]


def collections_under(folder: Path) -> list[Path]:
    """Return the collection that a folder is, or else those right below it."""
    if _is_collection(folder):
        return [folder]
    return sorted(filter(_is_collection, folder.glob("*")))


def _is_collection(folder: Path) -> bool:
    return any(os.path.isfile(folder / name) for name in (SOURCE, MANIFEST))


def read_manifest(collection: Path, position: Position) -> Manifest:
    """Raise ValueError or OSError if the collection is not whole."""
    document = expect_mapping(json.loads((collection / MANIFEST).read_bytes()), MANIFEST, position)
    return _manifest(expect_mapping(document.get("collection_info"), MANIFEST, position), position)


def _manifest(info: dict[str, Any], position: Position) -> Manifest:
    name = f"{info.get('namespace') or ''}.{info.get('name') or ''}"
    version = as_text(info.get("version") or versions.UNKNOWN)
    if not COLLECTION_NAME.fullmatch(name):
        raise InputError(f"{name!r} cannot be the name of a collection", position)
    if version != versions.UNKNOWN and not versions.SEMANTIC.fullmatch(version):
        raise InputError(f"{version!r} cannot be the version of {name}", position)
    needed = expect_mapping(info.get("dependencies"), f"the dependencies of {name}", position)
    return Manifest(
        name, str(version), {str(key): str(as_text(each or "*")) for key, each in needed.items()}
    )


def verify(collection: Path) -> None:
    """Raise ValueError unless the files of a built collection have the checksums that it lists."""
    try:
        listing = json.loads((collection / MANIFEST).read_bytes())["file_manifest_file"]
        for entry in [listing, *json.loads((collection / FILES).read_bytes())["files"]]:
            path = Path(os.path.normpath(collection / entry["name"]))
            if entry["ftype"] == "file" and not (
                path.is_relative_to(collection) and file_digest(path) == entry["chksum_sha256"]
            ):
                raise ValueError(f"{entry['name']!r} does not have the checksum that is listed")
    except (KeyError, TypeError):
        raise ValueError(f"its {MANIFEST} or {FILES} is damaged") from None


def build(source: Path, built: Path, label: str, loader: Loader) -> None:
    """Make of a source folder what ansible-galaxy would install. `label` is for messages."""
    position = Position(f"{label}/{SOURCE}")
    info = loader.parse(loader.read(source / SOURCE), position.file)
    info = expect_mapping(info, SOURCE, position)
    manifest = _manifest(info, position)
    ignored = [
        *NEVER_BUILT,
        f"{manifest.name.replace('.', '-')}-*.tar.gz",
        *map(str, expect_list(info.get("build_ignore"), "`build_ignore`", position)),
    ]
    built.mkdir()
    files = [_entry(built, built)]
    for path in _walk(source, source, ignored):
        copy = built / path.relative_to(source)
        if path.is_symlink() and path.resolve().is_relative_to(source.resolve()):
            copy.symlink_to(os.path.relpath(path.resolve(), path.parent.resolve()))
        elif path.is_dir():
            copy.mkdir()
        else:  # Also for a link to a file elsewhere in the repository.
            shutil.copy(path, copy)
    files += [_entry(path, built) for path in sorted(built.rglob("*")) if path.exists()]
    (built / FILES).write_text(json.dumps({"files": files, "format": 1}, indent=1))
    described = {key: info.get(key) for key in TEXTS} | {key: info.get(key) or [] for key in LISTS}
    described |= {"version": manifest.version, "dependencies": manifest.dependencies}
    document = {"collection_info": described, "file_manifest_file": _entry(built / FILES, built)}
    (built / MANIFEST).write_text(json.dumps(document | {"format": 1}, indent=1, default=str))


def _walk(folder: Path, top: Path, ignored: list[str]) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if not any(fnmatch(str(path.relative_to(top)), pattern) for pattern in ignored):
            yield path
            if path.is_dir() and not path.is_symlink():
                yield from _walk(path, top, ignored)


def _entry(path: Path, top: Path) -> dict[str, Any]:
    is_file = path.is_file()
    return {
        "name": str(path.relative_to(top)),
        "ftype": "file" if is_file else "dir",
        "chksum_type": "sha256" if is_file else None,
        "chksum_sha256": file_digest(path) if is_file else None,
        "format": 1,
    }
