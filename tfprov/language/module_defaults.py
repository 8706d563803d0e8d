"""Gives an action the arguments that `module_defaults` holds for it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from tfprov.errors import InputError, NotFound, Position, did_you_mean
from tfprov.language.actions import STRUCTURAL, Action, ActionChecker
from tfprov.language.roles import RoleFinder
from tfprov.language.source import expect_list, expect_mapping, is_template, listed, position_of
from tfprov.language.tasks import Inherited
from tfprov.names import BUILTIN

GROUP = "group/"
ALSO_TAKES = {
    "gather_facts": ("setup",),
    "package": ("apt",),
    "service": ("systemd", "systemd_service"),
    "systemd": ("systemd_service",),
    "systemd_service": ("systemd",),
}
"""The modules whose defaults reach another, which in Ansible hands its work on to them."""
MOVED_GROUPS = {
    "acme": ["community.crypto.acme"],
    "aws": ["amazon.aws.aws", "community.aws.aws"],
    "azure": ["azure.azcollection.azure"],
    "docker": ["community.docker.docker"],
    "gcp": ["google.cloud.gcp"],
    "k8s": ["kubernetes.core.k8s", "community.okd.k8s"],
    "os": ["openstack.cloud.os"],
    "ovirt": ["ovirt.ovirt.ovirt"],
    "vmware": ["community.vmware.vmware"],
}
"""Action groups that have left ansible-core, and still answer to their short names."""


@dataclass(frozen=True)
class ModuleDefaults:
    role_finder: RoleFinder
    checker: ActionChecker

    def applied(self, action: Action, inherited: Inherited, position: Position) -> Action:
        if not inherited.module_defaults or action.name in STRUCTURAL:
            return action
        names = (*ALSO_TAKES.get(action.name, ()), action.name)
        layers = [layer for name in names for layer in self._of(name, inherited, position)]
        if action.more_arguments or any(map(is_template, layers)):
            return replace(action, more_arguments=(*layers, *action.more_arguments))
        arguments = {key: value for layer in layers for key, value in layer.items()}
        return replace(action, arguments=arguments | action.arguments)

    def _of(self, module: str, inherited: Inherited, position: Position) -> list[Any]:
        """Return the defaults of the module's groups, and then the innermost of its own."""

        def named(name: str) -> str | None:
            signature = self.checker.signature(name, inherited, position_of(name, position))
            return signature.name if signature else None

        of_groups, own = [], []
        for key, arguments in inherited.module_defaults.items():
            place = position_of(key, position)
            if key.startswith(GROUP):
                if self._is_in(key.removeprefix(GROUP), module, named, place):
                    of_groups.append(arguments)
            elif (name := named(key)) == module:
                own = [arguments]
            elif not (name or inherited.is_bundled):  # A bundled task sees none of a lab's modules.
                hint = did_you_mean(key.rpartition(".")[2], self.checker.actions())
                raise InputError(f"`module_defaults` names the unknown module '{key}'", place, hint)
        return [*of_groups, *own]

    def _is_in(
        self, group: str, module: str, named: Callable[[str], str | None], position: Position
    ) -> bool:
        groups = list(MOVED_GROUPS.get(group.removeprefix(f"{BUILTIN}."), ()))
        if not groups and self._entries(group, position) is None:
            hint = "Write group/NAMESPACE.COLLECTION.GROUP, and install that collection."
            raise NotFound(f"there is no action group '{group}'", position, hint)
        # A group may have hundreds of members, and each takes time to look up.
        ending = "." + module.rpartition(".")[2]
        members = self._members(groups or [group], position)
        return any(member.endswith(ending) and named(member) == module for member in members)

    def _members(self, groups: list[str], position: Position) -> Iterator[str]:
        for group in groups:  # Grows by the groups that these extend.
            for entry in self._entries(group, position) or ():
                if isinstance(entry, str):
                    yield _in_full(entry, group)
                elif isinstance(entry, dict) and isinstance(about := entry.get("metadata"), dict):
                    others = (_in_full(str(it), group) for it in listed(about.get("extend_group")))
                    groups += [other for other in others if other not in groups]

    def _entries(self, group: str, position: Position) -> list[Any] | None:
        collection, _, name = group.rpartition(".")
        home = self.role_finder.collections.locate(collection)
        if not home or not (path := home / "meta" / "runtime.yml").is_file():
            return None
        runtime = expect_mapping(self.role_finder.loader.document(path), path.name, position)
        groups = expect_mapping(runtime.get("action_groups"), "`action_groups`", position)
        key = next((key for key in (group, name) if key in groups), None)
        return expect_list(groups[key], "an action group", position) if key else None


def _in_full(name: str, group: str) -> str:
    """A short name in a group's list means something of the group's own collection."""
    return name if name.count(".") > 1 else f"{group.rpartition('.')[0]}.{name}"
