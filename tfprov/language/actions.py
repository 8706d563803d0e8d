"""Tells a task's action from its keywords, and reads the action's arguments."""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any, Protocol

from tfprov.errors import InputError, Position, did_you_mean
from tfprov.language import keywords
from tfprov.language.pairs import split_pairs
from tfprov.language.plugins import Plugins
from tfprov.language.source import (
    SourceText,
    expect_mapping,
    is_template,
    position_of,
    templates_in,
    unknown_keys,
)
from tfprov.language.tasks import Inherited, Task, Variables
from tfprov.names import short_name

if TYPE_CHECKING:
    from tfprov.api.module import Module


@dataclass(frozen=True)
class Signature:
    name: str
    arguments: Collection[str] | None
    """The names that an action takes, or None if it takes any."""
    free_form: str | None = None
    module: "type[Module] | None" = None


class ActionChecker(Protocol):
    """What reading a playbook needs from the layers that will run it."""

    def actions(self) -> Collection[str]: ...

    def lookups(self) -> Collection[str]: ...

    def signature(self, name: str, inherited: Inherited, position: Position) -> Signature | None:
        """Say which module a name means in this place, if any."""

    def builtin(self, name: str) -> "type[Module] | None":
        """Return one of tfprov's modules, for a task that the reader adds itself."""

    def check(self, task: Task) -> None:
        """Report what is wrong with the values of a task."""

    def check_templates(self, value: Any) -> None:
        """Report the templates in a value that cannot work, whatever their variables are."""

    def render(self, value: Any, inherited: Inherited, play_variables: Variables) -> Any:
        """Render the name of something to import, with the variables that need no host."""


_ROLE = ("name", "role", "tasks_from", "vars_from", "defaults_from", "handlers_from", "public")
_ROLE_OPTIONS = (*_ROLE, "allow_duplicates", "rolespec_validate")
STRUCTURAL = {
    signature.name: signature
    for signature in (
        Signature("import_tasks", ("file",), "file"),
        Signature("include_tasks", ("file", "apply"), "file"),
        Signature("import_role", _ROLE_OPTIONS),
        Signature("include_role", (*_ROLE_OPTIONS, "apply", "rescuable")),
        Signature("meta", ("step",), "step"),
    )
}
"""Actions that shape the run, and so are no modules."""

Resolve = Callable[[str], Signature | None]
OWN_MODULE_HINT = (
    "A module of your own is a file modules/NAME.py that imports tfprov.api."
    " For one in a role that is not used before this task, write ROLE.NAME."
)
NAME_AND_REST = re.compile(r"\s*((?:\{\{.*?\}\}|\{%.*?%\}|\S)+)\s*(.*)", re.DOTALL)
RETIRED = {
    "include": "Use include_tasks or import_tasks.",
    "sudo": "Use become.",
    "sudo_user": "Use become_user.",
}


@dataclass(frozen=True)
class Action:
    signature: Signature
    arguments: dict[str, Any]
    more_arguments: tuple[Any, ...]
    """Each gives a mapping of arguments once it is rendered."""

    @property
    def name(self) -> str:
        return self.signature.name


