"""The compute capability that a user means, by its number or by a card's name."""

import difflib
import heapq
import re
from functools import cache
from typing import NamedTuple

from tfprov.gpu.releases.tables import data_file

CAPABILITY = re.compile(r"(?:sm_?|compute_)?(\d{1,2}?)\.?(\d)", re.ASCII | re.IGNORECASE)
DETAILS = re.compile(
    r"^\d+ ?x |\b(\d+ ?gb?|sxm\d?|pcie|nvl|hbm\de?|dgxs|hgx|sff|oem|lhr|(with )?max q( design)?"
    r"|laptop|mobile|embedded|workstation|server|founders|edition|generation|gpu|tm|r)\b"
    r"|nvidia|geforce"
)
"""What tells cards apart, but never their capabilities."""
SERIES = re.compile(r"tesla|quadro|rtx|gtx|gt|pro|pascal|ada|blackwell")
"""Words that people leave out."""
RETIRED = {"tesla", "quadro"}
"""Words that people add, to cards that NVIDIA no longer calls so."""


class Name(NamedTuple):
    model: str
    series: frozenset[str]

    @classmethod
    def of(cls, text: str) -> "Name":
        words = DETAILS.sub("", re.sub(r"[^a-z\d]+", " ", text.lower())).replace(" ", "")
        return cls(SERIES.sub("", words), frozenset(SERIES.findall(words)))


class Card(NamedTuple):
    label: str
    name: Name
    capability: str


@cache
def cards() -> tuple[Card, ...]:
    return tuple(
        Card(label, Name.of(label), capability)
        for capability, labels in data_file("cards.yml").items()
        for label in labels
    )


def gpus_in(text: str) -> list[str]:
    """Split a list that was typed as one text. A space parts only numbers: names have spaces."""
    return [gpu.strip() for gpu in re.split(r",|(?<=\d\.\d)\s+(?=\d)", text) if gpu.strip()]


def capability_of(text: str) -> str:
    """Raise ValueError, with the names that come near, for a card that is unknown or ambiguous."""
    number = CAPABILITY.fullmatch(text.strip())
    # Three bare digits may be either: 120 is a capability, and 980 a card.
    if number and not re.fullmatch(r"[3-9]\d\d", number[0]):
        return f"{number[1]}.{number[2]}"
    meant = _meant_by(name := Name.of(text))
    if len({card.capability for card in meant}) == 1:
        return meant[0].capability
    if meant:
        raise ValueError(f"{text!r} can mean {_listed(meant)}: write the whole name")
    near = _near(name)
    raise ValueError(
        f"{text!r} is not a compute capability such as 8.6, nor a card that tfprov knows"
        + (f". Did you mean {_listed(near)}?" if near else "")
    )


def _meant_by(name: Name) -> list[Card]:
    namesakes = [card for card in cards() if card.name.model == name.model]
    return (
        [card for card in namesakes if card.name == name]
        or [card for card in namesakes if name.series <= card.name.series]
        or [card for card in namesakes if name.series - RETIRED <= card.name.series]
    )


def _near(name: Name) -> list[Card]:
    def likeness(card: Card) -> float:
        models = difflib.SequenceMatcher(None, name.model, card.name.model).ratio()
        return models + 0.1 * len(name.series & card.name.series)

    return [
        card for card in heapq.nlargest(3, reversed(cards()), likeness) if likeness(card) >= 0.7
    ]


def _listed(some: list[Card]) -> str:
    return " or ".join(f"{card.label} ({card.capability})" for card in some)
