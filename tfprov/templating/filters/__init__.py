"""The filters that Ansible adds to Jinja2's own."""

import itertools
from collections.abc import Callable, Mapping
from typing import Any

from jinja2 import Undefined

from tfprov.templating import containers
from tfprov.templating.filters import formats, numbers, paths, text, vaults


def to_bool(value: Any) -> bool:
    return str(value).lower() in ("yes", "on", "true", "1", "1.0")


def ternary(value: Any, if_true: Any, if_false: Any, if_none: Any = None) -> Any:
    if value is None and if_none is not None:
        return if_none
    return if_true if value else if_false


def mandatory(value: Any, msg: str | None = None) -> Any:
    if isinstance(value, Undefined):
        raise ValueError(msg or f"a mandatory variable is missing: {value._undefined_message}")
    return value


def type_debug(value: Any) -> str:
    for kind in (bool, str, float, dict):
        if isinstance(value, kind):
            return kind.__name__
    return "UndefinedMarker" if isinstance(value, Undefined) else type(value).__name__


FILTERS: Mapping[str, Callable[..., Any]] = {
    **containers.FILTERS,
    **formats.FILTERS,
    **numbers.FILTERS,
    **paths.FILTERS,
    **text.FILTERS,
    **vaults.FILTERS,
    "bool": to_bool,
    "mandatory": mandatory,
    "ternary": ternary,
    "type_debug": type_debug,
    "zip": zip,
    "zip_longest": itertools.zip_longest,
}
