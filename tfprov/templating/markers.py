"""Values that stand for the lack of one, and the errors that they turn into."""

from collections.abc import Iterator, Mapping, MappingView, Set
from typing import Any, NoReturn, Self

from jinja2 import ChainableUndefined, StrictUndefined, Undefined

from tfprov.errors import NoValue, TaskFailed
from tfprov.language.vault import Encrypted


class TemplateFailed(TaskFailed):
    """A template or a condition cannot be evaluated."""


class UndefinedVariable(TemplateFailed, NoValue):
    """A template needs a variable that has no value."""


class VaultStaysShut(TemplateFailed):
    """None of the run's passwords opens a `!vault` value."""

    def __init__(self, message: str, value: Encrypted) -> None:
        super().__init__(message)
        self.value = value


class Revealed(str):
    """The text of a `!vault` value, which `is vault_encrypted` tells from other text."""

    envelope: str

    @classmethod
    def of(cls, text: str, envelope: str) -> Self:
        revealed = cls(text)
        revealed.envelope = envelope
        return revealed


class UndefinedValue(ChainableUndefined, StrictUndefined):
    """An undefined value. It passes through attributes and filters, and fails when it is used."""

    __slots__ = ()

    def __repr__(self) -> NoReturn:
        self._fail_with_undefined_error()


class _Omit:
    def __str__(self) -> str:
        return ""


OMIT = _Omit()
"""The value of `omit`: it removes itself from the list or mapping that holds it."""

MAX_DEPTH = 100
"""Far deeper values would overflow the stack of whatever walks them next."""
_SCALARS = (str, int, float, type(None))


def plain(value: Any, depth: int = 0) -> Any:
    """Return a template's result as ordinary data, or raise if any part of it is undefined."""
    if isinstance(value, _SCALARS):
        return value
    if isinstance(value, Undefined):
        value._fail_with_undefined_error()
    if depth >= MAX_DEPTH:
        raise TemplateFailed(f"a value nests more than {MAX_DEPTH} levels deep")
    depth += 1
    if isinstance(value, Mapping):
        return {key: plain(member, depth) for key, member in value.items() if member is not OMIT}
    if isinstance(value, list | tuple | range | Set | Iterator | MappingView):
        return [plain(member, depth) for member in value if member is not OMIT]  # type: ignore[union-attr]
    return value
