"""Checks that need all the plays and the inventory, and are made before any host is touched."""

import difflib
import re
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from pathlib import Path

from tfprov.bridge.installation import HOW_TO_INSTALL
from tfprov.errors import InputError, Position
from tfprov.executor.state import Options
from tfprov.language.inventory import Inventory
from tfprov.language.loader import shown
from tfprov.language.roles import Role, RoleFinder
from tfprov.language.source import SourceText, position_of
from tfprov.language.tasks import Play, RoleRun, Task, Variables, tasks_in
from tfprov.language.templates import (
    templates_in_documents,
    templates_of,
    templates_of_play,
    templates_of_role,
)
from tfprov.templating.compiling import plugins_in, tables_at

NEARLY = 0.885
"""How alike two names must be: two swapped letters in nine are just within it."""


class Review:
    def __init__(
        self, plays: list[Play], role_finder: RoleFinder, inventory: Inventory, options: Options
    ) -> None:
        self._plays, self._role_finder, self._loader = plays, role_finder, role_finder.loader
        steps = (step for play in plays for step in play.every_step())
        self._uses = [step for step in steps if isinstance(step, RoleRun)]
        self._roles = list(dict.fromkeys(use.role for use in self._uses))
        self._given: list[Variables] = [options.extra_variables, *inventory.layers()]
        self._inventory_folders = inventory.folders

    def refuse_plugins(self) -> None:
        """Without Ansible, report each use of a lab's plugin, also in roles yet to be read."""
        self._refuse_plugins_in(self._templates())
        self._role_finder.checks.append(
            lambda role: self._refuse_plugins_in(self._templates([*self._roles, role]))
        )

    def note_bridged(self) -> None:
        """Tell the companion of each filter, test and lookup that will go through Ansible."""
        folders = {*self._inventory_folders, *(play.own_folder for play in self._plays)}
        stored = (path for at in folders for path in at.glob("*_vars/**/*") if path.is_file())
        texts = (*self._templates(), *templates_in_documents(stored, self._loader))
        for kind, name, position in self._plugins_in(texts):
            table = tables_at(position)[kind]
            if not table.own(name) and name in table:
                self._role_finder.plugins.companion.note(kind, name, position)

    def misspelt_variables(self) -> Iterator[InputError]:
        """Name the variables that nothing reads, and that are nearly those of a role."""
        declared = {name: role for role in self._roles for name in role.declared}

        @cache
        def nearest(name: str) -> list[str]:
            swaps = (name[:n] + name[n + 1] + name[n] + name[n + 2 :] for n in range(len(name) - 1))
            swapped = [other for other in swaps if other in declared]
            return swapped or difflib.get_close_matches(name, declared, 1, NEARLY)

        for variables in self._settings() if declared else ():
            for name in (name for name in variables if name not in declared):
                if (meant := nearest(str(name).lower())) and name not in self._words_in_use:
                    place = position_of(name, position_of(variables, Position("the inventory")))
                    hint = f"Did you mean '{meant[0]}', of the role {declared[meant[0]].name}?"
                    yield InputError(f"nothing uses the variable '{name}'", place, hint)

    def _settings(self) -> Iterator[Variables]:
        yield from self._given
        yield from (play.early_variables for play in self._plays)
        tasks = (task for play in self._plays for task in tasks_in(play.steps))
        yield from (task.arguments for task in tasks if task.action == "set_fact")
        for inherited in (use.inherited for use in self._uses):
            yield from (inherited.parameters, inherited.variables, inherited.role_variables)

    @cached_property
    def _words_in_use(self) -> set[str]:
        """A lab's other playbooks and roles share its `group_vars`, so what they read counts."""
        folders = {Path.cwd(), *(play.own_folder for play in self._plays)}
        roles = {*self._roles, *(role for at in folders for role in self._role_finder.readable(at))}
        patterns = ("*.y*ml", "playbooks/*.y*ml", "*_vars/**/*.y*ml")
        others = (path for at in folders for pattern in patterns for path in at.glob(pattern))
        texts = [*self._templates(roles), *templates_in_documents(others, self._loader)]
        words = {word for text in texts for word in re.findall(r"\w+", text)}
        return words.union(*(role.declared for role in roles))

    def _templates(self, roles: Iterable[Role] = ()) -> Iterator[SourceText]:
        yield from templates_of(self._given)
        for play in self._plays:
            yield from templates_of_play(play, self._loader)
        for role in roles or self._roles:
            yield from templates_of_role(role, self._loader)

    def _plugins_in(self, templates: Iterable[SourceText]) -> Iterator[tuple[str, str, Position]]:
        """The plays' loops count too."""
        yield from (use for text in templates for use in plugins_in(text))
        for task in (step for play in self._plays for step in play.every_step()):
            if not isinstance(task, Task) or task.inherited.is_bundled:
                continue
            if task.loop and task.loop.lookup:
                yield "lookup", task.loop.lookup, task.position

    def _refuse_plugins_in(self, templates: Iterable[SourceText]) -> None:
        plugins = self._role_finder.plugins
        if not plugins.serve_templates or plugins.companion.program:
            return
        for kind, name, position in self._plugins_in(templates):
            if path := plugins.file_of(kind, name):
                message = f"the {kind} '{name}' is a plugin, {shown(path)}, which needs Ansible"
                self._loader.report([InputError(message, position, HOW_TO_INSTALL)])
