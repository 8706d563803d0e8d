"""Where a host is, whom to act as there, and how to ask the user for what is missing."""

from dataclasses import dataclass, field
from typing import Literal, Protocol

from tfprov.hosts.becoming import BecomeMethod, Sudo


@dataclass(frozen=True)
class Address:
    """What is left as None comes from the user's SSH configuration."""

    name: str
    connection: Literal["local", "ssh"] = "ssh"
    host: str | None = None
    port: int | None = None
    user: str | None = None
    private_key: str | None = None
    ssh_args: tuple[str, ...] = ()
    ssh_program: str | None = None
    """If set, this program makes the connection, and Paramiko is not tried."""
    password: str | None = field(default=None, repr=False)
    python: str | None = None
    """A command that starts Python on the host. By default the system's own is found."""


@dataclass(frozen=True)
class Become:
    user: str = "root"
    password: str | None = field(default=None, repr=False)
    method: BecomeMethod = field(default_factory=Sudo)
    allows_same_user: bool = False
    """Whether the method is used even to become the user who logged in."""


class Prompts(Protocol):
    """Questions for the person at the terminal. They come from any thread, one at a time."""

    def secret(self, question: str) -> str:
        """Ask without showing the answer."""

    def confirm(self, question: str) -> bool:
        """Ask for yes or no."""