def read_action(
    entries: Mapping[str, Any],
    inherited: Inherited,
    position: Position,
    checker: ActionChecker,
    plugins: Plugins,
    rendered_name: str | None = None,
) -> Action:
    """If the module's name is a template, the arguments wait for its `rendered_name`."""

    @cache
    def resolve(name: str) -> Signature | None:
        found = checker.signature(name, inherited, position_of(name, position))
        return found or STRUCTURAL.get(short_name("module", name))

    written, given = _find(entries, position, resolve, checker)
    place = position_of(written, position)
    if rendered_name is not None:
        written = rendered_name
    elif is_template(written):
        return Action(Signature(written, None), {}, ())
    if not inherited.is_bundled:
        plugins.use("module", written, place)
    if not (signature := resolve(written)):
        hint = did_you_mean(written.rpartition(".")[2], [*checker.actions(), *STRUCTURAL])
        raise InputError(f"unknown module '{written}'", place, hint or OWN_MODULE_HINT)
    name = signature.name
    extra = entries.get("args")
    more = templates_in(extra) if is_template(extra) else []
    arguments = {} if more else dict(expect_mapping(extra, "`args`", position))
    if isinstance(given, dict) or given is None:
        arguments |= given or {}
    elif isinstance(given, list):
        raise InputError(f"the arguments of {name} must be a mapping, not a list", place)
    else:
        text = given if isinstance(given, str) else str(given).lower()
        own = set(signature.arguments or ()) - {signature.free_form, "argv"}
        keys = own if signature.free_form == "cmd" else None
        pairs, rest = split_pairs(text, position_of(given, place), keys)
        arguments |= pairs
        if rest and signature.free_form:
            arguments[signature.free_form] = rest
        elif is_template(rest):
            more += templates_in(rest)
        elif rest and inherited.settings.get("ignore_errors") is True:
            more.append(SourceText.at(place, rest))  # It fails when reached, as is provided for.
        elif rest:
            hint = "Write `name=value` with quotes around spaces, or one argument on each line."
            raise InputError(f"{name} cannot read '{rest}' as arguments", place, hint)
    return Action(signature, arguments, tuple(more))


def unknown_arguments(action: Action, position: Position) -> list[InputError]:
    if (known := action.signature.arguments) is None:
        return []
    return unknown_keys(action.arguments, known, f"argument of {action.name},", position)


def _find(
    entries: Mapping[str, Any], position: Position, resolve: Resolve, checker: ActionChecker
) -> tuple[str, Any]:
    others = [
        key for key in entries if key not in keywords.TASK and not str(key).startswith("with_")
    ]
    names = [key for key in others if isinstance(key, str) and resolve(key)]
    names += [key for key in ("action", "local_action") if key in entries]
    strays = [key for key in others if key not in names]
    if strays and (names or len(strays) > 1 or strays[0] in RETIRED):
        raise _stray(strays, names, position, resolve, checker)
    if len(names) > 1:
        hint = "Each task starts with `- `, and runs one module."
        place = position_of(names[1], position)
        raise InputError(f"one task has both '{names[0]}' and '{names[1]}'", place, hint)
    if not (names or strays):
        raise InputError("this task names no module", position)
    [key] = names or strays
    if key in ("action", "local_action"):
        return _spelled_out(entries[key], position_of(key, position))
    return key if isinstance(key, str) else str(key), entries[key]


def _stray(
    strays: list[Any],
    names: list[str],
    position: Position,
    resolve: Resolve,
    checker: ActionChecker,
) -> InputError:
    key = strays[0]
    place = position_of(key, position)
    if key in RETIRED:
        return InputError(f"the keyword '{key}' is not supported", place, RETIRED[key])
    if not names:
        hint = did_you_mean(key, [*keywords.TASK, *checker.actions()])
        return InputError(f"unknown module or keyword '{key}'", place, hint)
    signature = resolve(names[0])
    if signature and key in (signature.arguments or ()):
        hint = f"It is an argument of {names[0]}: indent it below that line."
    else:
        hint = did_you_mean(key, [*keywords.TASK, "with_items"])
    return InputError(f"unknown keyword '{key}'", place, hint)


def _spelled_out(value: Any, position: Position) -> tuple[str, Any]:
    """Read `action: copy src=a` or `action: {module: copy, src: a}`."""
    if isinstance(value, dict) and isinstance(value.get("module"), str):
        name, pairs = _spelled_out(value["module"], position)
        others = {key: member for key, member in value.items() if key not in ("module", "args")}
        arguments = others | expect_mapping(value.get("args"), "`args`", position)
        return name, (split_pairs(pairs, position)[0] | arguments) if arguments else pairs
    if not isinstance(value, str) or not (parts := NAME_AND_REST.fullmatch(value)):
        raise InputError("`action` must name a module", position)
    return SourceText.at(position, parts[1]), SourceText.at(position, parts[2])
