"""`tfprov vault`: writes and reads encrypted files and values, as `ansible-vault` does."""

import functools
import itertools
import os
import re
import sys
import textwrap
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import click
import yaml

from tfprov.cli import passwords, vault_files
from tfprov.cli.passwords import VaultId, together
from tfprov.cli.vault_files import STREAM, position
from tfprov.errors import InputError
from tfprov.language import vault
from tfprov.language.config import load_config
from tfprov.language.loader import MAX_FILE_BYTES

INDENT = " " * 10


class Key(NamedTuple):
    label: str
    password: bytes

    def lock(self, plain: bytes, name: str) -> bytes:
        if len(envelope := vault.encrypt(plain, self.password, self.label)) > MAX_FILE_BYTES:
            problem = f"is too large: a vault holds about {MAX_FILE_BYTES >> 22} MiB"
            raise InputError(problem, position(name))
        return envelope


class Keyring:
    """The passwords of one command. Each is fetched or asked for once, when it is needed."""

    def __init__(self, given: list[VaultId], wanted_label: str | None) -> None:
        config = load_config()
        configured = passwords.configured_vault_ids(config)
        self.wanted_label = wanted_label
        self._usual_label = config.text("vault_encrypt_identity")
        self._ids = list(dict.fromkeys([*given, *configured])) or [VaultId()]
        self._preferred = given or self._ids
        self.ask = passwords.ask
        self._password = functools.cache(lambda vault_id: vault_id.password(self.ask))

    def read(self, name: str) -> bytes:
        if name == STREAM:
            self.ask = passwords.ask_terminal
        return vault_files.read(name)

    def refuse_own_file(self, name: str) -> None:
        """`encrypt *` would lock the only key inside a vault."""
        if any(each.file and each.file.resolve() == Path(name).resolve() for each in self._ids):
            raise InputError("holds the vault password, and is not written over", position(name))

    def open(self, envelope: bytes, name: str) -> tuple[bytes, Key]:
        if not vault.is_vault(envelope := envelope.lstrip()):
            raise InputError("is not encrypted", position(name))
        known = [self._password(vault_id) for vault_id in self._ids]
        plain, password = vault.unlock(envelope, known, position(name))
        return plain, Key(vault.label_of(envelope), password)

    def key(self, is_new: bool = True) -> Key:
        """Return the one password to encrypt with."""
        label = self.wanted_label or self._usual_label
        found = [each for each in self._ids if each.label == label] if label else self._preferred
        if len(found) != 1:
            labels = ", ".join(each.label for each in self._ids)
            raise click.UsageError(f"Give --encrypt-vault-id one of these: {labels}.")
        return self.new_key(found[0]) if is_new else Key(found[0].label, self._password(found[0]))

    def new_key(self, vault_id: VaultId) -> Key:
        if not re.fullmatch(r"[^;\s]+", vault_id.label):
            raise click.UsageError("A vault id's label cannot hold spaces or semicolons.")
        if not (password := vault_id.password(self._ask_twice)):
            raise click.UsageError("The vault password is empty.")
        return Key(vault_id.label, password)

    def _ask_twice(self, what: str) -> str:
        first = self.ask(f"New {what[0].lower()}{what[1:]}")
        is_typed = self.ask is passwords.ask_terminal or sys.stdin.isatty()
        if is_typed and self.ask("Again") != first:
            raise click.ClickException("The two passwords differ.")
        return first


@click.group("vault")
def command() -> None:
    """Encrypt, decrypt and edit secrets, in ansible-vault's format."""


def action(function: Callable[..., None]) -> click.Command:
    """Make a subcommand that is given a Keyring in place of the passwords' flags."""

    @passwords.vault_options
    @functools.wraps(function)
    def run(
        vault_ids: Sequence[str],
        vault_password_files: Sequence[Path],
        ask_vault_pass: bool,
        encrypt_vault_id: str | None = None,
        **others: Any,
    ) -> None:
        given = passwords.given_vault_ids(vault_ids, vault_password_files, ask_vault_pass)
        function(Keyring(given, encrypt_vault_id), **others)

    return command.command(function.__name__)(run)


encrypting = click.option(
    "--encrypt-vault-id", metavar="LABEL", help="Of several vault ids, encrypt with this one."
)
output_option = click.option("--output", metavar="FILE", help="Write here; - is standard output.")
converting = together(click.argument("files", nargs=-1), output_option)


@action
@click.argument("file")
@encrypting
@click.option("--skip-tty-check", is_flag=True, hidden=True, expose_value=False)
def create(keyring: Keyring, file: str) -> None:
    """Write a new vault in your $EDITOR."""
    if os.path.lexists(file):
        raise InputError("exists already", position(file), "Use `tfprov vault edit` or `encrypt`.")
    key = keyring.key()
    Path(file).parent.mkdir(parents=True, exist_ok=True)
    _edit(file, None, b"", key)


@action
@click.argument("files", nargs=-1, required=True)
@encrypting
def edit(keyring: Keyring, files: Sequence[str]) -> None:
    """Change a vault in your $EDITOR. It keeps its password."""
    for file in files:
        plain, key = keyring.open(envelope := keyring.read(file), file)
        new_key = keyring.key(is_new=False) if keyring.wanted_label else key
        _edit(file, envelope, plain, new_key, always=new_key != key)


