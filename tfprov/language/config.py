"""Reads a lab's ansible.cfg, and the environment variables that override it."""

import configparser
import os
import re
import stat
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from tfprov.errors import InputError, Position
from tfprov.language.ansible_settings import SETTINGS, Setting
from tfprov.language.collections import SYSTEM_PATH, Collections
from tfprov.language.loader import Loader, shown
from tfprov.language.source import SourceText
from tfprov.values import as_bool

MANAGED_FIELD = re.compile(r"\{(?:file|host|uid)\}|%[A-Za-z]|\{\{|\}\}")
MANAGED_FIELDS = {
    "{file}": "{{ template_path }}",
    "{host}": "{{ template_host }}",
    "{uid}": "{{ template_uid }}",
    "{{": "{",
    "}}": "}",
}
GALAXY_SERVER_KEYS = (
    *("url", "token", "username", "password", "auth_url", "client_id", "client_secret"),
    *("validate_certs", "timeout"),
)


class Given(NamedTuple):
    name: str
    """As the user spelled it."""
    text: str
    position: Position | None
    """None for an environment variable."""


@dataclass(frozen=True)
class Config:
    path: Path | None = None
    values: dict[str, Given] = field(default_factory=dict)
    """By the names of `SETTINGS`."""
    in_file: dict[str, Given] = field(default_factory=dict, repr=False)
    """All that the file says, by `section.key`."""

    def text(self, name: str) -> str | None:
        assert name in SETTINGS or name in GALAXY_SERVER_KEYS
        return self.values[name].text if name in self.values else None

    def words(self, name: str, separator: str = ",") -> list[str]:
        return list(filter(None, map(str.strip, (self.text(name) or "").split(separator))))

    def flag(self, name: str, default: bool = False) -> bool:
        text, has_comment, _ = (self.text(name) or str(default)).partition("#")
        try:
            if (value := as_bool(text)) and has_comment:
                raise ValueError("Ansible reads this as false: move the comment to its own line")
        except ValueError as error:
            raise self.mistake(name, str(error)) from None
        return value

    def number(self, name: str, least: int = 0) -> int | None:
        if (text := self.text(name)) is None:
            return None
        if not re.fullmatch("[0-9]{1,9}", text) or int(text) < least:
            raise self.mistake(name, f"{text!r} is not a whole number, {least} or more")
        return int(text)

    def mistake(self, name: str, problem: str) -> InputError:
        return InputError(f"{self.values[name].name}: {problem}", self.values[name].position)

    def managed(self) -> SourceText | None:
        """Return `ansible_managed` as a template. It may hold {file}, {host}, {uid} and %Y."""
        if not (given := self.values.get("ansible_managed")) or not given.position:
            return None

        def field(found: re.Match[str]) -> str:
            return MANAGED_FIELDS.get(found[0], f"{{{{ template_mtime.strftime('{found[0]}') }}}}")

        return SourceText.at(given.position, MANAGED_FIELD.sub(field, given.text))

    def paths(self, name: str, separator: str = os.pathsep) -> list[Path]:
        """Paths in the file are relative to the file, and those in the environment to here."""
        in_file = name in self.values and self.values[name].position
        base = self.path.parent if self.path and in_file else Path.cwd()
        parts = self.words(name, separator)
        return [base / os.path.expanduser(os.path.expandvars(part)) for part in parts]

    def role_folders(self) -> list[Path]:
        return self.paths("roles_path") or [home / "roles" for home in self.paths("home")]

    def collection_paths(self) -> list[Path]:
        in_home = [at for home in self.paths("home") for at in (home / "collections", SYSTEM_PATH)]
        return self.paths("collections_path") or in_home

    @cached_property
    def collections(self) -> Collections:
        return Collections(self.collection_paths(), self.flag("collections_scan_sys_path", True))

    def galaxy_server(self, name: str) -> "Config":
        """Return the settings of one of `server_list`, by the names of `GALAXY_SERVER_KEYS`."""
        found = {
            key: _given(
                Setting(f"galaxy_server.{name}.{key}", f"GALAXY_SERVER_{name}_{key}".upper()),
                self.in_file,
            )
            for key in GALAXY_SERVER_KEYS
        }
        return Config(self.path, {key: given for key, given in found.items() if given})


def load_config() -> Config:
    path, values, loader = _find(), {}, Loader()
    in_file = _read(path) if path else {}
    for name, setting in SETTINGS.items():
        if given := _given(setting, in_file):
            values[name] = given
            with loader.carrying_on():
                setting.check(*given)
    loader.raise_mistakes()
    return Config(path, values, in_file)


def _given(setting: Setting, in_file: dict[str, Given]) -> Given | None:
    variables = (f"ANSIBLE_{name}" for name in setting.environment.split())
    found = [Given(name, os.environ[name], None) for name in variables if name in os.environ]
    found += [in_file[key] for key in setting.keys.split() if key in in_file]
    return next((given for given in found if given.text), None)


def _find() -> Path | None:
    named = os.environ.get("ANSIBLE_CONFIG")
    places = [Path(named).expanduser(), Path(named).expanduser() / "ansible.cfg"] if named else []
    # Anyone could have planted a file in a folder such as /tmp.
    if not Path.cwd().stat().st_mode & stat.S_IWOTH:
        places.append(Path("ansible.cfg"))
    places += [Path.home() / ".ansible.cfg", Path("/etc/ansible/ansible.cfg")]
    return next((path.absolute() for path in places if os.path.isfile(path)), None)


def _read(path: Path) -> dict[str, Given]:
    parser = configparser.ConfigParser(
        interpolation=None, inline_comment_prefixes=(";",), strict=False
    )
    lines = Loader().text(path).splitlines()
    try:
        parser.read_file(lines)
    except configparser.ParsingError as error:
        line = getattr(error, "lineno", None) or error.errors[0][0]
        message = "expected a [section], or `name = value` below one"
        raise InputError(message, Position(shown(path), line)) from None
    numbers = _line_numbers(lines)
    return {
        f"{section}.{key}".removeprefix("defaults."): Given(
            key, _unquoted(text), Position(shown(path), numbers.get((section, key), 0))
        )
        for section in parser.sections()
        for key, text in parser.items(section)
    }


def _line_numbers(lines: list[str]) -> dict[tuple[str, str], int]:
    numbers, section = {}, ""
    for number, line in enumerate(map(str.strip, lines), 1):
        if header := configparser.ConfigParser.SECTCRE.match(line):
            section = header["header"]
        else:
            numbers[section, re.split("[=:]", line)[0].strip().lower()] = number
    return numbers


def _unquoted(text: str) -> str:
    """Only a pair around the whole value goes: `-o ProxyCommand="ssh gate"` keeps its own."""
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] in "\"'" else text
