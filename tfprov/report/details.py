"""The lines that go under a task's name: its message, its diff, or why it failed."""

import difflib
import json
import shlex
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from tfprov.api.module import Diff, Result
from tfprov.executor.events import TaskResult
from tfprov.executor.redaction import HIDDEN, HIDDEN_NUMBER
from tfprov.report.terminal import Styled

Explain = Callable[[Result], list[dict[str, Any]]]
"""Names the known causes of a failed result, each with a `line`, `summary` and `fix`."""

LAST_LINES = 15
LONGEST_LINE = 1000
MOST_ITEMS = 20
BOOKKEEPING = frozenset(
    {"ansible_index_var", "ansible_loop", "ansible_loop_var", "attempts", "changed", "failed"}
    | {"changed_when_result", "failed_when_result", "quiet"}
)
CLUTTER = BOOKKEEPING | {"delta", "diff", "end", "start", "stderr_lines", "stdout_lines"}
"""A `diff` holds the whole file, of which the changed lines are shown anyway."""
DIFF_STYLES = {"+": "green", "-": "red", "@": "cyan"}


@dataclass(frozen=True)
class Details:
    explain: Explain
    verbose: bool = False
    shows_answers: bool = False
    """Whether results are what the user asked for, as with `tfprov run`."""

    def of(self, event: TaskResult) -> Iterator[Styled]:
        if event.status in ("failed", "ignored") and event.position.line:
            yield f"at {event.position}", "dim"
        if event.labels:
            yield from self._items(event)
        else:
            yield from _arguments(*event.arguments[:1])
            yield from self._one(event.result, event)
        for diff in event.diffs:
            yield from _diff(diff)

    def _items(self, event: TaskResult) -> Iterator[Styled]:
        quiet_changes = 0
        items = zip(event.labels, event.result["results"], strict=True)
        for index, (label, result) in enumerate(items):
            lines = [*_arguments(*event.arguments[index : index + 1]), *self._one(result, event)]
            if not (event.shows_message or self.verbose or result["failed"] or "waiting" in result):
                quiet_changes += result["changed"]
                if quiet_changes > MOST_ITEMS:
                    continue
            if lines or result["changed"]:
                yield f"- {' '.join(label[:LONGEST_LINE].split())}", ""
                yield from ((f"  {text}", style) for text, style in lines)
        if quiet_changes > MOST_ITEMS:
            yield f"and {quiet_changes - MOST_ITEMS} more", "dim"

    def _one(self, result: Result, event: TaskResult) -> Iterator[Styled]:
        if any(map(result.get, ("failed", "unreachable", "waiting"))):
            yield from self._failure(result)
        elif result.get("skipped"):
            yield from _lines(result.get("msg", ""), "dim")
        elif event.shows_message and not result.get("quiet"):
            yield from _spoken(result)
        elif self.shows_answers:
            yield from _answer(result)
        elif result.get("changed") and not self.verbose:
            yield from _lines(result.get("msg", ""), "dim")
        for warning in result.get("warnings") or ():
            yield from _lines(f"warning: {warning}", "magenta")
        if self.verbose and not event.shows_message and (said := _without_clutter(result)):
            yield from _lines(said, "dim")

    def _failure(self, result: Result) -> Iterator[Styled]:
        if command := result.get("cmd"):
            spelled = command if isinstance(command, str) else shlex.join(map(str, command))
            yield from _lines(f"$ {spelled}", "bold")
        reason = result.get("msg") or result.get("censored")
        if not reason and result.get("failed_when_result"):
            reason = "`failed_when` holds"
        code = f" (exit code {result['rc']})" if result.get("rc") else ""
        yield from _lines(f"{reason or 'failed'}{code}", "red")
        most = None if self.shows_answers else LAST_LINES
        output = [
            line for stream in ("stdout", "stderr") for line in _tail(result.get(stream), most)
        ]
        yield from output
        if not result.get("unreachable") and not result.get("waiting"):
            for cause in self.explain(result)[:1]:
                if not any(cause["line"] in text for text, _ in [(str(reason), ""), *output]):
                    yield from _tail(cause["line"], most)
                yield from _lines(f"cause: {cause['summary']}\nfix: {cause['fix']}", "cyan")


def _arguments(given: dict[str, Any] | None = None) -> Iterator[Styled]:
    if given:
        yield from _lines(f"arguments: {_text(given)}", "dim")


def _spoken(result: Result) -> Iterator[Styled]:
    if "msg" in result or "censored" in result:
        yield from _lines(result.get("msg", result.get("censored")))
        return
    loop_names = (result.get("ansible_loop_var"), result.get("ansible_index_var"))
    said = [name for name in result if name not in BOOKKEEPING]
    for name in [name for name in said if name not in loop_names] or said:
        yield from _lines(f"{name}: {_text(result[name])}")


def _answer(result: Result) -> Iterator[Styled]:
    if "stdout" in result:
        yield from _lines("\n".join(filter(None, [result["stdout"], result.get("stderr")])))
    elif said := _without_clutter(result):
        yield from _lines(said)


def _without_clutter(result: Result) -> Result:
    return {name: value for name, value in result.items() if name not in CLUTTER}


def _tail(output: Any, most: int | None) -> Iterator[Styled]:
    text = str(output or "").rstrip()
    lines = text.rsplit("\n", most or -1) if text else []
    if most and len(lines) > most:
        lines[0] = "..."
    return ((f"| {line[-LONGEST_LINE:]}", "") for line in lines)


def _diff(diff: Diff) -> Iterator[Styled]:
    before, after = diff.before.splitlines(keepends=True), diff.after.splitlines(keepends=True)
    for line in difflib.unified_diff(
        before, after, f"before: {diff.subject}", f"after: {diff.subject}"
    ):
        yield line.rstrip("\r\n"), DIFF_STYLES.get(line[0], "")
        if not line.endswith("\n"):
            yield "\\ no newline at the end", "dim"


def _lines(value: Any, style: str = "") -> Iterator[Styled]:
    return ((line, style) for line in _text(value).splitlines())


def _text(value: Any) -> str:
    if isinstance(value, str):
        return value
    text = json.dumps(value, indent=2, ensure_ascii=False, default=str, skipkeys=True)
    return text.replace(str(HIDDEN_NUMBER), HIDDEN)
