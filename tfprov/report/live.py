"""A terminal that shows, below the finished lines, what is going on now."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Self

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.spinner import Spinner
from rich.table import Table
from rich.text import Text

from tfprov.executor.events import Progress
from tfprov.report.folding import fold_names
from tfprov.report.terminal import Styled, printable

MOST_TASK_ROWS = MOST_PROGRESS_ROWS = 10
FRAME_SECONDS = 1 / 8


@dataclass
class _Task:
    title: str
    started: float = field(default_factory=time.monotonic)
    spinner: Spinner = field(default_factory=lambda: Spinner("dots"))
    hosts: int = 0
    busy: dict[str, Progress | None] = field(default_factory=dict)


class LiveScreen:
    def __init__(self) -> None:
        self._console = Console(highlight=False)
        self._by_title: dict[str, _Task] = {}
        self._by_host: dict[str, _Task] = {}
        self._drawing = threading.Lock()
        self._closed = threading.Event()

    def __enter__(self) -> Self:
        self._start()
        threading.Thread(target=self._animate, daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._closed.set()
        self._stop()

    def line(self, *pieces: Styled) -> None:
        text = Text.assemble(*((printable(text), style) for text, style in pieces))
        with self._drawing:
            self._console.print(text, soft_wrap=True)

    def working(self, task: str, hosts: list[str]) -> None:
        row = self._by_title.setdefault(task, _Task(task))
        row.hosts += len(hosts)
        row.busy |= dict.fromkeys(hosts)
        self._by_host |= dict.fromkeys(hosts, row)

    def progress(self, progress: Progress) -> None:
        if row := self._by_host.get(progress.host):
            row.busy[progress.host] = progress

    def finished(self, host: str) -> None:
        if row := self._by_host.pop(host, None):
            del row.busy[host]
            if not row.busy:
                del self._by_title[row.title]

    def overdue(self, task: str, hosts: list[str], seconds: int) -> None:
        """The display names them all along."""

    @contextmanager
    def paused(self) -> Iterator[None]:
        self._stop()
        try:
            yield
        finally:
            self._start()

    def _start(self) -> None:
        """A display that was started again would erase the lines above, taking them for its own."""
        with self._drawing:
            self._live = Live(
                console=self._console,
                get_renderable=self._now,
                transient=True,
                redirect_stdout=False,
                redirect_stderr=False,
                auto_refresh=False,
            )
            self._live.start()

    def _stop(self) -> None:
        with self._drawing:
            self._live.stop()

    def _animate(self) -> None:
        """rich's own thread may redraw in the middle of a print, and then erases too many rows."""
        while not self._closed.wait(FRAME_SECONDS):
            with self._drawing:
                if self._live.is_started:
                    self._live.refresh()

    def _now(self) -> RenderableType:
        if not (tasks := list(self._by_title.values())[:MOST_TASK_ROWS]):
            return Text()
        return Group(*(_drawn(task, MOST_PROGRESS_ROWS // len(tasks)) for task in tasks))


def _drawn(task: _Task, most_rows: int) -> RenderableType:
    busy = task.busy.copy()
    minutes, seconds = divmod(int(time.monotonic() - task.started), 60)
    state = f"  {minutes}:{seconds:02}, {task.hosts - len(busy)} of {task.hosts} done"
    waiting = f"  [{_one_line(fold_names(list(busy)))}]"
    title = Text.assemble(_one_line(task.title), (state + waiting, "dim"))
    title.no_wrap, title.overflow = True, "ellipsis"
    task.spinner.text = title
    rows = Table.grid(padding=(0, 2))
    for progress in list(filter(None, busy.values()))[:most_rows]:
        bar = ProgressBar(progress.total, progress.done, width=24) if progress.total else ""
        said = Text(_one_line(progress.text), no_wrap=True, overflow="ellipsis")
        rows.add_row(Text(f"  {_one_line(progress.host)}"), bar, said)
    return Group(task.spinner, rows)


def _one_line(text: str) -> str:
    return " ".join(printable(text).split())
