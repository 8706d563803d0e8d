import re
from typing import Annotated, Literal

from pydantic import Field

from tfprov.api import plans
from tfprov.api.module import Context, Module, Plan, Result, Text
from tfprov.api.plans import together
from tfprov.builtin.files import editing
from tfprov.builtin.files.lines import on_lines, replacing
from tfprov.builtin.system.remote import facts
from tfprov.hosts.host import Host, HostView

NOT_A_COMMENT = re.compile(r"\s*[^#\s]")
OTHER_SYSTEMS = (
    *("alpine", "darwin", "freebsd", "generic", "macos", "macosx", "openbsd", "openrc"),
    *("redhat", "sles", "solaris"),
)


class Hostname(Module):
    """Name the host, now and at boot. /etc/hosts is left as it is."""

    variable_scope = "facts"
    unsupported_choices = {"use": OTHER_SYSTEMS}

    name: Annotated[Text, Field(pattern=r"^\w[\w.-]*$", max_length=64)]
    """The new name."""
    use: Literal["debian", "systemd"] | None = None
    """Both come to the same."""

    def plan(self, host: HostView, context: Context) -> Plan:
        is_named = host.call(facts.platform)["nodename"] == self.name
        change = on_lines(lambda old: replacing(old, NOT_A_COMMENT.match, self.name))
        work = together(
            plans.commands([] if is_named else [["hostname", self.name]], {}),
            editing.Edit("/etc/hostname", change).plan(host, context),
        )

        def apply(host: Host) -> Result:
            return work.run(host) | self._result(host)

        return Plan(self._result(host), apply if work.apply else None, work.diff)

    def _result(self, host: HostView) -> Result:
        names = host.call(facts.full_name)
        names |= {"hostname": self.name.partition(".")[0], "nodename": self.name}
        found = {f"ansible_{fact}": value for fact, value in names.items()}
        return {"name": self.name, "ansible_facts": found}
