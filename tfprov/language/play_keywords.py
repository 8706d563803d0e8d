"""Reads the keywords that only a play has: `strategy`, `order` and `vars_prompt`."""

import re
from collections.abc import Collection
from dataclasses import fields

from tfprov.errors import InputError, Position, did_you_mean
from tfprov.language.keywords import check_values, check_variable_name
from tfprov.language.source import expect_mapping, listed, position_of, unknown_keys
from tfprov.language.tasks import Prompt
from tfprov.names import short_name

STRATEGIES = ("linear", "free", "host_pinned")
ORDERS = ("inventory", "reverse_inventory", "sorted", "reverse_sorted", "shuffle")
MITOGEN = r"([\w.]*mitogen_)?"
"""Mitogen only makes a strategy faster."""


def strategy_named(name: object, position: Position) -> str:
    plain = re.sub(f"^{MITOGEN}", "", short_name("strategy", str(name)))
    return _one_of(STRATEGIES, plain, "strategy", position)


def order_named(name: object, position: Position) -> str:
    return _one_of(ORDERS, str(name), "order", position)


def prompts_of(value: object, position: Position) -> list[Prompt]:
    return [_prompt(entry, position_of(entry, position)) for entry in listed(value)]


def _prompt(value: object, position: Position) -> Prompt:
    entries = expect_mapping(value, "an entry of `vars_prompt`", position)
    known = {field.name for field in fields(Prompt)} - {"position"}
    if mistakes := unknown_keys(entries, known, "key of vars_prompt", position):
        raise mistakes[0]
    if "name" not in entries:
        raise InputError("this entry of `vars_prompt` has no `name`", position)
    check_variable_name(entries["name"], position)
    check_values(entries, position, flags=("private", "confirm", "unsafe"))
    given = {key: member for key, member in entries.items() if member is not None}
    return Prompt(position=position, **{"prompt": entries["name"], **given})


def _one_of(names: Collection[str], name: str, what: str, position: Position) -> str:
    if name not in names:
        hint = did_you_mean(name, names) or f"tfprov has: {', '.join(names)}."
        raise InputError(f"the {what} '{name}' is not supported", position, hint)
    return name
