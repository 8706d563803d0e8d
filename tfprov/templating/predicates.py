"""The tests that Ansible adds to Jinja2's own: `result is changed`, `v is version('2', '>')`."""

import math
import operator
import os
import re
import urllib.parse
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from tfprov.language.source import listed
from tfprov.language.vault import Encrypted, is_vault
from tfprov.templating.filters.text import regex_flags
from tfprov.templating.markers import Revealed
from tfprov.values import as_bool

HEADER_BYTES = 100
COMPARISONS = {
    spelling: compare
    for compare, spellings in {
        operator.eq: ("==", "=", "eq"),
        operator.ne: ("!=", "<>", "ne"),
        operator.lt: ("<", "lt"),
        operator.le: ("<=", "le"),
        operator.gt: (">", "gt"),
        operator.ge: (">=", "ge"),
    }.items()
    for spelling in spellings
}


def version(
    value: Any,
    version: Any,
    operator: str = "eq",
    strict: bool | None = None,
    version_type: str | None = None,
) -> bool:
    if strict is not None and version_type is not None:
        raise ValueError("a version test takes either strict or version_type")
    order = VERSION_ORDERS.get("strict" if strict else version_type or "loose")
    if order is None:
        raise ValueError(f"version_type must be one of {', '.join(VERSION_ORDERS)}")
    if operator not in COMPARISONS:
        raise ValueError(f"a version's operator must be one of {', '.join(COMPARISONS)}")
    if "" in (str(value), str(version)):
        raise ValueError("a version to compare is empty")
    return bool(COMPARISONS[operator](order(str(value)), order(str(version))))


def _loose(text: str) -> list[tuple[int, str]]:
    parts = re.findall(r"\d+|[a-z]+|[^\da-z.]+", text)
    return [(int(part), "") if part.isdigit() else (-1, part) for part in parts]


def _strict(text: str) -> Any:
    if not (match := re.fullmatch(r"(\d+)\.(\d+)(?:\.(\d+))?(?:([ab])(\d+))?", text)):
        raise ValueError(f"'{text}' is not a strict version")
    return (
        [int(number or 0) for number in match.group(1, 2, 3)],
        match[4] or "z",
        int(match[5] or 0),
    )


def _semantic(text: str) -> Any:
    if not (match := re.fullmatch(r"(\d+)\.(\d+)\.(\d+)(?:-([\w.-]+))?(?:\+[\w.-]+)?", text)):
        raise ValueError(f"'{text}' is not a semantic version")
    labels = match[4].split(".") if match[4] else []
    ordered = [(0, int(label), "") if label.isdigit() else (1, 0, label) for label in labels]
    return [int(number) for number in match.group(1, 2, 3)], not labels, ordered


def _pep440(text: str) -> Any:
    from packaging.version import Version  # Slow to import, and seldom asked for.

    return Version(text)


VERSION_ORDERS: Mapping[str, Callable[[str], Any]] = {
    "loose": _loose,
    "strict": _strict,
    "semver": _semantic,
    "semantic": _semantic,
    "pep440": _pep440,
}


def regex(
    value: Any,
    pattern: str = "",
    ignorecase: bool = False,
    multiline: bool = False,
    match_type: str = "search",
) -> bool:
    compiled = re.compile(pattern, regex_flags(ignorecase, multiline))
    methods = {"search": compiled.search, "match": compiled.match, "fullmatch": compiled.fullmatch}
    if match_type not in methods:
        raise ValueError(f"match_type must be one of {', '.join(methods)}")
    return bool(methods[match_type](str(value)))


def truthy(value: Any, convert_bool: bool = False) -> bool:
    try:
        return as_bool(value) if convert_bool else bool(value)
    except ValueError:
        return bool(value)


def _result_has(key: str, wanted: bool = True, default: bool = False) -> Callable[[Any], bool]:
    def test(result: Any) -> bool:
        if not isinstance(result, Mapping):
            raise ValueError(f"only a registered result can be tested for '{key}'")
        return bool(result.get(key, default)) == wanted

    return test


def changed(result: Any) -> bool:
    if isinstance(result, Mapping) and "changed" not in result:
        items = listed(result.get("results"))
        return any(isinstance(item, Mapping) and item.get("changed") for item in items)
    return _result_has("changed")(result)


def uri(value: Any, schemes: Any = None) -> bool:
    """As in Ansible, any text that can be split into a URI's parts is one."""
    try:
        scheme = urllib.parse.urlsplit(value).scheme
    except (ValueError, AttributeError, TypeError):
        return False
    return not schemes or scheme in schemes


def url(value: Any, schemes: Any = None) -> bool:
    return uri(value, schemes) and (
        bool(urllib.parse.urlsplit(value).netloc) or uri(value, ["file"])
    )


def vaulted_file(path: str) -> bool:
    with open(path, "rb") as file:
        return is_vault(file.readline(HEADER_BYTES))


TESTS: Mapping[str, Callable[..., Any]] = {
    **dict.fromkeys(("changed", "change"), changed),
    **dict.fromkeys(("failed", "failure"), _result_has("failed")),
    **dict.fromkeys(("succeeded", "success", "successful"), _result_has("failed", False)),
    **dict.fromkeys(("skipped", "skip"), _result_has("skipped")),
    **dict.fromkeys(("version", "version_compare"), version),
    **dict.fromkeys(("subset", "issubset"), lambda few, many: all(one in many for one in few)),
    **dict.fromkeys(("superset", "issuperset"), lambda many, few: all(one in many for one in few)),
    **dict.fromkeys(("abs", "is_abs"), os.path.isabs),
    **dict.fromkeys(("directory", "is_dir"), os.path.isdir),
    **dict.fromkeys(("file", "is_file"), os.path.isfile),
    **dict.fromkeys(("link", "is_link"), os.path.islink),
    **dict.fromkeys(("mount", "is_mount"), os.path.ismount),
    **dict.fromkeys(("same_file", "is_same_file"), os.path.samefile),
    **dict.fromkeys(("nan", "isnan"), lambda value: isinstance(value, float) and math.isnan(value)),
    "all": all,
    "any": any,
    "contains": operator.contains,
    "exists": os.path.exists,
    "falsy": lambda value, convert_bool=False: not truthy(value, convert_bool),
    "finished": _result_has("finished", default=True),
    "link_exists": os.path.lexists,
    "match": partial(regex, match_type="match"),
    "reachable": _result_has("unreachable", False),
    "regex": regex,
    "search": regex,
    "started": _result_has("started", default=True),
    "timedout": _result_has("timedout"),
    "truthy": truthy,
    "unreachable": _result_has("unreachable"),
    "uri": uri,
    "url": url,
    "urn": lambda value: uri(value, ["urn"]),
    "vault_encrypted": lambda value: isinstance(value, Revealed | Encrypted),
    "vaulted_file": vaulted_file,
}
