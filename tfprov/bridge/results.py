"""Reads what one of Ansible's modules has printed. All of it stays plain data."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from tfprov.api.module import Diff, Result

JOB_PREFIX = "module-"
"""Starts the id of a job whose output is a module's result."""
MASKED = re.compile(r"(?<!\*)\*{8}(?!\*)|VALUE_SPECIFIED_IN_NO_LOG_PARAMETER")
"""What a module puts in place of a secret argument."""
NOTES = ("warnings", "deprecations")


def result_of(rc: int, stdout: str, stderr: str) -> Result:
    if (printed := _first_object(stdout)) is None:
        reason = stderr.strip().rpartition("\n")[2] or f"it exited with status {rc}"
        streams = {"module_stdout": stdout, "module_stderr": stderr}
        return {"failed": True, "msg": f"the module gave no result: {reason}", "rc": rc, **streams}
    result = {name: value for name, value in printed.items() if not name.startswith("_ansible_")}
    result.pop("invocation", None)  # It repeats the arguments, secret or not.
    for name in result.keys() & NOTES:
        result[name] = list(map(_in_words, _listed(result[name])))
    if isinstance(result.get("exception"), dict):
        result.setdefault("msg", _in_words(result.pop("exception")))
    for diff in _listed(result.get("diff")):
        if isinstance(diff, dict) and "before" in diff:
            diff.setdefault("before_header", "")  # By this the redactor knows a diff.
            if MASKED.search(str(diff.get("after"))):  # `before` has the secret that it replaces.
                diff |= {"before": "", "after": "(hidden, because it holds a secret)\n"}
    result["changed"] = bool(result.get("changed"))
    result["failed"] = bool(result.get("failed", result.get("rc") not in (0, "0", None)))
    return result


def diffs_in(result: Result) -> Iterator[Diff]:
    for diff in (each for each in _listed(result.get("diff")) if isinstance(each, dict)):
        subject = str(diff.get("after_header") or diff.get("before_header") or "")
        if "before" in diff or "after" in diff:
            yield Diff(subject, _as_text(diff.get("before")), _as_text(diff.get("after")))
        if diff.get("prepared"):
            yield Diff(subject, "", _as_text(diff["prepared"]))


def _first_object(output: str) -> Result | None:
    """A module, or a library that it imports, may print other lines around its result."""
    for start in re.finditer(r"^\s*(?=\{)", output, re.MULTILINE):
        with suppress(ValueError, RecursionError):
            found: Result = json.JSONDecoder().raw_decode(output, start.end())[0]
            return found
    return None


def _in_words(note: Any) -> str:
    """Since ansible-core 2.19, the words lie in an event within a summary."""
    while isinstance(note, dict):
        note = note.get("event") or note.get("msg") or ""
    return str(note)


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def _as_text(value: Any) -> str:
    if isinstance(value, str | None):
        return value or ""
    return json.dumps(value, indent=4, sort_keys=True) + "\n"
