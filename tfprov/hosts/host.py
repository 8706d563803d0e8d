"""What modules can do with a host: look through a HostView, and change through a Host.

Paths may hold `~` and `$VAR`, which are filled in on the host. Each method is one round trip
unless it says otherwise, and raises Unreachable if the host is lost, or TaskFailed.
A look that gets stuck fails; a change is waited for, since nobody could say what became of it.
"""

import hashlib
import json
import os
import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, ParamSpec, Self, TypeVar

from tfprov.errors import TaskFailed, Unreachable
from tfprov.hosts import shell, sources
from tfprov.hosts.address import Become
from tfprov.hosts.agent import commands, files, jobs, paths, writing
from tfprov.hosts.agent.reading import only_reads
from tfprov.hosts.following import follow
from tfprov.hosts.launch import Identity
from tfprov.hosts.link import Link
from tfprov.hosts.machine import AgentPool
from tfprov.hosts.results import Completed, Download, FileInfo, Job, User
from tfprov.hosts.session import Call

if TYPE_CHECKING:
    from tfprov.hosts.agent.reading import Read

__all__ = ["Completed", "Download", "FileInfo", "Host", "HostView", "Job", "User"]

P = ParamSpec("P")
T = TypeVar("T")
Variables = Mapping[str, str] | None
Account = str | int | None
Input = str | bytes | None


