"""Hosts, the groups they belong to, and the variables that come with both."""

import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tfprov.errors import InputError, InputErrors, Position
from tfprov.language.loader import Loader

LOCAL_NAMES = ("localhost", "127.0.0.1", "::1")
MAX_HOSTS, MAX_LISTINGS, MAX_GROUP_DEPTH = 100_000, 1_000_000, 64


@dataclass
class Member:
    """A host or a group. Dicts without values serve as ordered sets."""

    variables: dict[str, Any] = field(default_factory=dict)
    parents: dict[str, None] = field(default_factory=dict)


@dataclass
class Group(Member):
    hosts: dict[str, None] = field(default_factory=dict)
    children: dict[str, None] = field(default_factory=dict)


class Inventory:
    def __init__(self, loader: Loader) -> None:
        self.loader = loader
        self.hosts: dict[str, Member] = {}
        self.groups = {"all": Group(), "ungrouped": Group()}
        self.folders: list[Path] = []
        """Where the inventory's own `group_vars` and `host_vars` may be."""
        self.read_again: Callable[[], Inventory] = lambda: Inventory(loader)
        """Gives what its sources say now."""
        self._listings = 0
        self._members: dict[str, list[str]] = {}
        self._depths: dict[str, int] = {}
        self._stored: dict[tuple[Path, str, str], dict[str, Any]] = {}

    def add_group(self, name: str) -> Group:
        self._members = {}
        return self.groups.setdefault(name, Group())

    def add_host(self, name: str, group: str = "all", position: Position | None = None) -> Member:
        self._listings += 1
        if self._listings > MAX_LISTINGS or (
            len(self.hosts) >= MAX_HOSTS and name not in self.hosts
        ):
            limits = f"{MAX_HOSTS:,} hosts, and name them {MAX_LISTINGS:,} times"
            raise InputErrors([InputError(f"an inventory may have {limits}", position)])
        host = self.hosts.setdefault(name, Member())
        self.add_group(group).hosts[name] = host.parents[group] = None
        return host

    def add_child(self, parent: str, child: str, position: Position) -> None:
        self.add_group(parent)
        self.add_group(child)
        if child in self._ancestors([parent]):
            raise InputError(f"group '{child}' would contain itself", position)
        levels = [*self._levels([parent], "parents"), *self._levels([child], "children")]
        if len(levels) > MAX_GROUP_DEPTH:
            raise InputError(f"groups nest more than {MAX_GROUP_DEPTH} deep", position)
        self.groups[parent].children[child] = self.groups[child].parents[parent] = None
        self._depths = {}

    def members(self) -> dict[str, list[str]]:
        """Map each group to its hosts: its own first, then those of its children."""
        if not self._members:
            in_order = {**self.groups["ungrouped"].hosts, **self.hosts}
            loose = [name for name in in_order if self.group_names(name) == ["ungrouped"]]
            found = {name: self._hosts_below([name]) for name in self.groups}
            everyone = [
                *self.groups["all"].hosts,
                *loose,
                *self._hosts_below(self.top_groups()[1:]),
            ]
            self._members = found | {"all": list(dict.fromkeys(everyone)), "ungrouped": loose}
        return self._members

    def top_groups(self) -> list[str]:
        """Return the children of `all`, of which `ungrouped` is the first."""
        orphans = [name for name, group in self.groups.items() if not group.parents]
        return list(dict.fromkeys(["ungrouped", *self.groups["all"].children, *orphans[1:]]))

    def group_names(self, host: str) -> list[str]:
        if host not in self.hosts:
            return []
        named = self._ancestors(self.hosts[host].parents) - {"all", "ungrouped"}
        return sorted(named) or ["ungrouped"]

    def variables(self, name: str, *playbook_folders: Path) -> dict[str, Any]:
        """Merge what the inventory, `group_vars` and `host_vars` say of a host."""
        folders = [*self.folders, *playbook_folders]
        groups = sorted(self.group_names(name), key=self._rank)
        layers = [self.groups[group].variables for group in ["all", *groups]]
        for names in (["all"], groups):
            layers += [self._load(at, "group_vars", group) for at in folders for group in names]
        if name in self.hosts:
            layers.append(self.hosts[name].variables)
        elif name in LOCAL_NAMES:
            python = sys.executable
            layers.append({"ansible_connection": "local", "ansible_python_interpreter": python})
        layers += [self._load(at, "host_vars", name) for at in folders]
        return self.loader.combine(*layers)

    def define(self, member: Member, variables: dict[str, Any]) -> None:
        member.variables = self.loader.combine(member.variables, variables)

    def layers(self) -> list[dict[str, Any]]:
        """Return each set of variables that has been read, unmerged."""
        members = (*self.groups.values(), *self.hosts.values())
        return [*(member.variables for member in members), *self._stored.values()]

    def _load(self, folder: Path, kind: str, name: str) -> dict[str, Any]:
        key = (folder, kind, name)
        if key not in self._stored:
            present = "/" not in name and (folder / kind).is_dir()
            self._stored[key] = self.loader.variables_named(folder / kind / name) if present else {}
        return self._stored[key]

    def _rank(self, name: str) -> tuple[int, int, str]:
        priority = str(self.groups[name].variables.get("ansible_group_priority", 1))
        return self._depth(name), int(priority) if priority.lstrip("-").isdigit() else 1, name

    def _depth(self, name: str) -> int:
        if name not in self._depths:
            self._depths[name] = sum(level != {"all"} for level in self._levels([name], "parents"))
        return self._depths[name]

    def _ancestors(self, groups: Iterable[str]) -> set[str]:
        """Return these groups, and every group that contains one of them."""
        return {"all"}.union(*self._levels(groups, "parents"))

    def _levels(self, groups: Iterable[str], towards: str) -> Iterator[set[str]]:
        """Yield these groups, then their `parents` or `children`, then theirs, and so on."""
        level = set(groups)
        while level:
            yield level
            level = {other for name in level for other in getattr(self.groups[name], towards)}

    def _hosts_below(self, groups: list[str]) -> list[str]:
        queue, seen = list(groups), set(groups)
        for name in queue:
            queue += [child for child in self.groups[name].children if child not in seen]
            seen.update(self.groups[name].children)
        return list(dict.fromkeys(host for name in queue for host in self.groups[name].hosts))
