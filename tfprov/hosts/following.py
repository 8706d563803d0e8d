"""Follows a detached job to its end, across lost connections."""

import codecs
import re
import time
from collections.abc import Callable
from typing import Any

from tfprov.errors import TaskFailed, Unreachable
from tfprov.hosts.agent import commands, jobs
from tfprov.hosts.deadline import OutOfTime
from tfprov.hosts.results import Completed

WATCH_SECONDS = 0.5
RETURN_SECONDS = 60
LINE_END = re.compile(r"\r\n|\r|\n")


class Output:
    """One of a job's streams, as it arrives."""

    def __init__(self, on_line: Callable[[str], object] | None) -> None:
        self.data = bytearray()
        self._on_line = on_line
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._unfinished = ""

    def __str__(self) -> str:
        return self.data.decode(errors="surrogateescape")

    def add(self, data: bytes, last: bool) -> None:
        self.data += data
        if self._on_line:
            text = self._unfinished + self._decoder.decode(data, last) + ("\n" if last else "")
            *lines, self._unfinished = LINE_END.split(text)
            for line in filter(None, lines):
                self._on_line(line)


def follow(
    call: Callable[..., Any],
    recover: Callable[[], bool],
    name: str,
    argv: list[str],
    on_line: Callable[[str], object] | None,
    timeout: float | None,
) -> Completed:
    """Return the job's result and remove it. `recover` pauses, and says whether to try again."""
    stdout, stderr = Output(on_line), Output(on_line)
    started = heard = time.monotonic()
    timed_out = ended = False
    while not ended:
        try:
            if timeout and not timed_out and time.monotonic() > started + timeout:
                call(jobs.stop, name)
                timed_out = True
            news = call(jobs.watch, name, [len(stdout.data), len(stderr.data)], WATCH_SECONDS)
        except Unreachable as error:
            if time.monotonic() < heard + RETURN_SECONDS and recover():
                continue
            raise Unreachable(f"{error}. Its job goes on, and the next run will join it.") from None
        except OutOfTime:
            raise OutOfTime("Its job was not stopped, and the next run will join it.") from None
        heard, job = time.monotonic(), news["job"]
        ended = not news["more"] and (job is None or job["state"] != "running")
        stdout.add(news["output"][0], ended)
        stderr.add(news["output"][1], ended)
    call(jobs.forget, name)
    if job and "rc" in job:
        return Completed(argv, job["rc"], str(stdout), str(stderr))
    if timed_out:
        return Completed(argv, commands.TIMED_OUT, str(stdout), str(stderr), timed_out=True)
    raise TaskFailed(
        "the job was interrupted: it was killed, the host restarted, or another run collected it",
        cmd=argv,
        stdout=str(stdout),
        stderr=str(stderr),
        interrupted=True,
    )
