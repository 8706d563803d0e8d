"""The flags that say which hosts, and how to reach them. They outrank ansible.cfg."""

import getpass
import os
import re
import subprocess
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from tfprov.cli import SECRETS
from tfprov.errors import InputError, Position
from tfprov.language.ansible_settings import PLUGIN_FOLDERS
from tfprov.language.config import Config, load_config
from tfprov.language.inventory import Inventory
from tfprov.language.inventory_sources import Selection, load_inventory
from tfprov.language.loader import Loader, shown
from tfprov.language.pairs import split_pairs
from tfprov.language.roles import RoleFinder
from tfprov.language.source import SourceText, expect_mapping
from tfprov.names import short_name

if TYPE_CHECKING:
    from tfprov.catalog.catalog import Catalog

Command = TypeVar("Command", bound=Callable[..., Any])
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
PASSWORD_FILES = {"password": "connection_password_file", "become_password": "become_password_file"}
SYSTEM_INVENTORY = "/etc/ansible/hosts"


def _together(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


inventory_options = _together(
    click.option(
        "-i",
        "--inventory",
        "sources",
        multiple=True,
        type=click.Path(),
        help="An inventory file, folder or script, or `host1,host2,`.",
    ),
    click.option("-l", "--limit", metavar="PATTERN", help="Only the hosts that match this."),
    click.option(
        "-e",
        "--extra-vars",
        multiple=True,
        metavar="VARS",
        help="`name=value`, JSON or @FILE; these outrank all others.",
    ),
    click.option(
        "--vault-password-file",
        "--vault-pass-file",
        "vault_password_files",
        multiple=True,
        type=FILE,
        help="A file that holds the vault password, or a program that prints it.",
    ),
    click.option(
        "-J",
        "--ask-vault-pass",
        "--ask-vault-password",
        is_flag=True,
        help="Ask for the vault password.",
    ),
)
fleet_options = _together(
    inventory_options,
    click.option("-u", "--user", metavar="USER", help="Log in as this user."),
    click.option("--private-key", "--key-file", type=FILE, help="Log in with this key."),
    click.option("-k", "--ask-pass", is_flag=True, help="Ask for the login password."),
    click.option(
        "-c", "--connection", type=click.Choice(["ssh", "local"]), help="How to reach hosts."
    ),
    click.option("--ssh-common-args", metavar="ARGS", help="More options, as for ssh."),
    click.option("-b", "--become", is_flag=True, help="Act through sudo."),
    click.option("--become-user", metavar="USER", help="Act as this user, in place of root."),
    click.option("-K", "--ask-become-pass", is_flag=True, help="Ask for the sudo password."),
    click.option(
        "-f",
        "--forks",
        type=click.IntRange(1),
        help="Work on at most this many hosts at a time.  [default: all]",
    ),
    click.option(
        "-T", "--timeout", type=click.IntRange(1), help="Wait this many seconds to connect."
    ),
    click.option("--flush-cache", is_flag=True, help="Forget the hosts' cached facts first."),
)


@dataclass(frozen=True)
class FleetFlags:
    sources: tuple[str, ...] = ()
    limit: str | None = None
    extra_vars: tuple[str, ...] = ()
    vault_password_files: tuple[Path, ...] = ()
    ask_vault_pass: bool = False
    user: str | None = None
    private_key: Path | None = None
    ask_pass: bool = False
    connection: str | None = None
    ssh_common_args: str | None = None
    become: bool = False
    become_user: str | None = None
    ask_become_pass: bool = False
    forks: int | None = None
    timeout: int | None = None
    flush_cache: bool = False

    @cached_property
    def config(self) -> Config:
        return load_config()

    @cached_property
    def loader(self) -> Loader:
        config = self.config
        identities = (each.rpartition("@")[2] for each in config.words("vault_identity_list"))
        sources = dict.fromkeys(identities)
        paths = [*self.vault_password_files, *config.paths("vault_password_file", "\n")]
        paths += [Path(source).expanduser() for source in sources if source != "prompt"]
        passwords = [_password_in(path) for path in dict.fromkeys(paths)]
        if self.ask_vault_pass or config.flag("ask_vault_pass") or "prompt" in sources:
            passwords.append(_ask("Vault password").encode())
        loader = Loader(passwords)
        click.get_current_context().meta[SECRETS] = loader.secrets
        return loader

    @cached_property
    def role_finder(self) -> RoleFinder:
        config = self.config
        plugins = {kind: config.paths(kind) for kind in PLUGIN_FOLDERS if config.text(kind)}
        private = config.flag("private_role_vars") if config.text("private_role_vars") else None
        return RoleFinder(self.loader, config.role_folders(), private, plugins, config.collections)

    @cached_property
    def catalog(self) -> "Catalog":
        from tfprov.catalog.catalog import Catalog  # Only a command with tasks pays for pydantic.

        return Catalog(self.role_finder)

    @cached_property
    def inventory(self) -> Inventory:
        return load_inventory(self._inventory_sources, self.loader, _selection(self.config))

    @property
    def _inventory_sources(self) -> list[str]:
        configured = [str(path) for path in self.config.paths("inventory", ",")]
        system = [SYSTEM_INVENTORY] if os.path.exists(SYSTEM_INVENTORY) else []
        return list(self.sources) or configured or system

    def limit_pattern(self) -> str | None:
        if self.limit and self.limit.startswith("@"):
            return ",".join(self.loader.text(Path(self.limit[1:])).split())
        return self.limit

    def extra_variables(self) -> dict[str, Any]:
        return dict(pair for given in self.extra_vars for pair in self._extra(given).items())

    def settings(self, ask: bool = True) -> dict[str, Any]:
        """What holds for a task when neither a keyword nor a variable says otherwise."""
        config = self.config
        key = self.private_key or next(iter(config.paths("private_key", "\n")), None)
        settings = {
            "remote_user": self.user or config.text("remote_user"),
            "port": config.number("port"),
            "private_key": key and os.path.abspath(key),
            "connection": self.connection or config.text("connection"),
            "timeout": self.timeout or config.number("timeout"),
            "ssh_retries": config.number("ssh_retries"),
            "ssh_args": config.text("ssh_args"),
            "ssh_common_args": self.ssh_common_args or config.text("ssh_common_args"),
            "ssh_extra_args": config.text("ssh_extra_args"),
            "host_key_checking": config.flag("host_key_checking", default=True),
            "become": self.become or config.flag("become"),
            "become_user": self.become_user or config.text("become_user"),
            "become_password": config.text("become_password"),
            "python": config.text("python"),
            "executable": config.text("executable"),
            "no_log": config.flag("no_log"),
            "poll": config.number("poll_interval"),
            "any_errors_fatal": config.flag("any_errors_fatal"),
            "ansible_managed": config.managed(),
            "allow_broken_conditionals": config.flag("allow_broken_conditionals"),
            "config_file": config.path and str(config.path),
            "inventory_sources": [
                os.path.abspath(name) if os.path.exists(name) else name
                for name in self._inventory_sources
            ],
        }
        for name, file in PASSWORD_FILES.items():
            for path in config.paths(file, "\n") if ask else ():
                settings[name] = os.fsdecode(_password_in(path))
        if ask and (self.ask_pass or config.flag("ask_pass")):
            settings["password"] = _ask("SSH password")
        if ask and (self.ask_become_pass or config.flag("become_ask_pass")):
            settings["become_password"] = _ask("sudo password") or settings.get("password")
        self.loader.secrets.update(
            str(settings.get(name) or "") for name in ("password", "become_password")
        )
        return {name: value for name, value in settings.items() if value is not None}

    def _extra(self, given: str) -> dict[str, Any]:
        position = Position("-e")
        if given.startswith("@"):
            return self.loader.variables(Path(given[1:]).expanduser().absolute())
        if given.lstrip().startswith(("{", "[")):
            return expect_mapping(self.loader.parse(given, "-e"), "the variables", position)
        pairs, rest = split_pairs(SourceText.at(position, given), position)
        if rest:
            hint = "Quote a value that has spaces, as in -e \"name='a b'\", or put @ before a file."
            raise InputError("expected name=value", position, hint)
        return pairs


def _selection(config: Config) -> Selection:
    formats = [short_name("inventory", name) for name in config.words("inventory_formats")]
    try:
        patterns = list(map(re.compile, config.words("inventory_ignore_patterns")))
    except re.error as error:
        raise config.mistake("inventory_ignore_patterns", str(error)) from None
    endings = tuple(config.words("inventory_ignore_extensions"))
    return Selection(formats or Selection.formats, endings or Selection.ignored_endings, patterns)


def tag_set(flags: Iterable[str]) -> frozenset[str]:
    return frozenset(filter(None, (tag.strip() for flag in flags for tag in flag.split(","))))


def _ask(what: str) -> str:
    if not sys.stdin.isatty():
        return sys.stdin.readline().rstrip("\r\n")
    try:
        return getpass.getpass(f"{what}: ")
    except EOFError:
        raise click.Abort from None


def _password_in(path: Path) -> bytes:
    content = Loader().read(path)
    if os.access(path, os.X_OK) and content.startswith((b"#!", b"\x7fELF")):
        done = subprocess.run([path.absolute()], stdout=subprocess.PIPE)
        if done.returncode:
            raise InputError(f"exited with {done.returncode}", Position(shown(path)))
        content = done.stdout
    return content.removeprefix(b"\xef\xbb\xbf").strip()
