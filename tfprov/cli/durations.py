"""Spans of time, as flags give them."""

import re

import click

SECONDS_IN = {"s": 1, "m": 60, "h": 3600, "d": 86400}
SPAN = r"([0-9]{1,9}(?:\.[0-9]+)?) ?([smhd])"


def seconds(ctx: click.Context, parameter: click.Parameter, text: str | None) -> float:
    """A bare number is refused: some would mean seconds by it, and some hours."""
    if text is None:
        return 0
    if not re.fullmatch(f"(?: *{SPAN})+", text := text.strip().lower()):
        raise click.BadParameter("give a number and its unit, such as 12h, 1h30m, 90s or 2d")
    return sum(float(number) * SECONDS_IN[unit] for number, unit in re.findall(SPAN, text))
