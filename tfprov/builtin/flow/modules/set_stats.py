from typing import Annotated, Any

from pydantic import Field

from tfprov.api.module import Context, Module, Plan
from tfprov.hosts.host import HostView


class SetStats(Module):
    """Hand figures to whatever reads the run's --json output, as the result's `ansible_stats`."""

    data: dict[Annotated[str, Field(pattern=r"^[A-Za-z_]\w*$")], Any] = {}
    """The figures, by name."""
    per_host: bool = False
    """Tell the reader that they are about this host, and not about the whole run."""
    aggregate: bool = True
    """Tell the reader to add them to earlier ones of the same name."""

    def plan(self, host: HostView, context: Context) -> Plan:
        return Plan({"ansible_stats": dict(self)})
