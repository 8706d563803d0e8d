"""SSH_ASKPASS: how the questions of `ssh` reach tfprov, and tfprov's reach the user's program."""

import json
import os
import select
import shlex
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from tfprov.errors import Unreachable
from tfprov.hosts.address import Prompts

# Answers pass through a socket in a private folder, so no list of processes shows them.
HELPER = """
import json,os,socket,sys
tfprov=socket.socket(socket.AF_UNIX)
tfprov.connect(os.environ["TFPROV_ASKPASS"])
question=[sys.argv[1],os.environ.get("SSH_ASKPASS_PROMPT",""),os.getppid()]
tfprov.sendall(json.dumps(question).encode()+b"\\n")
sys.stdout.buffer.write(tfprov.makefile("rb").read())
"""


@dataclass(frozen=True)
class Question:
    text: str
    kind: str
    """`confirm` wants yes or no, and `none` is a notice."""
    asker: int
    """The id of the process that asks."""
    _helper: socket.socket

    def answer(self, text: str) -> None:
        with suppress(OSError):
            self._helper.sendall(os.fsencode(f"{text}\n"))


def write_helper(path: Path) -> Path:
    argv = [sys.executable, "-I", "-S", "-c", HELPER]
    path.write_text(f'#!/bin/sh\nexec {shlex.join(argv)} "$1"\n')
    path.chmod(0o700)
    return path


class Askpass:
    """Receives the questions of one login."""

    def __init__(self, program: Path, address: Path) -> None:
        self._server = socket.socket(socket.AF_UNIX)
        self._server.bind(str(address))
        self._server.listen()
        self.environment = {
            "SSH_ASKPASS": str(program),
            "SSH_ASKPASS_REQUIRE": "force",
            "DISPLAY": os.environ.get("DISPLAY") or "none",  # ssh before 8.4 wants one
            "TFPROV_ASKPASS": str(address),
        }

    @contextmanager
    def question(self, seconds: float) -> Iterator[Question | None]:
        """Wait so long for a question. `ssh` goes on, answered or not, when the block ends."""
        poll = select.poll()
        poll.register(self._server, select.POLLIN)
        if not poll.poll(seconds * 1000):
            yield None
            return
        with self._server.accept()[0] as helper, helper.makefile("rb") as lines:
            if line := lines.readline():
                text, kind, asker = json.loads(line)
                yield Question(text.strip(), kind, asker, helper)
            else:
                yield None

    def close(self) -> None:
        self._server.close()


class UsersAskpass:
    """Prompts through the user's own program."""

    def __init__(self, program: str) -> None:
        self._program = program

    def secret(self, question: str) -> str:
        try:
            done = subprocess.run(
                [self._program, question], stdin=subprocess.DEVNULL, stdout=subprocess.PIPE
            )
        except OSError as error:
            raise Unreachable(f"cannot run SSH_ASKPASS {self._program}: {error.strerror}") from None
        return "" if done.returncode else os.fsdecode(done.stdout).partition("\n")[0]

    def confirm(self, question: str) -> bool:
        return self.secret(f"{question} (yes/no)").lower() == "yes"


def choose_prompts(terminal: Prompts | None) -> Prompts | None:
    """Choose between the terminal and the user's SSH_ASKPASS, as `ssh` does."""
    program, wish = os.environ.get("SSH_ASKPASS"), os.environ.get("SSH_ASKPASS_REQUIRE")
    has_display = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    by_itself = has_display and wish != "never" and (wish == "prefer" or not terminal)
    return UsersAskpass(program) if program and (wish == "force" or by_itself) else terminal
