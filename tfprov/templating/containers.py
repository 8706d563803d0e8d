"""Ansible's filters on lists and mappings."""

import json
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Any

from jinja2 import Environment, pass_environment
from jinja2.filters import make_attrgetter

from tfprov.templating.markers import plain

LIST_MERGES: Mapping[str, Callable[[list[Any], list[Any]], list[Any]]] = {
    "replace": lambda old, new: new,
    "keep": lambda old, new: old,
    "append": lambda old, new: old + new,
    "prepend": lambda old, new: new + old,
    "append_rp": lambda old, new: [member for member in old if member not in new] + new,
    "prepend_rp": lambda old, new: new + [member for member in old if member not in new],
}


def flatten(values: Iterable[Any], levels: int | None = None, skip_nulls: bool = True) -> list[Any]:
    flat = []
    for value in values:
        if skip_nulls and value in (None, "None", "null"):
            continue
        if isinstance(value, list | tuple) and levels != 0:
            flat += flatten(value, levels and levels - 1, skip_nulls)
        else:
            flat.append(value)
    return flat


def combine(*mappings: Any, recursive: bool = False, list_merge: str = "replace") -> dict[Any, Any]:
    if list_merge not in LIST_MERGES:
        raise ValueError(f"list_merge must be one of {', '.join(LIST_MERGES)}")
    combined: dict[Any, Any] = {}
    for mapping in flatten(mappings, 1):
        for key, new in _mapping(mapping, "combine").items():
            old = combined.get(key)
            if recursive and isinstance(old, Mapping) and isinstance(new, Mapping):
                new = combine(old, new, recursive=True, list_merge=list_merge)
            elif isinstance(old, list) and isinstance(new, list):
                new = LIST_MERGES[list_merge](old, new)
            combined[key] = new
    return combined


def dict2items(mapping: Any, key_name: str = "key", value_name: str = "value") -> list[Any]:
    entries = _mapping(mapping, "dict2items").items()
    return [{key_name: key, value_name: value} for key, value in entries]


def items2dict(items: Iterable[Any], key_name: str = "key", value_name: str = "value") -> Any:
    try:
        return {item[key_name]: item[value_name] for item in items}
    except (KeyError, TypeError):
        raise ValueError(
            f"items2dict needs mappings with '{key_name}' and '{value_name}'"
        ) from None


def rekey_on_member(members: Any, key: Any, duplicates: str = "error") -> dict[Any, Any]:
    if duplicates not in ("error", "overwrite"):
        raise ValueError("duplicates must be error or overwrite")
    rekeyed = {}
    for member in members.values() if isinstance(members, Mapping) else members:
        if key not in _mapping(member, "rekey_on_member"):
            raise ValueError(f"rekey_on_member found a member without the key '{key}'")
        if member[key] in rekeyed and duplicates == "error":
            raise ValueError(f"rekey_on_member found two members whose {key} is '{member[key]}'")
        rekeyed[member[key]] = member
    return rekeyed


@pass_environment
def extract(environment: Environment, key: Any, container: Any, morekeys: Any = ()) -> Any:
    for step in [key, *(morekeys if isinstance(morekeys, list | tuple) else [morekeys])]:
        container = environment.getitem(container, step)
    return container


def subelements(parents: Any, path: Any, skip_missing: bool = False) -> list[list[Any]]:
    pairs = []
    for parent in parents.values() if isinstance(parents, Mapping) else parents:
        children = parent
        for key in path.split(".") if isinstance(path, str) else path:
            if key not in children and not skip_missing:
                raise ValueError(f"subelements found an element without the key '{key}'")
            children = children[key] if key in children else []  # noqa: SIM401
        if not isinstance(children, list):
            raise ValueError(f"subelements needs a list under '{path}'")
        pairs += [[parent, child] for child in children]
    return pairs


@pass_environment
def unique(
    environment: Environment,
    values: Iterable[Any],
    case_sensitive: bool = False,
    attribute: Any = None,
) -> list[Any]:
    key_of = make_attrgetter(environment, attribute)

    def folded(value: Any) -> Any:
        key = key_of(value)
        return key.lower() if isinstance(key, str) and not case_sensitive else key

    return _distinct(values, folded)


def union(first: Iterable[Any], second: Iterable[Any]) -> list[Any]:
    return _distinct([*first, *second])


def intersect(first: Iterable[Any], second: Iterable[Any]) -> list[Any]:
    others = set(map(_identity, second))
    return _distinct(value for value in first if _identity(value) in others)


def difference(first: Iterable[Any], second: Iterable[Any]) -> list[Any]:
    others = set(map(_identity, second))
    return _distinct(value for value in first if _identity(value) not in others)


def _distinct(values: Iterable[Any], key: Callable[[Any], Any] = lambda value: value) -> list[Any]:
    first_of: dict[Hashable, Any] = {}
    for value in values:
        first_of.setdefault(_identity(key(value)), value)
    return list(first_of.values())


def _identity(value: Any) -> Hashable:
    """Let lists and mappings be members of a set."""
    if isinstance(value, Mapping | list | tuple):
        return (json.dumps(plain(value), sort_keys=True, default=str),)
    return value  # type: ignore[no-any-return]


def _mapping(value: Any, filter_name: str) -> Mapping[Any, Any]:
    if not isinstance(value, Mapping):
        raise ValueError(f"{filter_name} needs a mapping, not {type(plain(value)).__name__}")
    return value


FILTERS: Mapping[str, Callable[..., Any]] = {
    "combine": combine,
    "dict2items": dict2items,
    "difference": difference,
    "extract": extract,
    "flatten": flatten,
    "intersect": intersect,
    "items2dict": items2dict,
    "rekey_on_member": rekey_on_member,
    "subelements": subelements,
    "symmetric_difference": lambda a, b: difference(union(a, b), intersect(a, b)),
    "union": union,
    "unique": unique,
}
