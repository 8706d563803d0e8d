"""A module's arguments in words, read from its model."""

import ast
import inspect
import itertools
import json
import textwrap
import typing
from collections.abc import Iterator
from typing import NamedTuple

from pydantic.fields import FieldInfo

from tfprov.api.module import Module


class Argument(NamedTuple):
    spellings: list[str]
    is_required: bool
    default: str
    meaning: str


def arguments_of(module: type[Module]) -> Iterator[Argument]:
    notes = dict(_field_docstrings(module))
    for key, field in module.model_fields.items():
        own = field.alias or key
        spellings = [own, *(alias for alias, real in module.aliases.items() if real == own)]
        meaning = _with_choices(notes.get(key) or field.description or "", field)
        yield Argument(spellings, field.is_required(), _default(field), meaning)


def other_arguments(module: type[Module]) -> Iterator[str]:
    """Yield a sentence for each kind of argument that Ansible has, and the model lacks."""
    for label, names in {
        "No effect": module.ignored_arguments,
        "Through Ansible": module.unsupported_arguments,
    }.items():
        if names:
            yield f"{label}: " + ", ".join(f"`{name}`" for name in sorted(names)) + "."


def _default(field: FieldInfo) -> str:
    value = None if field.is_required() else field.get_default(call_default_factory=True)
    if value in (None, "", [], {}, ()):
        return ""
    return value if isinstance(value, str) else json.dumps(value, default=str)


def _field_docstrings(module: type[Module]) -> Iterator[tuple[str, str]]:
    """pydantic could read these, but would do so at every start of tfprov."""
    for owner in reversed(module.__mro__):
        if owner.__module__.startswith("tfprov"):
            [definition] = ast.parse(textwrap.dedent(inspect.getsource(owner))).body
            assert isinstance(definition, ast.ClassDef)
            for pair in itertools.pairwise(definition.body):
                match pair:
                    case ast.AnnAssign(target=ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                        yield name, " ".join(text.split())


def _with_choices(text: str, field: FieldInfo) -> str:
    choices = [f"`{choice}`" for choice in _choices(field.annotation)]
    if all(choice in text for choice in choices):
        return text
    return f"{text} One of {', '.join(choices)}.".strip()


def _choices(annotation: object) -> list[object]:
    arguments = typing.get_args(annotation)
    if typing.get_origin(annotation) is typing.Literal:
        return list(arguments)
    return [choice for argument in arguments for choice in _choices(argument)]
