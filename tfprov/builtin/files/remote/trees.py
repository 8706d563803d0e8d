"""Lists a folder that is to be copied. It serves for the controller's folders too."""

import os
import stat
from contextlib import suppress
from typing import Any, Iterator

from tfprov.builtin.files.remote import attributes
from tfprov.hosts.agent import files
from tfprov.hosts.agent.paths import expand, locate
from tfprov.hosts.agent.reading import reads


def walk(
    root: str, follow: bool, name: str = "", above: "tuple[str, ...]" = ()
) -> "Iterator[dict[str, Any]]":
    """Yield `name`, `kind`, `mode` and a link's `target` for all below root, parents first."""
    above += (os.path.realpath(os.path.join(root, name)),)
    for child in sorted(os.listdir(os.path.join(root, name))):
        child = os.path.join(name, child)
        path = os.path.join(root, child)
        # A link that leads nowhere, or back up the tree, can only be copied as a link.
        through = follow and os.path.exists(path) and os.path.realpath(path) not in above
        found = os.stat(path, follow_symlinks=through)
        kind = files.KINDS[stat.S_IFMT(found.st_mode)]
        target = os.readlink(path) if kind == "link" else None
        mode = stat.S_IMODE(found.st_mode)
        yield {"name": child, "kind": kind, "mode": mode, "size": found.st_size, "target": target}
        if kind == "directory":
            yield from walk(root, follow, child, above)


@reads
def listing(root: str, follow: bool) -> "list[dict[str, Any]]":
    """Like `walk`, with each file's `sha1`."""
    found = list(walk(expand(root), follow))
    for entry in found:
        if entry["kind"] == "file":
            entry["sha1"] = files.digest(os.path.join(expand(root), entry["name"]), "sha1")
    return found


@reads
def reachable(path: str) -> str:
    """Fill in a path for another program, and refuse it if a planted link would mislead root."""
    path = expand(path)
    with suppress(OSError), locate(path):
        pass
    return path


@reads
def look_at(places: "list[tuple[str, dict[str, Any], bool]]") -> "list[dict[str, Any] | None]":
    return [attributes.look(*place) for place in places]
