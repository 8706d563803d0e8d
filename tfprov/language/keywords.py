"""The keywords of plays, blocks and tasks, and how they are inherited."""

from collections import ChainMap
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

from tfprov.errors import InputError, Position, did_you_mean
from tfprov.language.collections import collections_in
from tfprov.language.source import (
    SourceText,
    expect_mapping,
    expect_text,
    is_template,
    listed,
    position_of,
    unknown_keys,
)
from tfprov.language.tasks import Inherited, Loop, Task
from tfprov.names import short_name
from tfprov.values import as_bool, as_text

FLAGS = frozenset(
    {"any_errors_fatal", "become", "check_mode", "delegate_facts", "diff", "ignore_errors"}
    | {"ignore_unreachable", "no_log", "run_once"}
)
SETTINGS = FLAGS | {
    *("become_method", "become_user", "connection", "delegate_to", "notify", "port"),
    *("become_exe", "become_flags", "remote_user", "throttle", "timeout"),
}
INHERITED = SETTINGS | {
    *("collections", "debugger", "environment", "module_defaults", "name", "tags", "vars", "when"),
}
BLOCK = INHERITED | {"block", "rescue", "always"}
TASK_ONLY = frozenset(
    {"async", "changed_when", "delay", "failed_when", "listen", "poll", "register", "retries"}
    | {"until"}
)
TASK = INHERITED | TASK_ONLY | {"action", "args", "local_action", "loop", "loop_control"}
INCLUDE = frozenset(
    {"action", "args", "collections", "ignore_errors", "listen", "loop", "loop_control", "name"}
    | {"debugger", "no_log", "register", "run_once", "tags", "timeout", "vars", "when"}
)
LOOP_CONTROL = frozenset(
    {"break_when", "extended", "extended_allitems", "index_var", "label", "loop_var", "pause"}
)
PLAY = (INHERITED - {"delegate_facts", "delegate_to", "notify", "when"}) | {
    *("hosts", "gather_facts", "gather_subset", "gather_timeout", "fact_path", "vars_files"),
    *("pre_tasks", "roles", "tasks", "post_tasks", "handlers", "strategy"),
    *("serial", "order", "max_fail_percentage", "force_handlers", "vars_prompt"),
}
ONLY_VALUES = {"become_method": ("sudo", "su"), "debugger": ("never",)}


def inherit(outer: Inherited, entries: Mapping[str, Any], position: Position) -> Inherited:
    """Add the inheritable keywords of a play, role, block or task to those around it."""
    if not entries.keys() & (INHERITED - {"name"}):
        return outer
    settings = {key: value for key, value in entries.items() if key in SETTINGS}
    check_values(entries, position)
    if "timeout" in settings:  # Among settings, `timeout` is the time that a login may take.
        settings["task_timeout"] = settings.pop("timeout")
    return replace(
        outer,
        when=(*outer.when, *(each for each in listed(entries.get("when")) if each is not None)),
        tags=outer.tags | _tags(entries.get("tags")),
        environment=(*outer.environment, *listed(entries.get("environment"))),
        collections=(*collections_in(entries.get("collections"), position), *outer.collections),
        module_defaults=_module_defaults(outer, entries.get("module_defaults"), position),
        settings=_stacked(outer.settings, {k: v for k, v in settings.items() if v is not None}),
        variables={**outer.variables, **variables_of(entries, position)},
    )


def task_only(entries: Mapping[str, Any], position: Position) -> dict[str, Any]:
    own = {key: value for key, value in entries.items() if key in TASK_ONLY and value is not None}
    if isinstance(own.get("register"), dict):
        own["projections"] = _projections(own.pop("register"), position)
    elif "register" in own:
        check_variable_name(own["register"], position)
    return own


def as_written(task: Task) -> dict[str, Any]:
    """Return a task's keywords, the inherited ones included, for `ansible_failed_task`."""
    inherited = task.inherited
    return {
        **dict.fromkeys(sorted(TASK_ONLY | SETTINGS)),
        **inherited.settings,
        **task.keywords,
        "action": task.action,
        "args": task.arguments,
        "environment": list(inherited.environment),
        "loop": task.loop and task.loop.terms,
        "tags": sorted(inherited.tags),
        "timeout": inherited.settings.get("task_timeout", 0),
        "vars": inherited.variables,
        "when": list(inherited.when),
    }