@dataclass(frozen=True)
class HostView:
    """A host as one user sees it. It connects when first used."""

    name: str
    is_controller: bool
    """Whether it is reached without SSH."""
    _agents: AgentPool = field(repr=False)
    _become: Become | None = field(repr=False)
    environment: Mapping[str, str] = field(repr=False)
    """The task's variables, which every call and command has on top of the user's own."""
    _user: str | None = None

    def call(self, function: "Read[P, T]", /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Run a function that is marked `@reads` on the host. It lives in a folder `remote`.

        Arguments and results are JSON's types and bytes, so a tuple arrives as a list.
        An OSError or a `Failure` there is a TaskFailed here.
        """
        if not only_reads(function):
            raise TaskFailed(
                f"{getattr(function, '__name__', function)} is not marked @reads, so a module may"
                " call it only in its plan's `apply`"
            )
        result: T = self._send(Call(function, args, kwargs, is_look=True))
        return result

    @property
    def user(self) -> User:
        """Who is acting. Only the first use asks the host."""
        return self._agents.user(self._identity)

    def as_user(self, name: str) -> Self:
        """Return the same machine as another user: directly from root, or else through sudo."""
        return replace(self, _user=name)

    @property
    def login(self) -> str:
        """The name of the user who logged in, before any sudo."""
        return self._agents.login()

    def reconnect(self) -> None:
        """Drop the connection and the lock. The next call logs in again, once."""
        self._agents.reset()

    def expand(self, path: str) -> str:
        """Fill in `~` and `$VAR`. A path without them costs no round trip."""
        has_names = "$" in path or path.startswith("~")
        return self.call(paths.expand, path) if has_names else path

    def stat(self, path: str, follow: bool = False, checksum: str | None = None) -> FileInfo | None:
        """Describe what is at a path, if anything. `checksum` names an algorithm of hashlib."""
        fields = self.call(files.describe, path, follow, checksum)
        return FileInfo(**fields) if fields else None

    def read(self, path: str) -> bytes | None:
        """Return a file's content, or None if there is no such file."""
        return self.call(files.read, path)

    def query(
        self,
        argv: Sequence[str],
        *,
        env: Variables = None,
        cwd: str | None = None,
        stdin: Input = None,
        timeout: float | None = None,
    ) -> Completed:
        """Run a command, on the caller's word that it changes nothing. There is no shell."""
        return self._execute(argv, env, cwd, stdin, timeout, is_look=True)

    @contextmanager
    def stream(self, script: str) -> Iterator[Link]:
        """Talk with a shell script, on the caller's word that it changes nothing."""
        with self._agents.shell(self._identity) as link:
            shell.begin(link, script, self.environment)
            yield link

    def jobs(self) -> list[Job]:
        """List this user's detached jobs that are running."""
        return [Job(**job) for job in self.call(jobs.listing) if job["state"] == "running"]

    def job_status(self, key: str) -> Job | None:
        """Find this user's job for a key, if it runs or its result has not been used."""
        fields = self.call(jobs.status, _job_name(key))
        return Job(**fields) if fields else None

    def job_output(self, key: str) -> tuple[str, str]:
        """Return what a job has written so far to standard output and standard error."""
        streams = [bytearray(), bytearray()]
        more = True
        while more:
            news = self.call(jobs.watch, _job_name(key), [len(data) for data in streams], 0)
            for stream, data in zip(streams, news["output"], strict=True):
                stream += data
            more = news["more"]
        return _text(streams[0]), _text(streams[1])

    @property
    def _identity(self) -> Identity:
        return self._agents.identity(self._become, self._user)

    def _execute(
        self,
        argv: Sequence[str],
        env: Variables,
        cwd: str | None,
        stdin: Input,
        timeout: float | None,
        is_look: bool,
    ) -> Completed:
        if isinstance(argv, str):
            raise TypeError("a command is a list of words, since there is no shell")
        arguments = list(argv), dict(env or {}), cwd, _bytes(stdin), timeout
        done = self._send(Call(commands.run, arguments, is_look=is_look))
        stdout, stderr = (_text(done[name]) for name in ("stdout", "stderr"))
        return Completed(list(argv), done["rc"], stdout, stderr, done["timed_out"])

    def _send(self, call: Call) -> Any:
        return self._agents.call(self._identity, call, self.environment)


class Host(HostView):
    """A host that may be changed."""

    def call(self, function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Run any function of a folder `remote`, whether it reads or writes."""
        result: T = self._send(Call(function, args, kwargs, is_look=only_reads(function)))
        return result

    def run(
        self,
        argv: Sequence[str],
        *,
        env: Variables = None,
        cwd: str | None = None,
        stdin: Input = None,
        timeout: float | None = None,
    ) -> Completed:
        """Run a command that may change the host. It is ended if the connection is lost."""
        return self._execute(argv, env, cwd, stdin, timeout, is_look=False)

    def run_raw(self, command: str, executable: str | None = None) -> Completed:
        """Run a line of shell, with no need of Python. Only a plain login uses its own shell."""
        usual = "/bin/sh" if self.is_controller or self._become else '"${SHELL:-/bin/sh}"'
        reader = shlex.quote(executable) if executable else usual
        with self._agents.shell(self._identity) as link:
            return shell.run(link, command, reader, self.environment)

    def along_with(self, other: HostView) -> "Host":
        """Lock another host that this change is made on, and return it for changing."""
        host = Host(**{field.name: getattr(other, field.name) for field in fields(HostView)})
        host.lock()
        return host

    def view(self) -> HostView:
        """Return the same host, for looking only."""
        return HostView(**{field.name: getattr(self, field.name) for field in fields(HostView)})

    def changing(self) -> AbstractContextManager[None]:
        """Inside this block, a connection that is lost between two calls is not made good."""
        return self._agents.changing()

    def lock(self) -> bool:
        """Keep other runs from changing this machine, or raise Waiting. Free once it is held.

        Returns whether it was taken only now, so that what was seen before may be out of date.
        """
        return self._agents.lock(self._identity)

    def write(
        self,
        path: str,
        content: bytes | Path,
        *,
        mode: int | None = None,
        owner: Account = None,
        group: Account = None,
        validate: Sequence[str] | None = None,
        backup: bool = False,
        follow: bool = True,
        unsafe: bool = False,
    ) -> str | None:
        """Replace a file, in a folder that exists, atomically and durably.

        Owner, mode, ACL and extended attributes stay unless given. A Path is a file on the
        controller, and is streamed. `validate` is a command in which `%s` stands for the new
        content. Without `follow`, a link at `path` is itself replaced. With `unsafe`, a file that
        cannot be replaced is overwritten in place. Returns the backup's path.
        """
        options = {"mode": mode, "owner": owner, "group": group, "follow": follow}
        options |= {"backup": backup, "unsafe": unsafe}
        arguments = [path, list(validate or ())]
        saved: str | None = self._send(
            Call(writing.write, arguments, options, upload=_chunks_of(content))
            if isinstance(content, Path)
            else Call(writing.write, [content, *arguments], options)
        )
        return saved

    def fetch(self, path: str, dest: Path) -> None:
        """Stream a file to the controller, where it appears whole and for its owner only."""
        partial = dest.with_name(f".tfprov-{os.urandom(8).hex()}")

        def keep(chunk: bytes) -> None:
            try:
                file.write(chunk)
            except OSError as error:  # not to be taken for a lost connection
                raise TaskFailed(f"cannot write {dest}: {error.strerror}") from None

        try:
            with open(os.open(partial, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
                self._send(Call(files.stream, [path], on_note=keep, is_look=True))
                file.flush()
                os.fsync(file.fileno())
            partial.replace(dest)
        except OSError as error:
            raise TaskFailed(f"cannot write {dest}: {error.strerror}") from None
        finally:
            with suppress(OSError):
                partial.unlink()

    def download(
        self,
        url: str,
        dest: str,
        *,
        checksum: str | None = None,
        headers: Variables = None,
        timeout: float = 30,
        validate_certs: bool = True,
        mode: int | None = None,
        owner: Account = None,
        group: Account = None,
        backup: bool = False,
        progress: Callable[[int, int], object] | None = None,
    ) -> Download:
        """Have the host fetch a URL, through the task's proxy, retrying and resuming.

        `checksum` is "ALGORITHM:HEX". `timeout` is for silence, not for the whole download.
        `progress` gets the bytes done and the total, which is 0 if unknown.
        """
        from tfprov.hosts.agent import downloads  # brings in ssl and email

        call = Call(
            downloads.download,
            [url, dest, checksum, dict(headers or {}), timeout, validate_certs, backup],
            {"mode": mode, "owner": owner, "group": group},
            on_note=lambda counts: progress and progress(*counts),
        )
        return Download(**self._send(call))

    def job(
        self,
        argv: Sequence[str],
        *,
        key: str,
        label: str = "",
        env: Variables = None,
        cwd: str | None = None,
        stdin: Input = None,
        reuse: bool = False,
        on_output: Callable[[str], object] | None = None,
        timeout: float | None = None,
    ) -> Completed:
        """Run a command that outlives the connection, and wait for it. See `start_job`.

        `on_output` gets each line of both streams. After `timeout` seconds the job is stopped.
        """
        with self._agents.job_turn(_job_name(key)):
            self.start_job(argv, key=key, label=label, env=env, cwd=cwd, stdin=stdin, reuse=reuse)
            return follow(self.call, self._recover, _job_name(key), list(argv), on_output, timeout)

    def job_call(
        self,
        python: str,
        function: Callable[..., None],
        arguments: Sequence[object],
        *,
        key: str,
        label: str,
        on_output: Callable[[str], object] | None = None,
    ) -> Completed:
        """Call a function as a `job`. Its file is the whole program, so imports nothing of ours.

        The arguments travel as JSON on stdin, where no other user sees them.
        """
        call = f"import json\n{function.__name__}(*json.loads({json.dumps(arguments)!r}))\n"
        program = f"{sources.source(function.__module__)}\n{call}"
        argv = [python, "-I", "-u", "-"]
        return self.job(argv, key=key, label=label, cwd="/", stdin=program, on_output=on_output)

    def start_job(
        self,
        argv: Sequence[str],
        *,
        key: str,
        label: str = "",
        env: Variables = None,
        cwd: str | None = None,
        stdin: Input = None,
        reuse: bool = False,
    ) -> bool:
        """Start a detached job, unless one with this key is running. Say whether one started.

        The key should cover all the job's inputs. A job that finished with nobody waiting runs
        again, since the host may have changed meanwhile; with `reuse`, its result is taken
        instead, once. Only `label`, the output and a digest of the key are stored.
        """
        name, label = _job_name(key), label or os.path.basename(argv[0])
        return self.call(
            jobs.start, name, label, list(argv), dict(env or {}), cwd, _bytes(stdin), reuse
        )

    def wait_job(
        self,
        key: str,
        on_output: Callable[[str], object] | None = None,
        timeout: float | None = None,
    ) -> Completed:
        """Wait for a job that was started earlier, and use up its result."""
        return follow(self.call, self._recover, _job_name(key), ["job"], on_output, timeout)

    def stop_job(self, key: str) -> None:
        """End a job if it runs, and remove what it has left."""
        self.call(jobs.stop, _job_name(key))
        self.call(jobs.forget, _job_name(key))

    def _recover(self) -> bool:
        if self._agents.closed.wait(1):
            return False
        with suppress(Unreachable):
            self.lock()
        return True


def _bytes(text: str | bytes | None) -> bytes | None:
    return text.encode(errors="surrogateescape") if isinstance(text, str) else text


def _text(output: bytes | bytearray) -> str:
    return output.decode(errors="surrogateescape")  # a file's name in it must lead back to the file


def _job_name(key: str) -> str:
    return hashlib.sha256(key.encode(errors="surrogateescape")).hexdigest()[:32]


def _chunks_of(path: Path) -> Iterator[bytes]:
    try:
        with path.open("rb") as file:
            yield from files.chunks(file)
    except OSError as error:
        raise TaskFailed(f"cannot read {path}: {error.strerror}") from None
