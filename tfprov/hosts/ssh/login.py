"""What Paramiko and the `ssh` program each provide, and the ways in which they can fail."""

import re
import shlex
from collections.abc import Sequence
from typing import Protocol

from tfprov.errors import Unreachable
from tfprov.hosts.link import Link
from tfprov.hosts.ssh.config import SshConfig
from tfprov.hosts.ssh.streams import Stream


class Login(Protocol):
    """One authenticated connection, which carries a session for each command."""

    def start(self, script: str) -> Link:
        """Run a line of POSIX shell, or raise NoSession."""

    def is_open(self) -> bool: ...

    def tunnel(self, to: SshConfig) -> Stream:
        """Connect to another host through this one."""


class NoSession(Exception):
    """A login is lost, or has no room for another command."""


class Dropped(Exception):
    """The host hung up before any credential was shown, so it is safe to try again."""


class Refused(Exception):
    """The host took none of the credentials at hand. It names the methods that it still wants."""

    def __init__(self, methods: Sequence[str] = ("publickey", "password")) -> None:
        self.methods = methods


class Unanswered(Exception):
    """The host asked something that nobody answered. The message is for the user."""


class NeedsOpenssh(Exception):
    """Paramiko can go no further, and the `ssh` program may."""

    def __init__(self, second_factor: bool = False) -> None:
        self.second_factor = second_factor


def remote_command(script: str) -> str:
    """Return what any login shell takes for this script."""
    return f"exec /bin/sh -c {shlex.quote(script)}"


def no_route(to: SshConfig) -> Unreachable:
    assert to.jump
    return Unreachable(f"jump host {to.jump.name} cannot reach {to.place}")


def hung_up_early(settings: SshConfig, said: str) -> Exception:
    """Explain an end before login, from what a proxy or `ssh` printed."""
    if settings.jump and "forwarding request failed" in said:
        return no_route(settings)
    message = f"{settings.place} closed the connection before login" + (f": {said}" if said else "")
    # A proxy's own ssh may have been refused, and that must not be repeated.
    is_final = re.search("denied|verification failed", said)
    return Unreachable(message) if is_final else Dropped(message)