def loop_of(
    entries: Mapping[str, Any], position: Position, lookups: Collection[str]
) -> Loop | None:
    keys = [key for key in entries if key == "loop" or str(key).startswith("with_")]
    control = expect_mapping(entries.get("loop_control"), "`loop_control`", position)
    if mistakes := unknown_keys(control, LOOP_CONTROL, "key of loop_control", position):
        raise mistakes[0]
    if not keys:
        return None
    place = position_of(keys[-1], position)
    if len(keys) > 1:
        raise InputError(f"one task has both `{keys[0]}` and `{keys[1]}`", place)
    if keys[0] == "loop":
        return None if entries["loop"] is None else Loop(None, entries["loop"], control)
    lookup = keys[0].removeprefix("with_")
    if lookup not in lookups:
        hint = did_you_mean(keys[0], (f"with_{name}" for name in lookups))
        raise InputError(f"unknown keyword '{keys[0]}'", place, hint)
    return Loop(short_name("lookup", lookup), entries[keys[0]], control)


def check_values(
    entries: Mapping[str, Any], position: Position, flags: Collection[str] = FLAGS
) -> None:
    for key, value in entries.items():
        if value is None or is_template(value):
            continue
        place = position_of(key, position)
        if key in ONLY_VALUES and short_name(key, str(value)) not in ONLY_VALUES[key]:
            raise InputError(f"only `{key}: {' or '.join(ONLY_VALUES[key])}` is supported", place)
        if key in flags:
            try:
                as_bool(value)
            except ValueError as error:
                raise InputError(f"`{key}`: {error}", place) from None


def variables_of(entries: Mapping[str, Any], position: Position) -> dict[str, Any]:
    variables = expect_mapping(entries.get("vars"), "`vars`", position)
    for name in variables:
        check_variable_name(name, position)
    return variables


def check_variable_name(name: object, position: Position) -> None:
    if not (isinstance(name, str) and name.isidentifier()):
        hint = "Use letters, digits and underscores, and start with a letter."
        raise InputError(f"'{name}' cannot name a variable", position_of(name, position), hint)


def layers_of(settings: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    """Return inherited keywords from the innermost to the outermost."""
    return list(settings.maps) if isinstance(settings, ChainMap) else [settings]


def _stacked(outer: Mapping[str, Any], inner: dict[str, Any]) -> Mapping[str, Any]:
    """The outer values stay within reach, for an inner one that turns out to be `omit`."""
    if not (outer and inner):
        return inner or outer
    return ChainMap(inner, *map(dict, layers_of(outer)))


def _projections(expressions: Mapping[Any, Any], position: Position) -> dict[str, Any]:
    """Make a template of each expression, so that it is evaluated like any variable: when used."""
    projections = dict(expressions)
    for name, value in expressions.items():
        check_variable_name(name, position)
        if isinstance(value, SourceText) and not is_template(value):
            projections[name] = SourceText.at(value.position, f"{{{{ {value} }}}}")
    return projections


def _module_defaults(outer: Inherited, value: object, position: Position) -> Mapping[str, Any]:
    defaults = dict(outer.module_defaults)
    for layer in listed(value):
        for name, arguments in expect_mapping(layer, "`module_defaults`", position).items():
            place = position_of(name, position)
            if not is_template(arguments):
                arguments = expect_mapping(arguments, f"the defaults of {name}", place)
            defaults.pop(expect_text(name, "a module's name", place), None)
            defaults[name] = arguments
    return defaults


def _tags(value: object) -> frozenset[str]:
    tags: set[str] = set()
    for tag in listed(value):
        tags |= _tags(tag) if isinstance(tag, list) else {*as_text(tag).split(",")}
    return frozenset(filter(None, map(str.strip, tags)))
