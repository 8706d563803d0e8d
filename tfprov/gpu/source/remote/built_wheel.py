"""What a build has left."""

import os
import zipfile

from tfprov.hosts.agent import files
from tfprov.hosts.agent.runtime import Failure


def only_wheel(folder: str) -> "tuple[str, str, str]":
    """Return the name of a folder's wheel, its SHA-256, and the text of its build_info.py."""
    names = [name for name in os.listdir(folder) if name.endswith(".whl")]
    if len(names) != 1:
        raise Failure("the build should leave one wheel in " + folder)
    path = os.path.join(folder, names[0])
    try:
        with zipfile.ZipFile(path) as wheel:
            members = [name for name in wheel.namelist() if name.endswith("/build_info.py")]
            build_info = b"".join(map(wheel.read, members)).decode(errors="replace")
    except zipfile.BadZipFile as error:
        raise Failure("{} is damaged: {}".format(path, error)) from None
    return names[0], files.digest(path, "sha256"), build_info
