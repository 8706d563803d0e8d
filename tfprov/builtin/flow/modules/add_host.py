from pydantic import ConfigDict

from tfprov.api.module import Context, Module, Plan, Text, TextList
from tfprov.hosts.host import HostView


class AddHost(Module):
    """Add a host for the later plays of this run. Every other argument becomes its variable."""

    model_config = ConfigDict(extra="allow")
    aliases = {"host": "name", "hostname": "name", "group": "groups", "groupname": "groups"}
    concurrency = "once"

    name: Text
    """The host, with `:PORT` if need be."""
    groups: TextList = []
    """The groups that it joins."""

    def plan(self, host: HostView, context: Context) -> Plan:
        name, variables = self.name, dict(self.model_extra or {})
        if name.count(":") == 1 and name.partition(":")[2].isdigit():
            name, _, port = name.partition(":")
            variables["ansible_port"] = variables["ansible_ssh_port"] = int(port)
        changed = context.add_host(name, self.groups, variables)
        added = {"host_name": name, "groups": self.groups, "host_vars": variables}
        return Plan({"changed": changed, "add_host": added})
