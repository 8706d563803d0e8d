"""Reads lists of tasks, following imports and roles, into the tree of `tasks.py`."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from tfprov.errors import InputError, InputErrors, NotFound, Position
from tfprov.language import keywords
from tfprov.language.actions import (
    STRUCTURAL,
    Action,
    ActionChecker,
    read_action,
    unknown_arguments,
)
from tfprov.language.collections import own_collections
from tfprov.language.keywords import inherit
from tfprov.language.loader import find_in, shown
from tfprov.language.module_defaults import ModuleDefaults
from tfprov.language.preflights import names_preflight
from tfprov.language.role_calls import RoleCall, call_by_entry, call_by_task, validation
from tfprov.language.roles import Role, RoleFinder
from tfprov.language.source import (
    SourceText,
    expect_list,
    expect_mapping,
    expect_text,
    is_template,
    position_of,
    templates_in,
    unknown_keys,
)
from tfprov.language.tasks import (
    Block,
    Exports,
    Inherited,
    RoleRun,
    Step,
    Task,
    Variables,
    tasks_in,
)

MAX_NESTING = 50
MAX_TASKS = 100_000


class TaskReader:
    """Reads for one play. Mistakes go to `Loader`, so that the reading can go on."""

    def __init__(
        self, role_finder: RoleFinder, checker: ActionChecker, play_variables: Variables
    ) -> None:
        self.role_finder, self.loader, self.checker = role_finder, role_finder.loader, checker
        self.play_variables = play_variables
        self.module_defaults = ModuleDefaults(role_finder, checker)
        self.exports = Exports()
        self.opened: set[Path] = set()
        self.roles: dict[Role, Inherited] = {}
        self.foreseen: dict[Task, list[Step]] = {}
        self._looked_into: dict[Path | None, list[Step]] = {}
        self._checked: set[Path] = set()
        """Those of `opened` whose mistakes were more than warnings."""
        self._open: list[Path] = []
        self._count = 0

    def steps(self, value: object, inherited: Inherited, position: Position) -> list[Step]:
        steps: list[Step] = []
        with self.loader.carrying_on():
            for entry in expect_list(value, "a list of tasks", position):
                place = position_of(entry, position)
                self._count_step(place)
                with self.loader.carrying_on():
                    steps += self._step(expect_mapping(entry, "a task", place), inherited, place)
        return steps

    def role_entry(self, entry: object, outer: Inherited, position: Position) -> list[Step]:
        """Read one of a play's `roles`, or of a role's `dependencies`."""
        position = position_of(entry, position)
        self._count_step(position)
        entries = {"role": entry} if isinstance(entry, str) else entry
        call = call_by_entry(entries := expect_mapping(entries, "a role", position), position)
        inherited = self._inherit(outer, entries, position)
        inherited = _given(inherited, call.parameters)
        call = replace(call, name=str(self._static(call.name, inherited)))
        # Its `vars` rank with the role's own, and not with those of a block.
        return self._role(call, replace(inherited, variables=outer.variables), position)

    def included(self, task: Task, arguments: Variables, item: Variables) -> list[Step]:
        """Read what an include_tasks or include_role names, given its rendered arguments."""
        assert task.inherited_by_included
        self._count = 0
        inherited = replace(
            task.inherited_by_included, item={**task.inherited_by_included.item, **item}
        )
        if task.action == "include_tasks":
            return self.file(self._find(arguments.get("file"), inherited, task.position), inherited)
        call = call_by_task(task.action, arguments, task.keywords.get("vars"), task.position)
        return self._role(call, inherited, task.position)

    def file(self, path: Path | None, outer: Inherited) -> list[Step]:
        if path is None:
            return []
        self.role_finder.preflights.leave(path)
        return self._read(path, outer)

    def _read(self, path: Path, outer: Inherited) -> list[Step]:
        self.opened.add(path)
        if not self.loader.is_lenient:
            self._checked.add(path)
        steps: list[Step] = []
        with self.loader.carrying_on(), self._inside(path, Position(shown(path))):
            inherited = replace(outer, folders=(path.parent, *outer.folders))
            steps += self.steps(self.loader.document(path), inherited, Position(shown(path), 1))
        return steps

    def read_whole_roles(self) -> None:
        """Check the files of each role that nothing has led to; what they export is dropped."""
        self.exports = Exports()
        for role, inherited in list(self.roles.items()):
            for path in sorted(role.path.glob("tasks/**/*.y*ml")):
                if path not in self.opened:
                    with self.loader.lenient():
                        self._read(path, inherited)
            for path in sorted(role.path.glob("vars/**/*.y*ml")):
                with suppress(InputError):  # It may be a vault that this run never opens.
                    self.checker.check_templates(self.loader.document(path))
            for path in sorted(role.path.glob("templates/**/*.j2")):
                with suppress(InputError):
                    text = SourceText.at(Position(shown(path)), self.loader.text(path))
                    self.checker.check_templates(text)
            self.checker.check_templates(role.defaults)

    def _count_step(self, position: Position) -> None:
        self._count += 1
        if self._count > MAX_TASKS:
            raise InputErrors([InputError(f"more than {MAX_TASKS:,} tasks", position)])

    def _step(self, entries: dict[str, Any], outer: Inherited, position: Position) -> list[Step]:
        inherited = self._inherit(outer, entries, position)
        if entries.keys() & {"block", "rescue", "always"}:
            self.loader.report(unknown_keys(entries, keywords.BLOCK, "block keyword", position))
            guarded = replace(inherited, has_rescue=True) if entries.get("rescue") else inherited
            steps = self.steps(entries.get("block"), guarded, position)
            on_demand = replace(inherited, is_on_demand=True)
            rescue = self.steps(entries.get("rescue"), on_demand, position)
            return [Block(steps, rescue, self.steps(entries.get("always"), inherited, position))]
        action = self._action(entries, inherited, position)
        if action.name in STRUCTURAL:
            self.loader.report(unknown_arguments(action, position))
        if action.name in ("import_tasks", "import_role"):
            return self._import(action, entries, inherited, position)
        if "local_action" in entries:
            inherited = inherit(inherited, {"delegate_to": "localhost"}, position)
        task = Task(
            name=entries.get("name") or "",
            action=action.name,
            module=action.signature.module,
            arguments=action.arguments,
            position=position,
            inherited=inherited,
            keywords=keywords.task_only(entries, position),
            loop=keywords.loop_of(entries, position, self.checker.lookups()),
            more_arguments=action.more_arguments,
        )
        if is_template(task.action):
            self.checker.check_templates(task.action)
            with_module = partial(self._with_module, task, entries)
            return [replace(task, name=task.name or task.action, with_module=with_module)]
        if action.name in ("include_tasks", "include_role"):
            task = self._include(task, entries, outer)
        # A module checks its arguments again when a host reaches it.
        is_put_off = task.module and (_is_branch_of_role(task) or task.expects_failure)
        with self.loader.lenient() if is_put_off else nullcontext():
            self.loader.report(unknown_arguments(action, position))
            self.checker.check(task)
        return [task]

    def _inherit(self, outer: Inherited, entries: Variables, position: Position) -> Inherited:
        if templates_in(tags := entries.get("tags")):
            own = inherit(outer, {"vars": entries.get("vars")}, position)
            entries = {**entries, "tags": self._static(tags, _given(own, own.item))}
        return inherit(outer, entries, position)

    def _action(
        self, entries: Variables, inherited: Inherited, position: Position, name: str | None = None
    ) -> Action:
        plugins = self.role_finder.plugins
        action = read_action(entries, inherited, position, self.checker, plugins, name)
        return self.module_defaults.applied(action, inherited, position)

    def _with_module(self, task: Task, entries: Variables, name: str) -> Task:
        action = self._action(entries, task.inherited, task.position, name)
        if action.name in STRUCTURAL:
            raise InputError(f"{action.name} cannot be chosen by a template", task.position)
        return replace(
            task,
            action=action.name,
            module=action.signature.module,
            arguments=action.arguments,
            more_arguments=action.more_arguments,
        )

    def _import(
        self, action: Action, entries: Variables, inherited: Inherited, position: Position
    ) -> list[Step]:
        for key in entries:
            if key == "loop" or key.startswith("with_") or key in keywords.TASK_ONLY:
                hint = f"Use {action.name.replace('import', 'include')}, or move it to the tasks."
                raise InputError(f"{action.name} takes no `{key}`", position, hint)
        arguments = self._static(action.arguments, inherited)
        if action.name == "import_tasks":
            return self.file(self._find(arguments.get("file"), inherited, position), inherited)
        call = call_by_task(action.name, arguments, entries.get("vars"), position)
        return self._role(call, inherited, position)

    def _include(self, task: Task, entries: Variables, outer: Inherited) -> Task:
        """Only `vars` and `apply` pass from an include to the tasks that it brings in."""
        position, arguments = task.position, dict(task.arguments)
        if refused := sorted(entries.keys() & keywords.TASK - keywords.INCLUDE):
            hint = "Put it under `apply`, or on a block around the include."
            raise InputError(f"{task.action} takes no `{refused[0]}`", position, hint)
        applied = expect_mapping(arguments.pop("apply", None), "`apply`", position)
        self.loader.report(unknown_keys(applied, keywords.INHERITED, "keyword", position))
        own = keywords.variables_of(entries, position)
        inherited_by_included = self._inherit(
            outer, {"no_log": entries.get("no_log"), **applied}, position
        )
        inherited_by_included = _given(inherited_by_included, own)
        inherited = replace(task.inherited, parameters=inherited_by_included.parameters)
        more = {**task.keywords, "vars": entries.get("vars")}
        task = replace(
            task,
            arguments=arguments,
            inherited=inherited,
            inherited_by_included=inherited_by_included,
            keywords=more,
        )
        if not templates_in(arguments) and not task.more_arguments:
            with self.loader.lenient() if _is_branch_of_role(task) else nullcontext():
                self._look_ahead(task)
        elif task.action == "include_role":
            with suppress(InputError):  # The role's name may be a template too.
                # Once it is found, later tasks may use its modules.
                role = self._find_role(str(arguments.get("name")), inherited, position)
                if names_preflight(entries):
                    self.role_finder.preflights.leave(role.file("tasks", "preflight"))
        return task

    def _look_ahead(self, include: Task) -> None:
        """Check what an include will bring in, before any host is touched."""
        exports, self.exports, count = self.exports, Exports(), self._count
        try:
            self.role_finder.preflights.leave(path := self._target(include))
            if path not in (self.opened if self.loader.is_lenient else self._checked):
                self._looked_into[path] = self.included(include, include.arguments, {})
            self.foreseen[include] = self._looked_into.get(path, [])
        except NotFound as missing:
            # A file may be made during the run.
            if include.action == "include_role" and not include.inherited.has_rescue:
                raise
            self.loader.warnings.append(missing)
        finally:
            self.exports, self._count = exports, count

    def _target(self, include: Task) -> Path | None:
        if include.action == "include_tasks":
            return self._find(include.arguments.get("file"), include.inherited, include.position)
        call = call_by_task(include.action, include.arguments, None, include.position)
        role = self._find_role(call.name, include.inherited, include.position)
        return role.file("tasks", call.stem("tasks"))

    def _role(self, call: RoleCall, outer: Inherited, position: Position) -> list[Step]:
        role = self._find_role(call.name, outer, position)
        for part, stem in call.stems.items():
            if not Path(os.path.abspath(role.path / part / stem)).is_relative_to(role.path):
                hint = "For a file of your own, use include_tasks or include_vars."
                raise NotFound(f"`{part}_from` leads out of role '{role.name}'", position, hint)
            if stem != "main" and not (role.file(part, stem) or (role.path / part / stem).is_dir()):
                raise NotFound(f"role '{role.name}' has no {part}/{stem}", position)
        defaults, variables = (
            self.loader.variables_named(role.path / part / call.stem(part))
            for part in ("defaults", "vars")
        )
        private = self.role_finder.private_variables
        # The bundled roles read one another's variables, which all start with a role's name.
        is_usual = private is None or (private and role.is_bundled)
        usually_public = not (call.is_included if is_usual else private)
        combine = outer.combine
        with self._exporting(usually_public if call.public is None else call.public):
            inherited = _entering(role, outer, defaults, combine(call.variables, variables))
            needed = self._dependencies(role, inherited, position)
            their_defaults = combine(*(other.role.defaults for other in needed))
            variables = combine(*(other.role.variables for other in needed), variables)
            self.exports.defaults = combine(self.exports.defaults, their_defaults, defaults)
            self.exports.variables = combine(self.exports.variables, variables)
            # The defaults of a role that needs this one outrank those of the roles that it needs.
            defaults = combine(their_defaults, outer.defaults, defaults)
            inherited = _entering(role, outer, defaults, combine(variables, call.variables))
            return [*needed, self._role_itself(role, call, inherited, position)]

    def _dependencies(self, role: Role, inherited: Inherited, position: Position) -> list[RoleRun]:
        steps: list[Step] = []
        with self._inside(role.path / "meta", position):
            for dependency in role.dependencies:
                with self.loader.carrying_on():
                    steps += self.role_entry(dependency, inherited, position)
        return [step for step in steps if isinstance(step, RoleRun)]

    def _role_itself(
        self, role: Role, call: RoleCall, inherited: Inherited, position: Position
    ) -> RoleRun:
        self.roles[role] = inherited
        if role.full_name not in self.exports.role_names:
            self.exports.role_names.append(role.full_name)
        on_demand = replace(inherited, is_on_demand=True)
        handlers = self.file(role.file("handlers", call.stem("handlers")), on_demand)
        self.exports.handlers += tasks_in(handlers)
        entry = call.stem("tasks")
        tasks = self.file(role.file("tasks", entry), inherited)
        preflight = self._preflight(role, inherited) if entry == "main" else []
        if entry in role.argument_specs and call.validates:
            tagged = inherit(inherited, {"tags": [] if preflight else ["always"]}, position)
            (preflight or tasks).insert(0, validation(role, call, tagged, position, self.checker))
        repeats = role.allows_duplicates if call.repeats is None else call.repeats
        return RoleRun(role, repr([role.path, call.distinct]), repeats, inherited, preflight, tasks)

    def _preflight(self, role: Role, inherited: Inherited) -> list[Step]:
        file = role.file("tasks", "preflight")
        if not (path := self.role_finder.preflights.of(role.path, file, role.is_bundled)):
            return []
        inherited = inherit(inherited, {"check_mode": True}, Position(shown(path)))
        return self._read(path, replace(inherited, is_preflight=True))

    def _find_role(self, name: str, inherited: Inherited, position: Position) -> Role:
        beside = inherited.roles[0] if inherited.roles else None
        return self.role_finder.find(
            name, inherited.folders[-1], position, beside, inherited.collections
        )

    def _find(self, name: object, inherited: Inherited, position: Position) -> Path:
        name = expect_text(name, "the name of a file of tasks", position)
        own = [role.path / "tasks" for role in inherited.roles[:1]]
        places = [inherited.folders[0], *own, *inherited.search_path]
        if not (path := find_in(places, name, "") or find_in(places, name, "tasks")):
            raise NotFound(f"there is no file '{name}'", position)
        return path

    def _static(self, value: Any, inherited: Inherited) -> Any:
        if not templates_in(value):
            return value
        known = {**self.exports.defaults, **inherited.defaults, **self.play_variables}
        return self.checker.render(value, inherited, known | self.exports.variables)

    @contextmanager
    def _inside(self, path: Path, position: Position) -> Iterator[None]:
        if path in self._open:
            raise InputError(f"{shown(path)} leads back to itself", position)
        if len(self._open) >= MAX_NESTING:
            raise InputError(f"imports and roles nest more than {MAX_NESTING} deep", position)
        self._open.append(path)
        try:
            yield
        finally:
            self._open.pop()

    @contextmanager
    def _exporting(self, public: bool) -> Iterator[None]:
        """A role that is not public gives the play its handlers, but not its variables."""
        kept = dict(self.exports.defaults), dict(self.exports.variables)
        try:
            yield
        finally:
            if not public:
                self.exports.defaults, self.exports.variables = kept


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


def _given(inherited: Inherited, parameters: Variables) -> Inherited:
    return replace(inherited, parameters={**inherited.parameters, **parameters})


def _is_branch_of_role(task: Task) -> bool:
    """Shared roles have branches for other systems and older Ansibles. A playbook is the lab's."""
    return bool(task.inherited.roles) and task.may_be_skipped
