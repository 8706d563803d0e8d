import re
import shlex
from pathlib import Path

from tfprov.api.module import Context, Plan, Text
from tfprov.builtin.commands.running import Runs
from tfprov.builtin.files.attributes import split_command
from tfprov.builtin.files.remote import scratch
from tfprov.errors import TaskFailed
from tfprov.hosts.agent.paths import literal
from tfprov.hosts.host import Host, HostView

FIRST_WORD = re.compile(r"""\s*((?:[^\s'"\\]|\\.|'[^']*'|"[^"]*")+)(.*)""", re.DOTALL)


class Script(Runs):
    """Sends a script from the controller to the host, runs it there and removes it."""

    prefetchable = True

    cmd: Text
    """The script's path on the controller, then its arguments, which a shell reads."""
    executable: Text | None = None
    """The interpreter to run it with."""
    decrypt: bool = True
    """Decrypt a vault file."""
    strip_empty_ends: bool = False
    """Drop the newlines at the end of the output."""

    def shown(self) -> str:
        return self.cmd

    def plan(self, host: HostView, context: Context) -> Plan:
        if reason := self.skip_reason(host, self.chdir):
            return Plan({"msg": reason}, skipped=True)
        self._split(context)
        return super().plan(host, context)

    def prepare(self, host: Host, context: Context) -> list[str]:
        source, arguments = self._split(context)
        folder = host.call(scratch.make_private, bool(context.variable("ansible_async")))
        path = f"{folder}/{source.name}"
        host.write(literal(path), (self.decrypt and context.decrypt(source)) or source, mode=0o700)
        # The shell clears up, since a detached script outlives this task.
        command = f"{self.executable or ''} {shlex.quote(path)}{arguments}"
        traps = f"trap {shlex.quote(f'rm -rf {folder}')} EXIT; trap exit TERM"
        return ["/bin/sh", "-c", f"{traps}; {command}"]

    def _split(self, context: Context) -> tuple[Path, str]:
        words = FIRST_WORD.match(self.cmd)
        if not words:
            raise TaskFailed("no script was named")
        return context.find_file(split_command(words[1])[0]), words[2]
