"""The two ways, chosen by `hash_behaviour`, in which variables override others of their name."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol


class Combine(Protocol):
    def __call__(self, *layers: Mapping[str, Any]) -> dict[str, Any]:
        """The layer that wins comes last."""


def replacing(*layers: Mapping[str, Any]) -> dict[str, Any]:
    combined: dict[str, Any] = {}
    for layer in layers:
        combined.update(layer)
    return combined


def merging(*layers: Mapping[str, Any]) -> dict[str, Any]:
    """Mappings merge at any depth. A template that would give one is text, and so replaces."""
    combined: dict[str, Any] = {}
    for layer in layers:
        for name, value in layer.items():
            both = isinstance(value, dict) and isinstance(combined.get(name), dict)
            combined[name] = merging(combined[name], value) if both else value
    return combined


BEHAVIOURS: Mapping[str, Combine] = {"replace": replacing, "merge": merging}


class MergedLayers(dict[str, Any]):
    """Lies over layers of which the first wins, and merges a variable only once it is asked for."""

    def __init__(self, layers: Sequence[Mapping[str, Any]]) -> None:
        self._layers = layers

    def __contains__(self, name: object) -> bool:
        return sum(name in layer for layer in self._layers) > 1

    def __missing__(self, name: str) -> Any:
        given = ({name: layer[name]} for layer in reversed(self._layers) if name in layer)
        return merging(*given)[name]
