"""Finds the files that `assemble` joins. It serves for the controller's folders too."""

import os
import re

from tfprov.hosts.agent import files
from tfprov.hosts.agent.paths import expand, literal
from tfprov.hosts.agent.reading import reads
from tfprov.hosts.agent.runtime import MissingPrerequisite


def names(folder: str, pattern: str, ignore_hidden: bool) -> "list[str]":
    return [
        name
        for name in sorted(os.listdir(folder))
        if re.search(pattern, name)
        and not (ignore_hidden and name.startswith("."))
        and os.path.isfile(os.path.join(folder, name))
    ]


@reads
def read(folder: str, pattern: str, ignore_hidden: bool) -> "list[bytes]":
    folder = expand(folder)
    if not os.path.exists(folder):
        raise MissingPrerequisite("the source {} does not exist".format(folder))
    paths = [os.path.join(folder, name) for name in names(folder, pattern, ignore_hidden)]
    return [files.read(literal(path)) or b"" for path in paths]
