"""Runs rsync between two hosts over tfprov's own connections, so that it needs no login.

Each end is an ordinary command that talks through two named pipes. A shell on each host joins
those to a stream, and the controller copies from each stream to the other.
"""

import re
import shlex
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import replace

from tfprov.errors import TaskFailed
from tfprov.hosts.host import Completed, Host, HostView
from tfprov.hosts.link import Link
from tfprov.hosts.session import SEND_SIZE
from tfprov.hosts.shell import send_all

FAR = "far"
"""The host's name in rsync's `HOST:PATH` for the other end."""
DRY_RUN_SECONDS = 24 * 3600  # one end is idle for as long as the other reads a large tree
MAX_LINE = 4096
# It ends when either direction does. Its last opening of `out` frees a reader that still waits.
PIPES = """
folder=$(mktemp -d) && mkfifo "$folder/in" "$folder/out" || exit
echo "$folder"
exec 2>/dev/null 3<&0
cat <&3 1<>"$folder/in" & feeder=$!
(cat "$folder/out"; kill $feeder) &
wait $feeder
exec 3<>"$folder/out"; rm -r "$folder"
"""
# What rsync takes for ssh. It says first what the other end is to run.
REMOTE_SHELL = (
    'exec 3<"$0/in" 4<&0; shift; { echo "$*"; exec cat; } <&4 >"$0/out" & exec cat <&3 4<&-'
)
# With --protect-args all else travels inside the protocol. No other words of a host reach a shell.
SERVER_OPTIONS = re.compile(r"rsync( --server( --?[\w.,=-]+)+)")


def run(host: HostView, argv: list[str]) -> Completed:
    """Run one end. A view may only be given a dry run."""
    if isinstance(host, Host):
        return host.run(argv)
    return host.query(argv, timeout=DRY_RUN_SECONDS)


def between(
    near: HostView, far: HostView, options: list[str], paths: list[str], far_program: str
) -> Completed:
    """Run `options`, which start with rsync's name, on `near`. One of the paths is at FAR."""
    with ThreadPoolExecutor(3) as threads, _pipes(near) as ours, _pipes(far) as theirs:
        (near_link, near_folder), (far_link, far_folder) = ours, theirs

        def serve() -> Completed | None:
            try:
                if not (line := _line(near_link)):
                    return None
                if not (asked := SERVER_OPTIONS.fullmatch(line)):
                    raise TaskFailed(f"rsync asked for an unexpected command: {line}")
                threads.submit(_copy, near_link, far_link)
                threads.submit(_copy, far_link, near_link)
                script = f'exec <"$0/in" >"$0/out"; {far_program}{asked[1]}'
                return run(far, ["/bin/sh", "-c", script, far_folder])
            except BaseException:
                near_link.close()
                raise

        server = threads.submit(serve)
        shell = f"/bin/sh -c '{REMOTE_SHELL}' {shlex.quote(near_folder)}"
        route = ["--protect-args", "--rsync-path=rsync", f"--rsh={shell}"]
        done = run(near, [*options, *route, "--", *paths])
    if not (served := server.result()):
        return done
    rc = served.rc if served.rc == 127 else done.rc or served.rc
    return replace(done, rc=rc, stderr=served.stderr + done.stderr)


@contextmanager
def _pipes(host: HostView) -> Iterator[tuple[Link, str]]:
    with host.stream(PIPES) as link:
        if not (folder := _line(link)).startswith("/"):
            raise TaskFailed(f"cannot make a temporary folder on {host.name}: {folder}")
        yield link, folder


def _line(link: Link) -> str:
    line = b""
    while len(line) < MAX_LINE and (byte := _receive(link, 1)) not in (b"", b"\n"):
        line += byte
    return line.decode(errors="surrogateescape")


def _receive(link: Link, size: int) -> bytes:
    """Silence is no fault here: the calls that run the two ends notice a host that is lost."""
    with suppress(OSError):
        while True:
            with suppress(TimeoutError):
                return link.recv(size)
    return b""


def _copy(source: Link, sink: Link) -> None:
    with suppress(OSError, EOFError):
        sink.settimeout(DRY_RUN_SECONDS)
        while data := _receive(source, SEND_SIZE):
            send_all(sink, data)
    sink.close()
