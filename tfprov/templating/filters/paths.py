"""Filters on paths and URLs."""

import glob
import ntpath
import os
import urllib.parse
from collections.abc import Callable, Mapping
from typing import Any


def urlsplit(url: str, part: str = "") -> Any:
    parts = urllib.parse.urlsplit(url)
    names = (*parts._fields, "hostname", "port", "username", "password")
    described = {name: getattr(parts, name) for name in sorted(names)}
    return described[part] if part else described


def commonpath(paths: Any) -> str:
    if not isinstance(paths, list | tuple):
        raise ValueError("commonpath needs a list of paths")
    return str(os.path.commonpath(paths))


def fileglob(pattern: str) -> list[str]:
    return sorted(filter(os.path.isfile, glob.glob(pattern)))


FILTERS: Mapping[str, Callable[..., Any]] = {
    "basename": os.path.basename,
    "commonpath": commonpath,
    "dirname": os.path.dirname,
    "expanduser": os.path.expanduser,
    "expandvars": os.path.expandvars,
    "fileglob": fileglob,
    "normpath": os.path.normpath,
    "path_join": lambda parts: parts if isinstance(parts, str) else os.path.join(*parts),
    "realpath": os.path.realpath,
    "relpath": os.path.relpath,
    "splitext": os.path.splitext,
    "urldecode": urllib.parse.unquote_plus,
    "urlsplit": urlsplit,
    "win_basename": ntpath.basename,
    "win_dirname": ntpath.dirname,
    "win_splitdrive": ntpath.splitdrive,
}
