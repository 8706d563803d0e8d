"""Tells the reader of playbooks which modules exist, and checks what needs no host."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from pydantic import ValidationError

from tfprov.api.module import Module
from tfprov.bridge.finding import ModuleSource, Unavailable
from tfprov.catalog.catalog import Catalog, Entry
from tfprov.catalog.native import find_module
from tfprov.catalog.own import blaming_author
from tfprov.errors import InputError, Position, TaskFailed, did_you_mean
from tfprov.executor.arguments import argument_names, by_field, describe, without_nulls
from tfprov.executor.bridging import beyond, mistakes_of, module_for, source_of
from tfprov.executor.state import Options
from tfprov.executor.variables import role_variables, run_variables
from tfprov.language.actions import Signature
from tfprov.language.loader import Loader
from tfprov.language.source import SourceText, listed, position_of, templates_in
from tfprov.language.tasks import Inherited, Task, Variables
from tfprov.templating.compiling import template_mistakes
from tfprov.templating.lookups import LOOKUPS
from tfprov.templating.plugins import use_plugins
from tfprov.templating.scope import Scope, needs_rendering

META_STEPS = (
    *("clear_facts", "end_batch", "end_host", "end_play", "end_role", "flush_handlers"),
    *("clear_host_errors", "noop", "refresh_inventory", "reset_connection"),
)


class PlaybookChecker:
    def __init__(self, catalog: Catalog, options: Options, thoroughly: bool = False) -> None:
        """A template that cannot work is a warning here; see also doomed.py."""
        self._catalog, self._loader = catalog, catalog.role_finder.loader
        self._options, self._thoroughly = options, thoroughly
        self._put_off: list[tuple[SourceText, bool]] | None = None
        use_plugins(catalog.role_finder.plugins)
        self._signatures: dict[Entry, Signature] = {}

    def actions(self) -> Collection[str]:
        return self._catalog.names()

    def lookups(self) -> Collection[str]:
        return LOOKUPS

    def signature(self, name: str, inherited: Inherited, position: Position) -> Signature | None:
        entry = self._catalog.module(name, inherited, position)
        if entry and entry not in self._signatures:
            self._signatures[entry] = _signature(entry, self._catalog)
        return self._signatures[entry] if entry else None

    def builtin(self, name: str) -> type[Module] | None:
        return find_module(name)

    def render(self, value: Any, inherited: Inherited, play_variables: Variables) -> Any:
        return render_without_host(value, inherited, play_variables, self._loader, self._options)

    def check(self, task: Task) -> None:
        module = task.module
        if source := source_of(task):
            self._check_bridged(task, source)
        elif module:
            self._check_values(task, module)
            self._check_lacking(task, module)
        elif task.action == "meta":
            _check_meta(task)
        if not (module and module.takes_prose):
            self.check_templates([task.arguments, task.loop and task.loop.terms])
        if self._thoroughly:
            self.check_templates([task.inherited.environment, task.inherited.variables])
        own = (task.keywords.get(name) for name in ("changed_when", "failed_when", "until"))
        for condition in [*task.inherited.when, *(each for value in own for each in listed(value))]:
            if isinstance(condition, SourceText):
                self._check_template(condition, is_expression=not condition.startswith("{{"))

    def check_templates(self, value: Any) -> None:
        for template in templates_in(value):
            self._check_template(template, is_expression=False)

    @contextmanager
    def checking_templates_last(self) -> Iterator[None]:
        """A role's filters also serve the tasks that are read before it."""
        self._put_off = []
        yield
        templates, self._put_off = self._put_off, None
        for template in templates:
            self._check_template(*template)

    def _check_template(self, text: SourceText, is_expression: bool) -> None:
        if self._put_off is not None:
            self._put_off.append((text, is_expression))
            return
        self._loader.warnings += template_mistakes(text, is_expression, thoroughly=self._thoroughly)

    def _check_bridged(self, task: Task, source: ModuleSource) -> None:
        """Ansible is not started for a task that no host may reach; see also doomed.py."""
        if self._thoroughly or not source.companion.program:
            mistakes = list(mistakes_of(task))
            for mistake in mistakes:
                hint = f"{mistake.hint} A host that reaches this task fails.".strip()
                self._loader.warnings.append(InputError(mistake.message, mistake.position, hint))
            if not mistakes and source.needs_ansible():
                source.companion.note("module", source.name, task.position)

    def _check_lacking(self, task: Task, module: type[Module]) -> None:
        companion = self._catalog.role_finder.plugins.companion
        if not beyond(module, task.arguments) or (companion.program and not self._thoroughly):
            return
        try:
            if module_for(task, task.arguments, self._catalog) is not module:
                names = ", ".join(beyond(module, task.arguments))
                companion.note("module", f"{task.action} (with {names})", task.position)
        except Unavailable as error:
            hint = "A host that sets it fails."
            self._loader.warnings.append(InputError(str(error), task.position, hint))

    def _check_values(self, task: Task, module: type[Module]) -> None:
        """Validate the arguments that are written out, each alone."""
        arguments = by_field(module, task.arguments)
        unknown_yet = {name for name, value in arguments.items() if needs_rendering(value)}
        written = {name: value for name, value in arguments.items() if name not in unknown_yet}
        try:
            with blaming_author(letting_through=(ValidationError,)):
                module.model_validate(without_nulls(module, written))
        except ValidationError as invalid:
            for error in invalid.errors():
                name = error["loc"][0] if error["loc"] else None
                may_come = error["type"] == "missing" and task.more_arguments
                if (
                    name
                    and name not in unknown_yet
                    and not may_come
                    and error["type"] != "extra_forbidden"
                ):
                    place = position_of(arguments.get(str(name)), task.position)
                    message = f"{task.action}: {describe(module, error)}"
                    self._loader.report([InputError(message, place)])


def render_without_host(
    value: Any, inherited: Inherited, play_variables: Variables, loader: Loader, options: Options
) -> Any:
    layers = (
        *(run_variables(options, inherited.folders[-1]), role_variables(inherited)),
        *(options.extra_variables, inherited.parameters, inherited.variables),
        *(inherited.role_variables, play_variables, inherited.defaults),
    )
    try:
        return Scope(layers, loader, inherited.search_path).render(value)
    except TaskFailed as error:
        hint = "An import is read before any host is known; an include is read when reached."
        raise InputError(str(error), templates_in(value)[0].position, hint) from None


class _OursOrAnsibles(list[str]):
    """Lists the arguments of one of our modules, and also admits those of Ansible's."""

    def __init__(self, entry: Entry, catalog: Catalog) -> None:
        super().__init__(argument_names(entry.module))
        self._counterpart = partial(catalog.counterpart, *entry)

    def __contains__(self, name: object) -> bool:
        if super().__contains__(name):
            return True
        theirs = self._counterpart()
        return theirs is not None and name in theirs.source.documented_if_there()


def _signature(entry: Entry, catalog: Catalog) -> Signature:
    takes_any = entry.module.model_config.get("extra") == "allow"
    arguments = None if takes_any else _OursOrAnsibles(entry, catalog)
    return Signature(entry.name, arguments, entry.module.free_form, entry.module)


def _check_meta(task: Task) -> None:
    if (step := task.arguments.get("step")) not in META_STEPS:
        hint = did_you_mean(step, META_STEPS) or f"tfprov has: {', '.join(META_STEPS)}."
        raise InputError(f"`meta: {step}` is not supported", task.position, hint)
