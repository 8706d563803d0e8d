import re
from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import Field, NonNegativeInt, model_validator

from tfprov.api import plans
from tfprov.api.module import Context, Plan, Text
from tfprov.builtin.files.attributes import split_command
from tfprov.builtin.system.modules.systemd import Systemd
from tfprov.builtin.system.remote import services
from tfprov.errors import MissingPrerequisite, TaskFailed
from tfprov.hosts.host import HostView
from tfprov.names import short_name

MODULE_NAME = r"^[\w.]+$"
MANAGERS = ("auto", "systemd", "systemd_service", "sysvinit", "service")


class Service(Systemd):
    """Start, stop or enable a service: through systemd, or else through its init script."""

    aliases = Systemd.aliases | {"args": "arguments"}
    ignored_arguments = ("runlevel",)

    name: Text | None = None
    """The service. Only `daemon_reload` and `daemon_reexec` need none."""
    use: Annotated[Text, Field(pattern=MODULE_NAME)] = "auto"
    """The service manager, if not the one that the host runs: `systemd` or `sysvinit`."""
    arguments: Text = ""
    """More arguments for an init script."""
    pattern: Text | None = None
    """For an init script without `status`: text in the command line of its process."""
    sleep: NonNegativeInt = 0
    """For an init script: the seconds between the stop and the start of a restart."""

    @classmethod
    def lacking(cls, arguments: Mapping[str, Any]) -> list[str]:
        use = str(arguments.get("use") or "auto")  # It may still be a template.
        is_another = re.match(MODULE_NAME, use) and _manager(use) not in MANAGERS
        return super().lacking(arguments) + (["use"] if is_another else [])

    @model_validator(mode="after")
    def _has_work(self) -> Self:
        if not (self.name or self.daemon_reload or self.daemon_reexec):
            raise ValueError("give the service's name")
        return self

    def plan(self, host: HostView, context: Context) -> Plan:
        if not self.name:
            return super().plan(host, context)
        found = host.call(services.init_script, self.name)
        use = _manager(self.use)
        if use.startswith("systemd") or (use == "auto" and found["has_systemd"]):
            return super().plan(host, context)
        if not (re.fullmatch(r"\w[\w.+-]*", self.name) and found["exists"]):
            raise MissingPrerequisite(f"Could not find the requested service {self.name}: host")
        if self.masked is not None:
            raise TaskFailed("masked needs systemd, which this host does not run")

        argvs = []
        if self.enabled is not None and self.enabled != found["is_enabled"]:
            argvs += [["update-rc.d", self.name, "defaults"]] * self.enabled
            argvs += [["update-rc.d", self.name, "enable" if self.enabled else "disable"]]
        verbs = self._verbs_for_state(self._is_running(host)) if self.state else []
        result = self._result([argv[2] for argv in argvs] + verbs)
        if self.sleep and verbs == ["restart"]:
            argvs += [self._script("stop"), ["sleep", str(self.sleep)], self._script("start")]
        else:
            argvs += map(self._script, verbs)
        return plans.commands(argvs, result)

    def _script(self, verb: str) -> list[str]:
        return ["service", str(self.name), verb, *split_command(self.arguments)]

    def _is_running(self, host: HostView) -> bool:
        if self.pattern:
            return self.pattern in host.query(["ps", "-eww", "-o", "args="]).check().stdout
        return host.query(self._script("status")).rc == 0


def _manager(use: str) -> str:
    return short_name("module", use.lower())
