from tfprov.api.module import Context, Module, Plan, Text, TextList
from tfprov.hosts.host import HostView


class GroupBy(Module):
    """Put each host in a group, for the rest of this run."""

    concurrency = "one by one"

    key: Text
    """The group's name. Spaces become dashes."""
    parents: TextList = ["all"]
    """The groups that it is a child of."""

    def plan(self, host: HostView, context: Context) -> Plan:
        group = self.key.replace(" ", "-")
        changed = context.add_host(context.variable("inventory_hostname"), [group], {})
        parents = [parent.replace(" ", "-") for parent in self.parents]
        for parent in parents:
            if group not in ("all", parent):
                changed |= context.add_child_group(group, parent) and parent != "all"
        return Plan({"changed": changed, "add_group": group, "parent_groups": parents})
