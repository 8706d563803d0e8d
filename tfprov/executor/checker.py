"""Tells the reader of playbooks which modules exist, and checks what needs no host."""

from collections.abc import Collection
from functools import cache
from typing import Any

from pydantic import ValidationError

from tfprov.api.module import Module
from tfprov.catalog.catalog import Catalog, Entry
from tfprov.catalog.native import find_module
from tfprov.catalog.own import blaming_author
from tfprov.errors import InputError, Position, TaskFailed, did_you_mean
from tfprov.executor.arguments import argument_names, by_field, describe, without_nulls
from tfprov.executor.state import Options
from tfprov.executor.variables import role_variables, run_variables
from tfprov.language.actions import STRUCTURAL, Signature
from tfprov.language.loader import Loader
from tfprov.language.source import SourceText, is_template, listed, position_of, templates_in
from tfprov.language.tasks import Inherited, Task, Variables
from tfprov.language.vault import Encrypted
from tfprov.templating.compiling import template_mistakes
from tfprov.templating.lookups import LOOKUPS
from tfprov.templating.scope import Scope

META_STEPS = (
    *("clear_facts", "end_batch", "end_host", "end_play", "end_role", "flush_handlers"),
    *("clear_host_errors", "noop", "refresh_inventory", "reset_connection"),
)


class PlaybookChecker:
    def __init__(self, catalog: Catalog, options: Options, strict: bool = False) -> None:
        """A template that cannot work is a warning here, unless `strict`; see also doomed.py."""
        self._catalog, self._loader = catalog, catalog.role_finder.loader
        self._options, self._strict = options, strict

    def actions(self) -> Collection[str]:
        return self._catalog.names()

    def lookups(self) -> Collection[str]:
        return LOOKUPS

    def signature(self, name: str, inherited: Inherited, position: Position) -> Signature | None:
        entry = self._catalog.module(name, inherited, position)
        return _signature(entry) if entry else None

    def builtin(self, name: str) -> type[Module] | None:
        return find_module(name)

    def render(self, value: Any, inherited: Inherited, play_variables: Variables) -> Any:
        return render_without_host(value, inherited, play_variables, self._loader, self._options)

    def check(self, task: Task) -> None:
        module = task.module
        if module:
            self._check_values(task, module)
            for name in module.lacking(task.arguments):
                message = f"`{name}` of {task.action} is not supported: a host that sets it fails"
                self._loader.warnings.append(InputError(message, task.position))
        elif task.action == "meta":
            _check_meta(task)
        elif task.action not in STRUCTURAL:
            message = f"the module '{task.action}' is not supported: a host that reaches it fails"
            self._loader.warnings.append(InputError(message, task.position))
        if not (module and module.takes_prose):
            self.check_templates([task.arguments, task.loop and task.loop.terms])
        if self._strict:
            self.check_templates([task.inherited.environment, task.inherited.variables])
        own = (task.keywords.get(name) for name in ("changed_when", "failed_when", "until"))
        for condition in [*task.inherited.when, *(each for value in own for each in listed(value))]:
            if isinstance(condition, SourceText):
                self._check_template(condition, is_expression=not condition.startswith("{{"))

    def check_templates(self, value: Any) -> None:
        for template in templates_in(value):
            self._check_template(template, is_expression=False)

    def _check_template(self, text: SourceText, is_expression: bool) -> None:
        mistakes = template_mistakes(text, is_expression)
        if self._strict:
            self._loader.report(mistakes)
        else:
            self._loader.warnings += mistakes

    def _check_values(self, task: Task, module: type[Module]) -> None:
        """Validate the arguments that are written out, each alone."""
        arguments = by_field(module, task.arguments)
        unknown_yet = {name for name, value in arguments.items() if _needs_host(value)}
        tell = self._loader.warnings.extend if task.expects_failure else self._loader.report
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
                    tell([InputError(f"{task.action}: {describe(module, error)}", place)])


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


@cache
def _signature(entry: Entry) -> Signature:
    if not (module := entry.module):
        return Signature(entry.name, None, "text")
    takes_any = module.model_config.get("extra") == "allow"
    return Signature(
        entry.name, None if takes_any else argument_names(module), module.free_form, module
    )


def _needs_host(value: Any) -> bool:
    if isinstance(value, dict | list):
        return any(map(_needs_host, value.values() if isinstance(value, dict) else value))
    return isinstance(value, Encrypted) or is_template(value)


def _check_meta(task: Task) -> None:
    if (step := task.arguments.get("step")) not in META_STEPS:
        hint = did_you_mean(step, META_STEPS) or f"tfprov has: {', '.join(META_STEPS)}."
        raise InputError(f"`meta: {step}` is not supported", task.position, hint)
