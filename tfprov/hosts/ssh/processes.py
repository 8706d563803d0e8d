"""Child processes that end with tfprov, even if it is killed."""

import os
import shutil
import signal
import subprocess
import tempfile
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path

from tfprov.errors import Unreachable

NO_EXEC = getattr(os, "ST_NOEXEC", 0)  # Linux has it
# The shell's input is a pipe that only tfprov holds open, and the program's is its own output.
# A program that has ended by then keeps what it left running: ssh's ControlPersist master.
WATCHED = """exec 3<&0 <&1
(read _; rm -rf "$0"; kill -0 $$ && kill -9 0) <&3 >/dev/null 2>&1 &
exec "$@" 3<&-"""


class Process:
    """A program and its children. It has no terminal, so Ctrl-C reaches tfprov alone."""

    def __init__(self, child: subprocess.Popen[bytes], errors: Path) -> None:
        self.pid, self.poll = child.pid, child.poll
        self._child, self._errors, self._read = child, errors, 0
        self._stopping = threading.Lock()

    def complaints(self) -> str:
        """What has arrived on standard error since the last call."""
        with suppress(FileNotFoundError), self._errors.open("rb") as file:
            file.seek(self._read)
            self._read += len(data := file.read())
            return data.decode(errors="replace")
        return ""

    def stop(self) -> None:
        if self._stopping.acquire(blocking=False):  # once, since the id is then free for others
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.pid, signal.SIGKILL)
        self._child.wait()


class Processes:
    """Starts them, and has a private folder for their sockets."""

    def __init__(self) -> None:
        self._folder: Path | None = None
        self._numbers = count()
        self._state = threading.RLock()
        self._closed = False

    def new_path(self) -> Path:
        with self._state:
            if self._closed:
                raise Unreachable("the connection was closed")
            if not self._folder:
                self._folder = Path(tempfile.mkdtemp(prefix="tfprov-ssh-", dir=_runtime_folder()))
                self._watched, self._held = os.pipe()
            return self._folder / str(next(self._numbers))

    def start(
        self,
        argv: Sequence[str],
        stream: int = subprocess.DEVNULL,
        environment: Mapping[str, str] | None = None,
    ) -> Process:
        """`stream` is both its input and its output."""
        with self._state, (errors := self.new_path()).open("wb") as file:
            child = subprocess.Popen(
                ["/bin/sh", "-c", WATCHED, str(self._folder), *argv],
                stdin=self._watched,
                stdout=stream,
                stderr=file,
                env={**os.environ, **(environment or {})},
                start_new_session=True,
            )
        return Process(child, errors)

    def close(self) -> None:
        with self._state:
            if self._folder and not self._closed:
                shutil.rmtree(self._folder, ignore_errors=True)
                os.close(self._watched)
                os.close(self._held)
            self._closed = True


def _runtime_folder() -> str | None:
    """Find a place where programs may run, with a path that is short enough for a socket."""
    for folder in (os.environ.get("XDG_RUNTIME_DIR", ""), "/tmp", os.path.expanduser("~")):
        if os.access(folder, os.W_OK) and not os.statvfs(folder).f_flag & NO_EXEC:
            return folder
    return None
