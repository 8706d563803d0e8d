"""The one process in which Ansible's code runs on the controller."""

import json
import subprocess
import threading
import weakref
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import IO, Any

from tfprov.bridge.installation import HOW_TO_INSTALL, AnsibleFailed, find_program, python_of
from tfprov.errors import Position

SCRIPTS = Path(__file__).parent / "scripts"
GRACE_SECONDS = 2


class Companion:
    """It starts with the first question, and answers one at a time."""

    def __init__(self) -> None:
        self.plugin_homes: list[Path] = []
        """The playbooks' and roles' folders, which may hold `library` and `*_plugins`."""
        self.collection_folders: list[Path] = []
        """Searched before those that Ansible's own settings name."""
        self.bridged: dict[tuple[str, str], Position] = {}
        """By kind and name, what will go through Ansible, and where it is first used."""
        self._turn = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._errors: IO[bytes]

    @cached_property
    def program(self) -> str | None:
        """The user's `ansible-playbook`, if there is one. Asking this starts nothing."""
        return find_program()

    def note(self, kind: str, name: str, position: Position) -> None:
        """Record that a module, filter, test or lookup will go through Ansible."""
        self.bridged.setdefault((kind, name), position)

    def ask(self, handler: str, /, **arguments: Any) -> Any:
        """Call `FILE.FUNCTION` of the folder `scripts`, with JSON's types both ways.

        What it raises is an AnsibleFailed here, with the name of its class as `error_type`.
        """
        places = [list(map(str, each)) for each in (self.plugin_homes, self.collection_folders)]
        request = json.dumps({"handler": handler, "arguments": arguments, "places": places})
        with self._turn:
            answer = self._exchange(request.encode() + b"\n")
        if "error" in answer:
            raise AnsibleFailed(answer["error"], error_type=answer["type"])
        return answer["result"]

    def _exchange(self, request: bytes) -> Any:
        process = self._process = self._process or self._start()
        assert process.stdin and process.stdout
        with suppress(BrokenPipeError):
            process.stdin.write(request)
            process.stdin.flush()
        if line := process.stdout.readline():
            return json.loads(line)
        self._process = None
        self._errors.seek(0)
        last_words = self._errors.read().decode(errors="replace").strip().rpartition("\n")[2]
        raise AnsibleFailed(f"the Ansible of {self.program} has stopped: {last_words}")

    def _start(self) -> "subprocess.Popen[bytes]":
        import tempfile  # Most runs never come here.

        if not self.program:
            raise AnsibleFailed(f"this needs Ansible, and none was found. {HOW_TO_INSTALL}")
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115
        try:
            process = subprocess.Popen(
                [*python_of(self.program), str(SCRIPTS / "serve.py")],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._errors,
            )
        except OSError as error:
            raise AnsibleFailed(f"cannot start the Ansible of {self.program}: {error}") from None
        weakref.finalize(self, _end, process, self._errors)
        return process


def _end(process: "subprocess.Popen[bytes]", errors: IO[bytes]) -> None:
    """It ends when its input does, and then removes Ansible's temporary files."""
    with errors, suppress(subprocess.TimeoutExpired):
        process.communicate(timeout=GRACE_SECONDS)
    process.kill()