def _edit(file: str, envelope: bytes | None, plain: bytes, key: Key, always: bool = True) -> None:
    vault_files.check_writable(file)
    if (text := vault_files.edited(file, plain)) == plain and not always:
        return
    if (vault_files.read(file) if os.path.exists(file) else None) == envelope:
        vault_files.write(file, key.lock(text, file))
        return
    # Ansible passes over a name that ends in ~, so this is never read as variables.
    names = (f"{file}.{number}~" for number in itertools.count(1))
    aside = next(name for name in names if not os.path.lexists(name))
    vault_files.write(aside, key.lock(text, file))
    raise InputError("changed while you edited it", position(file), f"Yours is the vault {aside}.")


@action
@click.argument("files", nargs=-1, required=True)
def view(keyring: Keyring, files: Sequence[str]) -> None:
    """Print a vault's content."""
    for file in files:
        vault_files.write(STREAM, keyring.open(keyring.read(file), file)[0])


@action
@converting
@encrypting
def encrypt(keyring: Keyring, files: Sequence[str], output: str | None) -> None:
    """Encrypt files in place, or standard input."""
    key = functools.cache(keyring.key)

    def lock(plain: bytes, name: str) -> bytes:
        if vault.is_vault(plain):
            raise InputError("is encrypted already", position(name))
        return key().lock(plain, name)

    _convert(keyring, files, output, lock, "encrypted")


@action
@converting
def decrypt(keyring: Keyring, files: Sequence[str], output: str | None) -> None:
    """Decrypt files in place, or standard input."""
    _convert(keyring, files, output, lambda *file: keyring.open(*file)[0], "decrypted")


@action
@click.argument("files", nargs=-1, required=True)
@click.option("--new-vault-id", metavar="[LABEL@]SOURCE", help="The new password and its label.")
@click.option("--new-vault-password-file", type=passwords.FILE, help="The new password.")
@encrypting
def rekey(
    keyring: Keyring,
    files: Sequence[str],
    new_vault_id: str | None,
    new_vault_password_file: Path | None,
) -> None:
    """Give vaults another password. It is asked for, unless a flag names it."""
    if new_vault_id and new_vault_password_file:
        raise click.UsageError("Give either --new-vault-id or --new-vault-password-file.")
    new = VaultId.parse(new_vault_id) if new_vault_id else VaultId(file=new_vault_password_file)
    is_named = new.file is not None or new_vault_id is not None
    if is_named and keyring.wanted_label not in (None, new.label):
        raise click.UsageError("--encrypt-vault-id is not the label of the new password.")
    is_known = keyring.wanted_label and not is_named
    key = functools.cache(lambda: keyring.key(is_new=False) if is_known else keyring.new_key(new))

    def relock(envelope: bytes, name: str) -> bytes:
        plain, _ = keyring.open(envelope, name)
        return key().lock(plain, name)

    _convert(keyring, files, None, relock, "rekeyed")


def _convert(
    keyring: Keyring,
    files: Sequence[str],
    output: str | None,
    change: Callable[[bytes, str], bytes],
    done: str,
) -> None:
    """No file is written until all have been converted."""
    if output and len(files) > 1:
        raise click.UsageError("--output takes one file at a time.")
    results = {output or name: change(keyring.read(name), name) for name in files or [STREAM]}
    for name in results:
        keyring.refuse_own_file(name)
        vault_files.check_writable(name)
    for name, data in results.items():
        vault_files.write(name, data, is_secret=done == "decrypted")
        if name != STREAM:
            click.echo(f"{done} {name}", err=True)


@action
@click.argument("strings", nargs=-1)
@click.option("-n", "--name", "names", multiple=True, help="The variable of each string, in order.")
@click.option("--stdin-name", metavar="NAME", help="The variable of what standard input holds.")
@click.option("-p", "--prompt", is_flag=True, help="Ask for the string.")
@click.option("--show-input", is_flag=True, help="Show it as it is typed.")
@output_option
@encrypting
def encrypt_string(
    keyring: Keyring,
    strings: Sequence[str],
    names: Sequence[str],
    stdin_name: str | None,
    prompt: bool,
    show_input: bool,
    output: str | None,
) -> None:
    """Print a value as `!vault` YAML, to paste among variables.

    Others on this machine can see a string that is given as an argument: prefer --prompt.
    """
    values = [os.fsencode(string) for string in strings if string != STREAM]
    labels: list[str | None] = [*names]
    if prompt:
        typed = click.prompt("String to encrypt", hide_input=not show_input, err=True)
        values.append(os.fsencode(typed))
    if stdin_name or STREAM in strings or not values:
        if stdin_name:
            labels += [None] * (len(values) - len(labels)) + [stdin_name]
        values.append(keyring.read(STREAM))
    if len(labels) > len(values):
        raise click.UsageError("There are more names than strings.")
    if not all(values):
        raise click.UsageError("There is nothing to encrypt.")
    keyring.refuse_own_file(output or STREAM)
    key = keyring.key()
    pairs = itertools.zip_longest(labels, values)
    text = "".join(_as_yaml(name, key.lock(value, STREAM)) for name, value in pairs)
    vault_files.write(output or STREAM, text.encode())


def _as_yaml(name: str | None, envelope: bytes) -> str:
    start = yaml.safe_dump({name: 0}, allow_unicode=True).removesuffix("0\n") if name else ""
    return f"{start}!vault |\n{textwrap.indent(envelope.decode(), INDENT)}"
