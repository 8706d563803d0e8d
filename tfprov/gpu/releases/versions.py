"""Dotted version numbers, compared as numbers."""

import re
from collections.abc import Iterable
from functools import cache


@cache
def parts(version: str) -> tuple[int, ...]:
    """Return the leading numbers: (2, 10) for "2.10", and (2, 0, 0) for "2.0.0a0"."""
    numbers = re.match(r"\d+(\.\d+)*", version)
    return tuple(map(int, numbers[0].split("."))) if numbers else ()


def major(version: str) -> str:
    return version.partition(".")[0]


def series(version: str) -> str:
    """Return the major and minor: "12.4" for "12.4.1"."""
    return ".".join(map(str, parts(version)[:2]))


@cache
def below(version: str, other: str) -> bool:
    """A short version stands for all that it begins: 12 is neither below nor above 12.4."""
    ours, theirs = parts(version), parts(other)
    return ours[: len(theirs)] < theirs[: len(ours)]


def within(version: str, low: str | None, high: str | None) -> bool:
    """Both ends count, and None leaves that end open."""
    return not (low and below(version, low)) and not (high and below(high, version))


def matches(version: str, other: str) -> bool:
    return within(version, other, other)


def highest(versions: Iterable[str | None]) -> str | None:
    return max(filter(None, versions), key=parts, default=None)


def lowest(versions: Iterable[str | None]) -> str | None:
    return min(filter(None, versions), key=parts, default=None)


def span(low: str | None, high: str | None) -> str:
    """Put a range into words."""
    if low and high:
        end = f"{high}.x" if low.startswith(f"{high}.") else high
        return low if low == high else f"{low} to {end}"
    return f"{low} or later" if low else f"{high} or earlier"
