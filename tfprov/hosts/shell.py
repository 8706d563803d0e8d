"""A plain shell on a host, for what needs no Python there, or a stream of its own."""

import os
import shlex
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from tfprov.errors import TaskFailed, Unreachable
from tfprov.hosts import deadline
from tfprov.hosts.agent.frames import HEARTBEAT_SECONDS
from tfprov.hosts.link import Link
from tfprov.hosts.results import Completed
from tfprov.hosts.session import SEND_SIZE, SILENCE_SECONDS

MAX_OUTPUT = 512 << 20
# A link has one stream and no exit status, so both follow the output. A file keeps standard error
# until then, since a daemon would hold a pipe open. The command ends when the link does.
REPORTING = """
if errors=$(mktemp 2>/dev/null); then exec 3>"$errors" 4<"$errors"; rm "$errors"
else exec 3>&1 4</dev/null; fi
exec 5<&0
(read -r _ <&5; kill 0) >/dev/null 2>&1 & watcher=$!
while sleep {seconds} >/dev/null 2>&1; do printf {beat}; done 5<&- & heart=$!
({shell} -c {command}) </dev/null 2>&3 3>&- 4<&- 5<&-
status=$?
kill $watcher $heart
printf {mark}%d{mark} $status; cat <&4; printf {mark}
"""


@contextmanager
def _needing_link() -> Iterator[None]:
    try:
        yield
    except TimeoutError:
        raise Unreachable(f"the host has not answered for {SILENCE_SECONDS} seconds") from None
    except (OSError, EOFError):
        raise Unreachable("the connection was lost, or the host's shell was ended") from None


def send_all(link: Link, data: bytes) -> None:
    while data:
        if not (count := link.send(data[:SEND_SIZE])):
            raise EOFError
        data = data[count:]


def begin(link: Link, script: str, environment: Mapping[str, str]) -> None:
    """Hand a waiting shell its script, which no argument list shows. The link is then its own."""
    for name in environment:
        if not (name.isascii() and name.isidentifier()):
            raise TaskFailed(f"a shell cannot set the variable '{name}' of `environment`")
    exports = "".join(f"export {name}={shlex.quote(text)}\n" for name, text in environment.items())
    link.settimeout(SILENCE_SECONDS)
    with _needing_link():
        # The shell reads all of a { } before it runs any, and the dot says that it has.
        send_all(link, os.fsencode(f"{{ printf .\n{exports}{script}\nexit; }}\n"))
        if link.recv(1) != b".":
            raise EOFError


def run(link: Link, command: str, shell: str, environment: Mapping[str, str]) -> Completed:
    """Have a waiting shell run a command. `shell` is the one to read it, in the words of sh."""
    mark, beat = os.urandom(16).hex(), os.urandom(16).hex()
    words = {"shell": shell, "command": shlex.quote(command), "seconds": HEARTBEAT_SECONDS}
    begin(link, REPORTING.format(mark=mark, beat=beat, **words), environment)
    heard, marks = bytearray(), 0
    with _needing_link():
        while marks < 3:
            with deadline.waiting_on(link, SILENCE_SECONDS):
                if not (data := link.recv(SEND_SIZE)):
                    raise EOFError
            marks += (heard[1 - len(mark) :] + data).count(mark.encode())
            heard += data
            if len(heard) > MAX_OUTPUT:
                raise TaskFailed("the command printed more than 512 MiB, and was ended")
    text = heard.decode(errors="surrogateescape").replace(beat, "")
    stdout, status, stderr, _ = text.split(mark)
    return Completed([command], int(status), stdout, stderr)
