"""Reads the user's files, and keeps what the reading turned up: mistakes and secrets."""

import os
import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from tfprov.errors import InputError, InputErrors, NotFound, Position
from tfprov.language import vault
from tfprov.language.combining import Combine, replacing
from tfprov.language.documents import parse_yaml
from tfprov.language.source import expect_mapping, is_template
from tfprov.values import as_text

T = TypeVar("T")

SMALL_FILE_BYTES, MAX_FILE_BYTES = 1 << 16, 16 << 20
YAML_SUFFIXES = ("", ".yml", ".yaml", ".json")
MARKUP = re.compile(r"\{[{%#][^{}]*[}%#]\}|\w+://")


class Loader:
    def __init__(self, vault_passwords: Sequence[bytes] = (), combine: Combine = replacing) -> None:
        self.combine = combine
        self.vault_passwords = vault_passwords
        self.secrets = {password.decode(errors="replace") for password in vault_passwords}
        self.warnings: list[InputError] = []
        self.recent: dict[Hashable, Any] = {}
        """What the current task has found on the disk, since all its hosts look for the same."""
        self.is_lenient = False
        """Whether a mistake is only a warning for now."""
        self._mistakes: list[InputError] = []
        self._documents: dict[Path, Any] = {}
        self._revealed: dict[vault.Encrypted, str] = {}

    def read(self, path: Path) -> bytes:
        """Return a file's content, decrypted if it is a vault."""
        data = read_file(path)
        return self._decrypt(data, path) if vault.is_vault(data) else data

    def text(self, path: Path) -> str:
        data = self.read(path)
        try:
            return data.decode("utf-8-sig")
        except UnicodeDecodeError as error:
            position = Position(shown(path), 1 + data.count(b"\n", 0, error.start))
            raise InputError("unreadable text", position, "Save the file as UTF-8.") from None

    def once_a_task(self, key: Hashable, look: Callable[[], T]) -> T:
        recent = self.recent  # Under `free`, another host's task may end meanwhile.
        if key not in recent:
            recent[key] = look()
        found: T = recent[key]
        return found

    def decrypt(self, path: Path) -> bytes | None:
        """Return a vault's content, and None for any other file, however large."""
        with path.open("rb") as file:
            return self.read(path) if vault.is_vault(file.read(32)) else None

    def document(self, path: Path) -> Any:
        documents = self._documents
        if path not in documents:
            data = read_file(path)
            encrypted = vault.is_vault(data)
            plain = self._decrypt(data, path) if encrypted else data
            parse = self._parse_secretly if encrypted else self.parse
            documents[path] = parse(plain, shown(path))
        return documents[path]

    def forget_documents(self) -> None:
        self._documents = {}

    def parse(self, data: bytes | str, name: str) -> Any:
        encrypted: list[vault.Encrypted] = []
        document = parse_yaml(data, name, self.warnings.append, encrypted.append)
        if encrypted and self.vault_passwords:
            with ThreadPoolExecutor(os.cpu_count()) as pool:  # A key is slow to derive, by design.
                list(pool.map(self._learn, encrypted))
        return document

    def variables(self, path: Path) -> dict[str, Any]:
        return expect_mapping(self.document(path), "a file of variables", Position(shown(path), 1))

    def variables_named(self, stem: Path) -> dict[str, Any]:
        """Merge the variables in `stem`: a folder, or a file with or without a YAML suffix."""
        for path in (Path(f"{stem}{suffix}") for suffix in YAML_SUFFIXES):
            if path.is_file():
                return self.variables(path)
            if path.is_dir():
                merged: dict[str, Any] = {}
                for child in visible_children(path):
                    if child.suffix in YAML_SUFFIXES and child.exists():
                        merged = self.combine(merged, self.variables_named(child))
                return merged
        return {}

    def reveal(self, value: vault.Encrypted) -> str:
        if value not in self._revealed:
            plain = vault.decrypt(value.text.encode(), self.vault_passwords, value.position)
            secret = plain.decode(errors="surrogateescape")
            self.secrets.add(secret)
            self._revealed[value] = secret
        return self._revealed[value]

    def report(self, mistakes: Iterable[InputError]) -> None:
        (self.warnings if self.is_lenient else self._mistakes).extend(mistakes)

    @contextmanager
    def carrying_on(self) -> Iterator[None]:
        """Note a mistake and read on, so that the user hears of all of them at once."""
        try:
            yield
        except InputError as mistake:
            self.report([mistake])

    @contextmanager
    def lenient(self, is_lenient: bool = True) -> Iterator[None]:
        """Be lenient only with what no host may reach, and is checked again if one does."""
        before, self.is_lenient = self.is_lenient, is_lenient
        try:
            with self.carrying_on():
                yield
        finally:
            self.is_lenient = before

    def raise_mistakes(self) -> None:
        distinct, self._mistakes = {str(mistake): mistake for mistake in self._mistakes}, []
        if distinct:
            raise InputErrors(distinct.values())

    def _learn(self, value: vault.Encrypted) -> None:
        """A host may show a secret before any task uses it. Only its use needs its password."""
        with suppress(InputError):
            self.reveal(value)

    def _parse_secretly(self, data: bytes, name: str) -> Any:
        try:
            document = self.parse(data, name)
        except InputError as mistake:
            if not mistake.message.startswith("bad YAML"):
                raise
            # The parser's own words may quote a password.
            hint = mistake.hint or "Put quotes around a value that starts with ! & * @ % or `."
            raise InputError("bad YAML in a vault", mistake.position, hint) from None
        self.secrets.update(_leaves(document))
        return document

    def _decrypt(self, data: bytes, path: Path) -> bytes:
        plain = vault.decrypt(data, self.vault_passwords, Position(shown(path)))
        self.secrets.add(plain.decode(errors="replace"))
        return plain


def shown(path: Path) -> str:
    """Spell a path as the user would: relative, if it lies below the current folder."""
    relative = os.path.relpath(path)
    return str(path) if relative.startswith("..") else relative


def visible_children(folder: Path) -> list[Path]:
    """List a folder in order, without hidden files and editors' backups."""
    return sorted(
        child
        for child in folder.iterdir()
        if not child.name.startswith(".") and not child.name.endswith("~")
    )


def find_in(folders: Iterable[Path], name: str, subfolder: str) -> Path | None:
    """Look in each folder's `subfolder`, and then in the folder itself."""
    name = os.path.expanduser(name)
    places = (os.path.join(folder, inner, name) for folder in folders for inner in (subfolder, ""))
    return next((Path(os.path.abspath(path)) for path in places if os.path.exists(path)), None)


def read_file(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(SMALL_FILE_BYTES)  # Room for the largest is slow to set aside.
            if len(data) == SMALL_FILE_BYTES:
                data += file.read(MAX_FILE_BYTES)
    except OSError as error:
        raise NotFound(f"cannot be read: {error.strerror}", Position(shown(path))) from None
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"is larger than {MAX_FILE_BYTES >> 20} MiB", Position(shown(path)))
    return data


def _leaves(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for member in value.values() if isinstance(value, dict) else value:
            yield from _leaves(member)
    elif not isinstance(value, bool | None):
        yield as_text(value)
        if is_template(value):
            yield from MARKUP.split(value)
