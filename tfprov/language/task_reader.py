"""Reads lists of tasks, following imports and roles, into the tree of `tasks.py`."""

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
from tfprov.language.keywords import inherit
from tfprov.language.loader import find_in, shown
from tfprov.language.module_defaults import ModuleDefaults
from tfprov.language.preflights import names_preflight
from tfprov.language.role_calls import call_by_entry, call_by_task
from tfprov.language.role_reader import RoleReader
from tfprov.language.roles import RoleFinder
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
    Step,
    Task,
    Variables,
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
        self._roles = RoleReader(role_finder, self)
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
        return self._roles.read(call, replace(inherited, variables=outer.variables), position)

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
        return self._roles.read(call, inherited, task.position)

    def file(self, path: Path | None, outer: Inherited) -> list[Step]:
        if path is None:
            return []
        self.role_finder.preflights.leave(path)
        return self.read(path, outer)

    def read(self, path: Path, outer: Inherited) -> list[Step]:
        """Unlike `file`, this does not count as naming a role's preflight."""
        self.opened.add(path)
        if not self.loader.is_lenient:
            self._checked.add(path)
        steps: list[Step] = []
        with self.loader.carrying_on(), self.inside(path, Position(shown(path))):
            inherited = replace(outer, folders=(path.parent, *outer.folders))
            steps += self.steps(self.loader.document(path), inherited, Position(shown(path), 1))
        return steps

    def read_whole_roles(self) -> None:
        """Check the files of each role that nothing has led to; what they export is dropped."""
        self.exports = Exports()
        for role, inherited in list(self._roles.read_so_far.items()):
            for path in sorted(role.path.glob("tasks/**/*.y*ml")):
                if path not in self.opened:
                    with self.loader.lenient():
                        self.read(path, inherited)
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
        return self._roles.read(call, inherited, position)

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
                role = self._roles.find(str(arguments.get("name")), inherited, position)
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
            # A file may be made during the run, and a condition may never come true.
            is_provided_for = include.may_be_skipped or include.inherited.has_rescue
            if include.action == "include_role" and not is_provided_for:
                raise
            self.loader.warnings.append(missing)
        finally:
            self.exports, self._count = exports, count

    def _target(self, include: Task) -> Path | None:
        if include.action == "include_tasks":
            return self._find(include.arguments.get("file"), include.inherited, include.position)
        call = call_by_task(include.action, include.arguments, None, include.position)
        role = self._roles.find(call.name, include.inherited, include.position)
        return role.file("tasks", call.stem("tasks"))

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
    def inside(self, path: Path, position: Position) -> Iterator[None]:
        if path in self._open:
            raise InputError(f"{shown(path)} leads back to itself", position)
        if len(self._open) >= MAX_NESTING:
            raise InputError(f"imports and roles nest more than {MAX_NESTING} deep", position)
        self._open.append(path)
        try:
            yield
        finally:
            self._open.pop()


def _given(inherited: Inherited, parameters: Variables) -> Inherited:
    return replace(inherited, parameters={**inherited.parameters, **parameters})


def _is_branch_of_role(task: Task) -> bool:
    """Shared roles have branches for other systems and older Ansibles. A playbook is the lab's."""
    return bool(task.inherited.roles) and task.may_be_skipped
