from tfprov.api.module import Context, Module, Plan, Result, Text
from tfprov.builtin.commands.running import checked, output
from tfprov.errors import TaskFailed
from tfprov.hosts.host import Host, HostView


class Raw(Module):
    """Runs a line of shell with no need of Python on the host, to install Python for instance.

    Under --check it is skipped.
    """

    free_form = "cmd"

    cmd: Text
    """The command."""
    executable: Text | None = None
    """The shell that reads it. By default the user's own, and `/bin/sh` under `become`."""

    def plan(self, host: HostView, context: Context) -> Plan:
        if context.variable("ansible_async"):
            raise TaskFailed("raw cannot be `async`: use shell")
        return Plan(apply=self._run, predictable=False)

    def _run(self, host: Host) -> Result:
        done = host.run_raw(self.cmd, self.executable)
        return checked(output(done.rc, done.stdout, done.stderr, strip=False))
