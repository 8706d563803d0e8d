"""Notices when a task waits long for some of its hosts, which no event would tell."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from tfprov.executor import events

FIRST_SECONDS = 20
LONGEST_GAP_SECONDS = 600


@dataclass
class Running:
    task: events.TaskStarted
    hosts: dict[str, None]
    """Those that have no result yet."""
    started: float
    due_after: int


class Overdue:
    def __init__(self, tell: Callable[[list[Running]], None]) -> None:
        """`tell` is called every second, with the tasks that have just become overdue, if any."""
        self._tell = tell
        self._running: dict[int, Running] = {}
        self._speaking, self._over = threading.Lock(), threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()

    @contextmanager
    def hearing(self, event: events.Event) -> Iterator[None]:
        """Note an event, and keep quiet while the block shows it."""
        with self._speaking:
            match event:
                case events.TaskStarted():
                    hosts, now = dict.fromkeys(event.hosts), time.monotonic()
                    self._running[event.task_id] = Running(event, hosts, now, FIRST_SECONDS)
                case events.TaskResult():
                    self._running[event.task_id].hosts.pop(event.host, None)
                case events.TaskEnded():
                    del self._running[event.task_id]
                case events.Recap():
                    self._running = {}
                    self._over.set()
            yield

    def _watch(self) -> None:
        while not self._over.wait(FIRST_SECONDS / 20):
            with self._speaking:
                now, running = time.monotonic(), self._running.values()
                late = [it for it in running if it.hosts and now - it.started >= it.due_after]
                self._tell(late)
                for each in late:
                    each.due_after += min(each.due_after, LONGEST_GAP_SECONDS)
