"""The order of versions, and the ranges that a collection may be asked for in."""

import operator
import re
from typing import Any

SEMANTIC = re.compile(r"([0-9]{1,18}(?:\.[0-9]{1,18}){0,2})(?:-([\w.-]+))?(?:\+[\w.-]+)?", re.ASCII)
CLAUSE = re.compile(rf"\s*(?:([=!<>]=|[=<>]?)\s*({SEMANTIC.pattern})|=*\*|)\s*", re.ASCII)
COMPARISONS = {
    **dict.fromkeys(("", "=", "=="), operator.eq),
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
UNKNOWN = "*"
"""The version of a collection whose source names none. It is in every range."""


def order(version: str) -> tuple[Any, ...]:
    """Sort by semantic versioning. A role's tag may follow no scheme, and then comes first."""
    if not (parts := SEMANTIC.fullmatch(version.removeprefix("v"))):
        return [], True, _naturally(version)
    numbers = [*map(int, parts[1].split(".")), 0, 0][:3]
    return numbers, not parts[2], _naturally(parts[2] or "")


def is_prerelease(version: str) -> bool:
    return not order(version)[1]


def is_range(text: str) -> bool:
    return all(map(CLAUSE.fullmatch, text.split(",")))


def meets(version: str, wanted: str) -> bool:
    return version == UNKNOWN or all(
        COMPARISONS[comparison](order(version), order(bound))
        for comparison, bound in _clauses(wanted)
    )


def names_prerelease(wanted: str) -> bool:
    return any(is_prerelease(bound) for how, bound in _clauses(wanted) if how != "!=")


def _clauses(wanted: str) -> list[tuple[str, str]]:
    found = map(CLAUSE.fullmatch, wanted.split(","))
    return [(clause[1], clause[2]) for clause in found if clause and clause[2]]


def _naturally(text: str) -> list[tuple[int, int, str]]:
    words = re.findall("([0-9]{1,18})|([^0-9.]+)", text)
    return [(0, int(digits), "") if digits else (1, 0, word) for digits, word in words]
