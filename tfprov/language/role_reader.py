"""Reads one use of a role: its variables, dependencies, handlers, preflight and tasks."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Protocol

from tfprov.errors import NotFound, Position
from tfprov.language.actions import ActionChecker
from tfprov.language.collections import own_collections
from tfprov.language.keywords import inherit
from tfprov.language.loader import shown
from tfprov.language.role_calls import RoleCall, validation
from tfprov.language.roles import Role, RoleFinder
from tfprov.language.tasks import Exports, Inherited, RoleRun, Step, Variables, tasks_in


class Tasks(Protocol):
    """The `TaskReader`. Tasks bring in roles, and roles hold tasks."""

    checker: ActionChecker
    exports: Exports

    def role_entry(self, entry: object, outer: Inherited, position: Position) -> list[Step]: ...

    def file(self, path: Path | None, outer: Inherited) -> list[Step]: ...

    def read(self, path: Path, outer: Inherited) -> list[Step]: ...

    def inside(self, path: Path, position: Position) -> AbstractContextManager[None]: ...


class RoleReader:
    def __init__(self, finder: RoleFinder, tasks: Tasks) -> None:
        self._finder, self._tasks = finder, tasks
        self.read_so_far: dict[Role, Inherited] = {}

    def read(self, call: RoleCall, outer: Inherited, position: Position) -> list[Step]:
        role = self.find(call.name, outer, position)
        for part, stem in call.stems.items():
            if not Path(os.path.abspath(role.path / part / stem)).is_relative_to(role.path):
                hint = "For a file of your own, use include_tasks or include_vars."
                raise NotFound(f"`{part}_from` leads out of role '{role.name}'", position, hint)
            if stem != "main" and not (role.file(part, stem) or (role.path / part / stem).is_dir()):
                raise NotFound(f"role '{role.name}' has no {part}/{stem}", position)
        defaults, variables = (
            self._finder.loader.variables_named(role.path / part / call.stem(part))
            for part in ("defaults", "vars")
        )
        private = self._finder.private_variables
        # The bundled roles read one another's variables, which all start with a role's name.
        is_usual = private is None or (private and role.is_bundled)
        usually_public = not (call.is_included if is_usual else private)
        combine = outer.combine
        with self._exporting(usually_public if call.public is None else call.public):
            inherited = _entering(role, outer, defaults, combine(call.variables, variables))
            needed = self._dependencies(role, inherited, position)
            their_defaults = combine(*(other.role.defaults for other in needed))
            variables = combine(*(other.role.variables for other in needed), variables)
            self._tasks.exports.defaults = combine(
                self._tasks.exports.defaults, their_defaults, defaults
            )
            self._tasks.exports.variables = combine(self._tasks.exports.variables, variables)
            # The defaults of a role that needs this one outrank those of the roles that it needs.
            defaults = combine(their_defaults, outer.defaults, defaults)
            inherited = _entering(role, outer, defaults, combine(variables, call.variables))
            return [*needed, self._role_itself(role, call, inherited, position)]

    def _dependencies(self, role: Role, inherited: Inherited, position: Position) -> list[RoleRun]:
        steps: list[Step] = []
        with self._tasks.inside(role.path / "meta", position):
            for dependency in role.dependencies:
                with self._finder.loader.carrying_on():
                    steps += self._tasks.role_entry(dependency, inherited, position)
        return [step for step in steps if isinstance(step, RoleRun)]

    def _role_itself(
        self, role: Role, call: RoleCall, inherited: Inherited, position: Position
    ) -> RoleRun:
        self.read_so_far[role] = inherited
        if role.full_name not in self._tasks.exports.role_names:
            self._tasks.exports.role_names.append(role.full_name)
        on_demand = replace(inherited, is_on_demand=True)
        handlers = self._tasks.file(role.file("handlers", call.stem("handlers")), on_demand)
        self._tasks.exports.handlers += tasks_in(handlers)
        entry = call.stem("tasks")
        tasks = self._tasks.file(role.file("tasks", entry), inherited)
        preflight = self._preflight(role, inherited) if entry == "main" else []
        if entry in role.argument_specs and call.validates:
            tagged = inherit(inherited, {"tags": [] if preflight else ["always"]}, position)
            (preflight or tasks).insert(
                0, validation(role, call, tagged, position, self._tasks.checker)
            )
        repeats = role.allows_duplicates if call.repeats is None else call.repeats
        return RoleRun(role, repr([role.path, call.distinct]), repeats, inherited, preflight, tasks)

    def _preflight(self, role: Role, inherited: Inherited) -> list[Step]:
        file = role.file("tasks", "preflight")
        if not (path := self._finder.preflights.of(role.path, file, role.is_bundled)):
            return []
        inherited = inherit(inherited, {"check_mode": True}, Position(shown(path)))
        return self._tasks.read(path, replace(inherited, is_preflight=True))

    def find(self, name: str, inherited: Inherited, position: Position) -> Role:
        beside = inherited.roles[0] if inherited.roles else None
        return self._finder.find(
            name, inherited.folders[-1], position, beside, inherited.collections
        )

    @contextmanager
    def _exporting(self, public: bool) -> Iterator[None]:
        """A role that is not public gives the play its handlers, but not its variables."""
        kept = dict(self._tasks.exports.defaults), dict(self._tasks.exports.variables)
        try:
            yield
        finally:
            if not public:
                self._tasks.exports.defaults, self._tasks.exports.variables = kept


def _entering(role: Role, outer: Inherited, defaults: Variables, variables: Variables) -> Inherited:
    # A role takes no `collections` from its caller, but for the one that the playbook is part of.
    playbooks = () if role.collection or role.is_bundled else own_collections(outer.folders[-1])
    return replace(
        outer,
        roles=(role, *outer.roles),
        collections=(*playbooks, *role.collections),
        defaults=outer.combine(outer.defaults, defaults),
        role_variables=outer.combine(outer.role_variables, variables),
    )
