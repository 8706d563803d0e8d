"""The agent's end of the fork server. The agent cannot fork itself, since it has threads."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from typing import Any

from tfprov.hosts.agent import commands, stalls
from tfprov.hosts.agent.reading import reads
from tfprov.hosts.agent.runtime import Failure, if_killed, uninterrupted

READ_AT_START = ("PYTHON", "LD_", "LC_", "LANG", "HOME", "TZ")
NEWEST_MINOR = 30


@reads
def find_python(oldest: "list[int]", may_search: bool) -> str:
    """Return the agent's Python, or if that is too old for the modules, one that is not."""
    if list(sys.version_info[:2]) >= oldest:
        return sys.executable
    for minor in range(NEWEST_MINOR, oldest[1] - 1, -1) if may_search else ():
        found = shutil.which("python3.{}".format(minor))
        if found:
            return found
    raise Failure(
        "Ansible's modules need Python {}.{}, and this host's is {}.{}. Install a newer one there,"
        " or use an older ansible-core.".format(*(oldest + list(sys.version_info[:2])))
    )


class ForkServer:
    def __init__(self) -> None:
        self.folder = ""
        self.unpacked = set()  # type: set[str]
        self._process = None  # type: Any
        self._started_with = None  # type: object
        self._until_the_end = ExitStack()

    def make_folder(self, runner: str) -> None:
        with uninterrupted():
            self.folder = tempfile.mkdtemp(prefix="tfprov-modules-", dir="/tmp")
            self._until_the_end.enter_context(if_killed("rm -rf " + shlex.quote(self.folder)))
        with open(self.program, "w") as file:
            file.write(runner + "\nserve(sys.argv[1])\n")
        self.unpacked.clear()

    @property
    def program(self) -> str:
        return os.path.join(self.folder, "fork-server")

    def call(self, python: str, request: "dict[str, Any]") -> Any:
        environment = request["environment"] = commands.environment(None)
        early = {name: environment[name] for name in environment if name.startswith(READ_AT_START)}
        if self._started_with != (python, self.folder, early) or self._process.poll() is not None:
            self._start(python, environment)
            self._started_with = (python, self.folder, early)
        self._process.stdin.write(json.dumps(request).encode() + b"\n")
        self._process.stdin.flush()
        with if_killed(commands.END_GROUP.format(self._answer(), commands.GRACE_SECONDS)):
            return self._answer()

    def _start(self, python: str, environment: "dict[str, str]") -> None:
        if self._process:
            self._process.communicate()
        self._process = subprocess.Popen(
            [python, self.program, self.folder],
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
        )
        stalls.bystanders.add(self._process.pid)

    def _answer(self) -> Any:
        line = self._process.stdout.readline()
        if not line:
            raise Failure("the process that runs Ansible's modules on the host has ended")
        return json.loads(line.decode())


_server = ForkServer()


def run(request: "dict[str, Any]", key: str, python: "list[Any]", runner: "str | None") -> Any:
    """Return `rc`, `stdout` and `stderr`, or None to ask for `runner` and the module's content."""
    interpreter = find_python(*python)
    if not (_server.folder and os.path.exists(_server.program)):  # A task may have emptied /tmp.
        if not runner:
            return None
        _server.make_folder(runner)
    if "content" not in request and key not in _server.unpacked:
        return None
    done = _server.call(interpreter, request)
    if request["style"] == "python":
        _server.unpacked.add(key)
    return done
