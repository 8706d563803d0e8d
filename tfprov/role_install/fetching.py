"""Brings files from git, an archive or a folder into a scratch folder."""

import lzma
import os
import shutil
import stat
import subprocess
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple

from tfprov.errors import NotFound
from tfprov.language.collections import TREE
from tfprov.language.roles import is_role
from tfprov.role_install.requirements import Requirement
from tfprov.urls import GIT_LOGIN_HELPER

MAX_BYTES, MAX_FILES = 4 << 30, 100_000
DOWNLOAD_TIMEOUT_S = 60
UNREADABLE = (
    OSError,
    EOFError,
    ValueError,
    RuntimeError,  # An encrypted zip.
    lzma.LZMAError,
    tarfile.TarError,
    zipfile.BadZipFile,
    zlib.error,
)


def fetch(need: Requirement, commit: str | None, scratch: Path) -> tuple[Path, str | None]:
    """Return the folder of files, and their commit. `commit` is what the lock file asks of git."""
    tree, archive = scratch / "tree", scratch / "archive"
    with reading(need):
        if need.kind == "git":
            commit = _export(need, commit, scratch / "git", archive)
            _extract(archive, tree)
            return _checked(tree), commit
        if need.kind == "folder":
            ignored = shutil.ignore_patterns(".git", TREE)  # It may hold this very scratch folder.
            shutil.copytree(need.location, tree, symlinks=True, ignore=ignored)
            return _checked(tree), None
        is_remote = "://" in need.location
        return unpack(_download(need, archive) if is_remote else Path(need.location), scratch), None


def unpack(archive: Path, scratch: Path) -> Path:
    """Return the folder of an archive's files, which it may have wrapped in one of its own."""
    _extract(archive, tree := scratch / "tree")
    if not is_role(tree) and len(children := list(tree.iterdir())) == 1:
        [tree] = children
    return _checked(tree)


@contextmanager
def reading(need: Requirement) -> Iterator[None]:
    try:
        yield
    except UNREADABLE as error:
        raise NotFound(f"cannot read {need.public_source}: {error}", need.position) from None


def save(response: Any, dest: Path) -> Path:
    with dest.open("wb") as file:
        shutil.copyfileobj(response, file)
    if getattr(response, "length", 0):
        raise EOFError("the download was cut short")
    return dest


def _export(need: Requirement, commit: str | None, clone: Path, archive: Path) -> str:
    url, user, password = need.login
    helper = ["-c", "credential.helper=", "-c", f"credential.{url}.helper={GIT_LOGIN_HELPER}"]
    environment = os.environ | {"TFPROV_USER": user, "TFPROV_PASSWORD": password}

    def git(*args: str | Path) -> subprocess.CompletedProcess[str]:
        """A login travels in the environment, which other users cannot read."""
        argv = [
            "git",
            *(helper if user or password else []),
            "--git-dir",
            str(clone),
            *map(str, args),
        ]
        return subprocess.run(
            argv, env=environment, capture_output=True, text=True, errors="replace"
        )

    cloned = git("clone", "--quiet", "--bare", "--", url, clone)
    if cloned.returncode and user and not password:  # No token, then, but a name for git to use.
        user = ""
        cloned = git("clone", "--quiet", "--bare", "--", need.location, clone)
    if cloned.returncode:
        raise NotFound(f"cannot clone {need.public_source}", need.position, cloned.stderr.strip())
    wanted = commit or need.version or "HEAD"
    resolve = ("rev-parse", "--verify", "--quiet", "--end-of-options", f"{wanted}^{{commit}}")
    if git(*resolve).returncode:  # A commit that no branch leads to any more may still be served.
        git("fetch", "--quiet", "origin", "--end-of-options", wanted)
    if not (found := git(*resolve).stdout.strip()):
        hint = "The lock file pins it; --update moves on." if commit else ""
        raise NotFound(f"{need.public_source} has no '{wanted}'", need.position, hint)
    git("archive", "--format=tar", "--output", archive, found)
    return found


def _download(need: Requirement, dest: Path) -> Path:
    from http.client import HTTPException

    from tfprov.hosts.agent.web import open_url

    try:
        with open_url(need.location, {}, DOWNLOAD_TIMEOUT_S) as response:
            return save(response, dest)
    except HTTPException as error:
        raise ConnectionError(error) from None


class _Member(NamedTuple):
    name: str
    size: int
    mode: int
    content: IO[bytes] | None
    link: str | None


def _extract(archive: Path, tree: Path) -> None:
    """Links are made last, so that nothing is ever written through one."""
    tree.mkdir()
    links: dict[Path, str] = {}
    total = 0
    for count, member in enumerate(_members(archive)):
        name, total = PurePosixPath(member.name), total + member.size
        if name.is_absolute() or ".." in name.parts:
            raise ValueError(f"{member.name!r} would land outside its folder")
        if total > MAX_BYTES or count >= MAX_FILES:
            raise ValueError(f"it holds more than {MAX_BYTES >> 30} GiB or {MAX_FILES:,} files")
        path = tree / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if member.link is not None:
            links[path] = member.link
        elif member.content:
            with path.open("wb") as file:
                shutil.copyfileobj(member.content, file)
            path.chmod(0o755 if member.mode & stat.S_IXUSR else 0o644)
    for path, target in links.items():
        path.symlink_to(target)


def _members(archive: Path) -> Iterator[_Member]:
    if not tarfile.is_tarfile(archive):
        with zipfile.ZipFile(archive) as zipped:
            for entry in zipped.infolist():
                mode, content = (
                    entry.external_attr >> 16,
                    None if entry.is_dir() else zipped.open(entry),
                )
                link = os.fsdecode(content.read(4096)) if content and stat.S_ISLNK(mode) else None
                yield _Member(entry.filename, entry.file_size, mode, content, link)
        return
    with tarfile.open(archive) as tar:
        for info in tar:
            content = tar.extractfile(info) if info.isfile() else None
            if not (content or info.isdir() or info.issym()):
                raise ValueError(f"{info.name!r} is no file, folder or symbolic link")
            yield _Member(
                info.name, info.size, info.mode, content, info.linkname if info.issym() else None
            )


def _checked(tree: Path) -> Path:
    root = Path(os.path.realpath(tree.parent), tree.name)
    for path in [tree, *tree.rglob("*")]:
        if path.is_symlink() and not Path(os.path.realpath(path)).is_relative_to(root):
            raise ValueError(f"the link {path.name!r} leads outside its folder")
    return tree
