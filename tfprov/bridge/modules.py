"""Gives one of Ansible's modules the shape of ours."""

from collections.abc import Mapping
from functools import partial
from typing import Any, ClassVar

from pydantic import ConfigDict

from tfprov.api.module import Context, Module, Plan, Result
from tfprov.bridge.actions import CHOOSERS
from tfprov.bridge.finding import ModuleSource
from tfprov.errors import TaskFailed
from tfprov.hosts.host import Host, HostView
from tfprov.names import BUILTIN

FREE_FORM = "_raw_params"


class Bridged(Module):
    """It looks and changes in one call, so the executor uses `run`, under --check too."""

    model_config = ConfigDict(extra="allow")
    free_form = FREE_FORM
    variable_scope = "facts"
    source: ClassVar[ModuleSource]

    def plan(self, host: HostView, context: Context) -> Plan:
        return Plan(apply=lambda host: self.run(host, context), predictable=False)

    def run(self, host: Host, context: Context, check: bool = False, diff: bool = False) -> Result:
        from tfprov.bridge.calling import call  # Most runs never come here.

        source, arguments = self.chosen(host, context)
        return call(source, arguments, host, context, check, diff)

    def chosen(self, host: Host, context: Context) -> tuple[ModuleSource, dict[str, Any]]:
        """Return the module that does the work, and its arguments."""
        source, arguments = self.source, dict(self.model_extra or {})
        if isinstance(arguments.get(FREE_FORM), Mapping):  # `module: "{{ arguments }}"`
            arguments = {**arguments.pop(FREE_FORM), **arguments}
        source.check()
        if not source.found.action:
            return source, arguments
        choose = CHOOSERS[source.found.action]
        if not (choice := choose(arguments, partial(self._fact, host, context))):
            raise source.refusal_of_action()
        return source.other(choice[0]), choice[1]

    def _fact(self, host: Host, context: Context, name: str) -> Any:
        """The play may have gathered no facts, and those that it has are not a delegate's."""

        def gather() -> Any:
            from tfprov.bridge.calling import call

            setup, only = self.source.other(f"{BUILTIN}.setup"), ["!all", "!min", name]
            result = call(setup, {"gather_subset": only}, host, context, check=True, diff=False)
            if result["failed"]:
                raise TaskFailed(f"cannot find the host's {name}: {result.get('msg')}")
            return result["ansible_facts"][f"ansible_{name}"]

        is_delegate = host.name != context.variable("inventory_hostname")
        known = {} if is_delegate else context.variable("ansible_facts", {})
        return known.get(name) or context.shared((name, host.name), gather)


def bridged(source: ModuleSource) -> type[Bridged]:
    manual = f"Goes through Ansible. `ansible-doc {source.name}` describes it."
    return type(
        "Bridged", (Bridged,), {"__module__": __name__, "__doc__": manual, "source": source}
    )
