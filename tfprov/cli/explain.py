"""`tfprov explain`: the cause in a failed log."""

import codecs
import io
import json
from collections.abc import Iterator
from dataclasses import asdict
from functools import partial

import click

from tfprov.gpu.explain.causes import read

LONGEST_LINE = 1_000_000


@click.command("explain")
@click.argument("log", type=click.File("rb"))
@click.option(
    "--json", "as_json", is_flag=True, help="Print the causes and harmless warnings as JSON."
)
def command(log: io.BufferedReader, as_json: bool) -> None:
    """Name the cause in a failed log, and its fix. LOG is a file, or - for standard input."""
    reading = read(_lines(log))
    if as_json:
        click.echo(json.dumps(asdict(reading), indent=2))
        return
    paragraphs = [
        f"{click.style(finding.id, bold=True)}: {finding.summary}\n"
        f"  line {finding.line_number}: {finding.line}\n"
        f"  fix: {finding.fix}"
        for finding in reading.causes
    ]
    click.echo("\n\n".join(paragraphs) or "no known cause")
    for warning in reading.harmless:
        click.echo(f"\nharmless: {warning.summary}\n  line {warning.line_number}: {warning.line}")


def _lines(log: io.BufferedReader) -> Iterator[str]:
    """Read a log as it was saved: PowerShell writes UTF-16, and a progress bar one endless line."""
    wide = log.peek(2).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = io.TextIOWrapper(log, "utf-16" if wide else "utf-8-sig", errors="replace")
    return iter(partial(text.readline, LONGEST_LINE), "")
