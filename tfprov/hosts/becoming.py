"""The programs that change the user: how each is called, and how it asks for a password."""

import re
from dataclasses import dataclass
from shlex import join
from typing import ClassVar

SUDO_PROMPT = "[tfprov sudo password]"
PLAIN_FLAGS = re.compile("-[BEHNPSikns]+")  # those of sudo's that take no value


@dataclass(frozen=True)
class Sudo:
    """The fields are `become_exe` and `become_flags`, as words."""

    name: ClassVar = "sudo"
    program: tuple[str, ...] = ("sudo",)
    flags: tuple[str, ...] = ("-H", "-S", "-n")

    @property
    def is_plain(self) -> bool:
        """Whether it changes the user and does nothing else."""
        is_sudo = self.program in (("sudo",), ("/usr/bin/sudo",))
        return is_sudo and set("".join(self.flags)) <= set("-HSn")

    def command(self, user: str, has_password: bool, argv: list[str]) -> str:
        # Whether sudo may ask follows from the password. sudo-rs takes no flag twice.
        rest = [re.sub("[Sn]", "", f) if PLAIN_FLAGS.fullmatch(f) else f for f in self.flags]
        kept = [flag for flag in rest if flag not in ("-", "--stdin", "--non-interactive")]
        asking = ["-S", "-p", SUDO_PROMPT] if has_password else ["-n"]
        target = f"#{user}" if user.isdigit() else user
        return join([*self.program, *kept, *asking, "-u", target, "--", *argv])

    def is_asking(self, heard: bytes) -> bool:
        return SUDO_PROMPT.encode() in heard


@dataclass(frozen=True)
class Su:
    """It wants the password of the user to become, and reads it from standard input."""

    name: ClassVar = "su"
    program: tuple[str, ...] = ("su",)
    flags: tuple[str, ...] = ()

    @property
    def is_plain(self) -> bool:
        return self == Su()

    def command(self, user: str, has_password: bool, argv: list[str]) -> str:
        return join([*self.program, "-c", f"exec {join(argv)}", *self.flags, user])

    def is_asking(self, heard: bytes) -> bool:
        return heard.endswith(b"Password: ")


BecomeMethod = Sudo | Su
METHODS: dict[str, type[BecomeMethod]] = {method.name: method for method in (Sudo, Su)}
