"""Reads a playbook, and every file that it is known to reach, into plays."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from tfprov.errors import InputError, NotFound, Position, did_you_mean
from tfprov.language import keywords
from tfprov.language.actions import Action, ActionChecker, Signature
from tfprov.language.collections import Collections, own_collections
from tfprov.language.keywords import inherit
from tfprov.language.loader import Loader, find_in, shown
from tfprov.language.play_keywords import order_named, prompts_of, strategy_named
from tfprov.language.roles import BUNDLED, RoleFinder, own_folder
from tfprov.language.source import (
    expect_list,
    expect_mapping,
    expect_text,
    is_template,
    listed,
    position_of,
    unknown_keys,
)
from tfprov.language.task_reader import MAX_NESTING, TaskReader
from tfprov.language.tasks import Inherited, Play, Step, Task, tasks_in
from tfprov.names import short_name

GATHERING_KEYWORDS = ("gather_subset", "gather_timeout", "fact_path")
IMPORT_KEYWORDS = ("name", "tags", "vars", "when")


def bundled_playbooks() -> dict[str, Path]:
    folder = BUNDLED / "playbooks"
    paths = sorted(folder.rglob("*.yml"))
    return {str(path.relative_to(folder)).removesuffix(".yml"): path for path in paths}


def find_playbook(
    name: str, folder: Path, collections: Collections, position: Position | None = None
) -> Path:
    """A file of the user's comes before a bundled playbook or a collection's of the same name."""
    path = folder / os.path.expanduser(name)
    if os.path.exists(path) and not path.is_dir():
        return Path(os.path.abspath(path))
    bundled = bundled_playbooks()
    collections.add_beside(own_folder(folder))
    if found := bundled.get(name.removeprefix("tfprov.")) or collections.playbook(name):
        return found
    nearby = [path.name for path in folder.glob("*.y*ml")]
    hint = did_you_mean(name, [*bundled, *nearby]) or f"Bundled: {', '.join(bundled)}."
    raise NotFound(f"there is no playbook '{name}'", position, hint)


@dataclass(frozen=True)
class PlaybookReader:
    role_finder: RoleFinder
    checker: ActionChecker
    whole_roles: bool = False
    """Also read the files of a role that only a templated include could reach."""
    strategy: str | None = None
    """Of the plays that name none."""

    def read(self, *paths: Path) -> list[Play]:
        top = Inherited(folders=(), combine=self.role_finder.loader.combine)

        def plays() -> list[Play]:
            return [play for path in paths for play in self._plays(path, top, ())]

        first = plays()
        return plays() if self.role_finder.preflights.were_mistaken else first

    def _plays(self, path: Path, outer: Inherited, importers: tuple[Path, ...]) -> Iterator[Play]:
        loader, start = self.role_finder.loader, Position(shown(path), 1)
        if path in importers or len(importers) > MAX_NESTING:
            raise InputError("this playbook imports itself", start)
        inherited = replace(outer, folders=(path.parent,), collections=own_collections(path.parent))
        self.role_finder.plugins.add_beside(own_folder(path.parent))  # It may only import others.
        self.role_finder.collections.add_beside(own_folder(path.parent))
        if not (entries := expect_list(loader.document(path), "a playbook", start)):
            raise InputError("this playbook has no plays", start)
        for entry in entries:
            position = position_of(entry, start)
            with loader.carrying_on():
                entry = expect_mapping(entry, "a play", position)
                names = {short_name("module", str(key)): key for key in entry}
                if key := names.get("import_playbook"):
                    loader.report(unknown_keys(entry, (key, *IMPORT_KEYWORDS), "keyword", position))
                    own = inherit(inherited, {"vars": entry.get("vars")}, position)
                    tags = self.checker.render(entry.get("tags"), own, {})
                    inner = inherit(inherited, entry | {"tags": tags}, position)
                    name = self.checker.render(entry[key], inner, {})
                    name = expect_text(name, "`import_playbook`", position)
                    imported = find_playbook(
                        name, path.parent, self.role_finder.collections, position
                    )
                    yield from self._plays(imported, inner, (*importers, path))
                else:
                    yield self.play(entry, inherited, position)

    def play(self, entries: dict[str, Any], outer: Inherited, position: Position) -> Play:
        loader = self.role_finder.loader
        loader.report(unknown_keys(entries, keywords.PLAY, "play keyword", position))
        if not entries.get("hosts"):
            raise InputError("this play has no `hosts`", position, "Add a line like `hosts: all`.")
        # A play's vars rank below those of its roles, so they are not inherited like a block's.
        variables = outer.combine(keywords.variables_of(entries, position), outer.variables)
        outer = replace(outer, variables={})
        variable_files = listed(entries.get("vars_files"))
        known_early = variables | self._plain_files(variable_files, outer)
        tags = self.checker.render(entries.get("tags"), outer, known_early)
        inherited = inherit(outer, entries | {"vars": None, "tags": tags}, position)

        self.role_finder.plugins.add_beside(own_folder(inherited.folders[-1]))
        if entries.get("gather_facts") is not False and not inherited.is_bundled:
            with loader.carrying_on():
                self.role_finder.plugins.use("module", "gather_facts", position)
        reader = TaskReader(self.role_finder, self.checker, known_early)
        roles: list[Step] = []
        for entry in expect_list(entries.get("roles"), "`roles`", position):
            with loader.carrying_on():
                roles += reader.role_entry(entry, inherited, position)
        exports = reader.exports
        on_demand = replace(inherited, is_on_demand=True)
        exports.handlers += tasks_in(reader.steps(entries.get("handlers"), on_demand, position))
        pre_tasks, tasks, post_tasks = (
            reader.steps(entries.get(part), inherited, position)
            for part in ("pre_tasks", "tasks", "post_tasks")
        )
        if self.whole_roles:
            reader.read_whole_roles()
            self.checker.check_templates(known_early)

        def chosen(key: str, default: str) -> tuple[Any, Position]:
            value = self.checker.render({key: entries.get(key)}, inherited, known_early).get(key)
            return value or default, position_of(entries.get(key), position)

        return Play(
            name=entries.get("name") or "",
            hosts=entries["hosts"],
            position=position,
            inherited=inherited,
            keywords=entries,
            strategy=strategy_named(*chosen("strategy", self.strategy or "linear")),
            order=order_named(*chosen("order", "inventory")),
            vars_prompt=prompts_of(entries.get("vars_prompt"), position),
            variables=variables,
            variable_files=variable_files,
            early_variables=known_early,
            gathering=[_gathering(entries, inherited, position, reader)],
            pre_tasks=pre_tasks,
            roles=roles,
            tasks=tasks,
            post_tasks=post_tasks,
            exports=exports,
            foreseen=reader.foreseen,
        )

    def _plain_files(self, names: list[Any], inherited: Inherited) -> dict[str, Any]:
        """Read the vars_files whose names are not templates."""
        variables: dict[str, Any] = {}
        for name in names:
            if isinstance(name, str) and not is_template(name):
                with self.role_finder.loader.carrying_on():
                    if not (path := find_in(inherited.folders, name, "vars")):
                        place = position_of(name, Position(shown(inherited.folders[0])))
                        raise NotFound(f"there is no file '{name}'", place)
                    variables |= in_vars_file(path, self.role_finder.loader)
        return variables


def in_vars_file(path: Path, loader: Loader) -> dict[str, Any]:
    """Unlike other files of variables, one in `vars_files` may hold a list of mappings."""
    if not isinstance(document := loader.document(path), list):
        return loader.variables(path)
    start = Position(shown(path), 1)
    parts = [expect_mapping(part, "each member of a list of variables", start) for part in document]
    return loader.combine(*parts)


def _gathering(
    entries: dict[str, Any], inherited: Inherited, position: Position, reader: TaskReader
) -> Task:
    arguments = {key: value for key, value in entries.items() if key in GATHERING_KEYWORDS}
    tags = [] if entries.get("tags") else ["always"]
    inherited = inherit(inherited, {"tags": tags, "run_once": False}, position)
    action = Action(Signature("gather_facts", None), arguments, ())
    action = reader.module_defaults.applied(action, inherited, position)
    module = reader.checker.builtin("gather_facts")
    task = Task("Gather facts", "setup", module, action.arguments, position, inherited)
    return replace(task, more_arguments=action.more_arguments)
