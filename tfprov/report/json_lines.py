"""Events for a program: one JSON object to a line."""

import json
import sys
from typing import Any

from tfprov.api.module import Diff
from tfprov.executor import events
from tfprov.report.details import Explain
from tfprov.report.overdue import Overdue, Running

NAMES = {
    events.PlayStarted: "play",
    events.TaskStarted: "task",
    events.Progress: "progress",
    events.TaskResult: "result",
    events.Notice: "warning",
    events.Retrying: "retry",
    events.Recap: "recap",
}


class JsonReport:
    def __init__(self, explain: Explain) -> None:
        self._explain = explain
        self._overdue = Overdue(self._print_overdue)

    def __call__(self, event: events.Event) -> None:
        with self._overdue.hearing(event):
            if name := NAMES.get(type(event)):
                _print(self._fields(name, event))

    def _fields(self, name: str, event: events.Event) -> dict[str, Any]:
        fields = {"event": name, **vars(event)}
        if isinstance(event, events.TaskStarted | events.TaskResult):
            fields["position"] = event.position._asdict()
        if isinstance(event, events.TaskResult) and event.status == "failed":
            fields["causes"] = self._explain(event.result)
        return fields

    def _print_overdue(self, late: list[Running]) -> None:
        for each in late:
            stamp = {"time": events.now(), "run": each.task.run, "task_id": each.task.task_id}
            about = {"task": each.task.name, "hosts": list(each.hosts), "seconds": each.due_after}
            _print({"event": "overdue", **stamp, **about})


def _print(fields: dict[str, Any]) -> None:
    sys.stdout.write(json.dumps(fields, default=_as_json, skipkeys=True) + "\n")
    sys.stdout.flush()


def _as_json(value: object) -> Any:
    return vars(value) if isinstance(value, events.Counts | Diff) else str(value)
