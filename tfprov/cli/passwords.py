"""Passwords from a prompt, a file or a program, and the flags that name a vault's."""

import codecs
import getpass
import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self, TypeVar

import click

from tfprov.errors import InputError, Position
from tfprov.language.config import Config
from tfprov.language.loader import Loader, shown
from tfprov.language.vault import NO_LABEL

Command = TypeVar("Command", bound=Callable[..., Any])
Ask = Callable[[str], str]
PROMPT = "prompt"
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def together(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


vault_options = together(
    click.option(
        "--vault-password-file",
        "--vault-pass-file",
        "vault_password_files",
        multiple=True,
        type=FILE,
        help="A file that holds the vault password, or a program that prints it.",
    ),
    click.option(
        "--vault-id",
        "vault_ids",
        multiple=True,
        metavar="[LABEL@]SOURCE",
        help="A vault password and its label. SOURCE is a file, a program or `prompt`.",
    ),
    click.option(
        "-J",
        "--ask-vault-pass",
        "--ask-vault-password",
        is_flag=True,
        help="Ask for the vault password.",
    ),
)


def ask(what: str) -> str:
    """Without a terminal, read a line of standard input."""
    return ask_terminal(what) if sys.stdin.isatty() else sys.stdin.readline().rstrip("\r\n")


def ask_terminal(what: str) -> str:
    try:
        return getpass.getpass(f"{what}: ")
    except EOFError:
        raise click.Abort from None


def password_in(path: Path, arguments: Sequence[str] = ()) -> bytes:
    content = Loader().read(path)
    if not (os.access(path, os.X_OK) and content.startswith((b"#!", b"\x7fELF"))):
        return content.removeprefix(codecs.BOM_UTF8).strip()
    done = subprocess.run([path.absolute(), *arguments], stdout=subprocess.PIPE)
    if done.returncode:
        raise InputError(f"exited with {done.returncode}", Position(shown(path)))
    return done.stdout.strip(b"\r\n")


@dataclass(frozen=True)
class VaultId:
    """Where a vault password comes from."""

    label: str = NO_LABEL
    file: Path | None = None
    """None if the user is asked."""

    @classmethod
    def parse(cls, text: str) -> Self:
        label, at, source = text.partition("@")
        if not at or "/" in label:
            label, source = "", text
        file = None if source == PROMPT else Path(source).expanduser().absolute()
        return cls(label or NO_LABEL, file)

    def password(self, ask: Ask = ask) -> bytes:
        if self.file is None:
            which = "" if self.label == NO_LABEL else f" ({self.label})"
            return os.fsencode(ask(f"Vault password{which}").strip())
        is_client = self.file.stem.endswith("-client")  # Ansible's name for one that has several.
        return password_in(self.file, ["--vault-id", self.label] if is_client else [])


def given_vault_ids(
    vault_ids: Sequence[str], vault_password_files: Sequence[Path], ask_vault_pass: bool
) -> list[VaultId]:
    files = (VaultId(file=path.absolute()) for path in vault_password_files)
    asked = [VaultId()] if ask_vault_pass else []
    return list(dict.fromkeys([*map(VaultId.parse, vault_ids), *files, *asked]))


def configured_vault_ids(config: Config) -> list[VaultId]:
    return given_vault_ids(
        config.words("vault_identity_list"),
        config.paths("vault_password_file", "\n"),
        config.flag("ask_vault_pass"),
    )
