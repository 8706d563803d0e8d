"""The options of a lookup that takes them as keywords, and as `name=value` in its terms."""

from collections.abc import Callable, Mapping
from typing import Any

from tfprov.errors import did_you_mean
from tfprov.values import as_bool

READERS: Mapping[type, Callable[[Any], Any]] = {bool: as_bool, int: int}


def settled_options(
    lookup: str, defaults: Mapping[str, Any], given: Mapping[str, Any]
) -> dict[str, Any]:
    """An option whose default is a number or a truth value is read as one."""
    options = dict(defaults)
    for name, value in given.items():
        if name not in defaults:
            hint = did_you_mean(name, defaults)
            raise ValueError(f"the {lookup} lookup has no option '{name}'. {hint}".strip())
        read = READERS.get(type(defaults[name]))
        try:
            options[name] = read(value) if read else value
        except (TypeError, ValueError):
            raise ValueError(f"'{value}' will not do as `{name}` of the {lookup} lookup") from None
    return options
