"""Filters of arithmetic, sizes and chance."""

import itertools
import math
import random
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

SIZE_UNITS = "BKMGTPEZY"


def pick(end: Any, start: int = 0, step: int = 1, seed: Any = None) -> Any:
    chance = random.Random(seed)
    return chance.randrange(start, end, step) if isinstance(end, int) else chance.choice(end)


def shuffle(values: Iterable[Any], seed: Any = None) -> list[Any]:
    shuffled = list(values)
    random.Random(seed).shuffle(shuffled)
    return shuffled


def human_readable(size: Any, isbits: bool = False, unit: str | None = None) -> str:
    power = SIZE_UNITS.index(unit.upper()) if unit else int(math.log(max(size, 1), 1024))
    word = "bits" if isbits else "Bytes"
    return f"{size / 1024**power:.2f} {SIZE_UNITS[power] + word[0] if power else word}"


def human_to_bytes(size: Any, default_unit: str | None = None, isbits: bool = False) -> int:
    """Bits and bytes are counted alike."""
    if not (match := re.fullmatch(r"\s*(\d*\.?\d+)\s*([A-Za-z]?)[A-Za-z]*\s*", str(size))):
        raise ValueError(f"'{size}' is not a size")
    return round(
        float(match[1]) * (1 << 10 * SIZE_UNITS.index((match[2] or default_unit or "B")[0].upper()))
    )


def log(number: float, base: float = math.e) -> float:
    """Dividing logarithms gives 2.9999999999999996 for 1000."""
    return math.log10(number) if base == 10 else math.log(number, base)


def root(number: float, base: float = 2) -> float:
    return math.sqrt(number) if base == 2 else math.pow(number, 1 / float(base))


FILTERS: Mapping[str, Callable[..., Any]] = {
    "combinations": itertools.combinations,
    "human_readable": human_readable,
    "human_to_bytes": human_to_bytes,
    "log": log,
    "permutations": itertools.permutations,
    "pow": math.pow,
    "product": itertools.product,
    "random": pick,
    "root": root,
    "shuffle": shuffle,
}
