"""The user's SSH settings for one host."""

import os
import re
import shlex
import socket
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from tfprov.hosts.address import Address
from tfprov.hosts.agent.accounts import user_name

CONNECT_SECONDS = 10


@dataclass(frozen=True)
class SshConfig:
    """What `ssh -G` prints: the values of each option, under its name in lower case."""

    alias: str
    options: Mapping[str, list[str]]
    ssh_args: tuple[str, ...]
    program: str

    def get(self, option: str) -> str | None:
        value = self.options.get(option, ["none"])[0]
        return None if value == "none" else value

    def says_yes(self, option: str) -> bool:
        return self.get(option) in ("yes", "true")

    def listed(self, option: str) -> list[str]:
        return (self.get(option) or "").split(",")

    def paths(self, option: str) -> list[Path]:
        values = (value for value in self.options.get(option, []) if value != "none")
        words = (word for value in values for word in _words(value))
        return [_path(os.path.expandvars(self.expand(word))) for word in words]

    @property
    def host(self) -> str:
        return self.options["hostname"][0]

    @property
    def port(self) -> int:
        return int(self.options["port"][0])

    @property
    def user(self) -> str:
        return self.options["user"][0]

    @property
    def place(self) -> str:
        return f"{self.host} port {self.port}"

    @property
    def known_as(self) -> str:
        """The host's name in known_hosts."""
        plain = self.host if self.port == 22 else f"[{self.host}]:{self.port}"
        return (self.get("hostkeyalias") or plain).lower()

    @property
    def is_proxied(self) -> bool:
        return bool(self.get("proxyjump") or self.get("proxycommand"))

    @property
    def timeout(self) -> int:
        return int(self.get("connecttimeout") or 0) or CONNECT_SECONDS

    @property
    def jump(self) -> Address | None:
        """The last jump host. As with ssh, only -F of the command line applies to it."""
        if not (hops := self.get("proxyjump")):
            return None
        earlier, _, last = self.expand(hops).rpartition(",")
        files = [word for word in attached(self.ssh_args) if word.startswith("-F")]
        ssh_args = (*files, *(("-J", earlier) if earlier else ()))
        host = f"ssh://{last.removeprefix('ssh://')}"
        return Address(last, host=host, ssh_args=ssh_args, ssh_program=self.program)

    def expand(self, text: str, quote: Callable[[str], str] = str) -> str:
        """Fill in tokens such as %h."""
        if "%" not in text:
            return text
        tokens = {
            "h": self.host,
            "n": self.alias,
            "p": str(self.port),
            "r": self.user,
            "k": self.get("hostkeyalias") or self.alias,
            "d": _expand_home("~/").rstrip("/"),
            "u": user_name(os.getuid()),
            "i": str(os.getuid()),
            "l": socket.gethostname(),
            "L": socket.gethostname().partition(".")[0],
        }
        return re.sub("%(.)", lambda m: quote(tokens[m[1]]) if m[1] in tokens else m[1], text)

    def command(self, option: str) -> str | None:
        template = self.get(option)
        return template and self.expand(template, shlex.quote)


@cache
def _words(paths: str) -> list[str]:
    """Several paths on a line are not quoted, so a space ends one only before the next root."""
    return re.split(" (?=[/~])", paths)


@cache
def _path(text: str) -> Path:
    """Each host names the same few files, several times."""
    return Path(_expand_home(text))


def _expand_home(path: str) -> str:
    """For ssh, `~` is the account's home, whatever $HOME says."""
    own = f"~{user_name(os.getuid())}/{path[2:]}" if path.startswith("~/") else path
    return os.path.expanduser(own)


def attached(words: tuple[str, ...]) -> list[str]:
    """Join `-F FILE` and `-J HOST` into one word each."""
    rest = iter(words)
    return [word + next(rest, "") if word in ("-F", "-J") else word for word in rest]
