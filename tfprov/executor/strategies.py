"""Takes a batch through its play: all hosts in one walk, or each in a walk of its own."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, as_completed, wait

from tfprov.executor.batch import Batch
from tfprov.executor.play_run import PlayRun
from tfprov.executor.state import HostState
from tfprov.language.tasks import RoleRun


def run_batch(batch: Batch, lacking_facts: set[HostState], force_handlers: bool) -> None:
    play, together = batch.play, PlayRun(batch, batch.hosts)
    walks = [together] if batch.in_step else [PlayRun(batch, [host]) for host in batch.hosts]

    def opening(walk: PlayRun) -> None:
        walk.gather(lacking_facts)
        walk.section(play.pre_tasks, force_handlers)

    def rest(walk: PlayRun) -> None:
        walk.section([*play.roles, *play.tasks], force_handlers)
        walk.section(play.post_tasks, force_handlers)

    try:
        # Preflights compare the hosts before a role changes any, so all hosts meet for them.
        if checked := [step for step in play.roles if isinstance(step, RoleRun) and step.preflight]:
            _side_by_side(batch, walks, opening)
            together.preflight(checked, batch.hosts)
            _side_by_side(batch, walks, rest)
        else:
            _side_by_side(batch, walks, opening, rest)
    finally:
        for walk in walks:
            walk.stepper.note_handlers_not_run()


def _side_by_side(batch: Batch, walks: list[PlayRun], *parts: Callable[[PlayRun], None]) -> None:
    def go(walk: PlayRun) -> None:
        for part in parts:
            part(walk)

    if len(walks) == 1:
        return go(walks[0])
    is_pinned = batch.play.strategy == "host_pinned"
    threads = ThreadPoolExecutor((is_pinned and batch.run.options.forks) or len(walks))
    started: list[Future[None]] = []
    try:
        started += (threads.submit(go, walk) for walk in walks)
        for finished in as_completed(started):
            finished.result()
    except BaseException as error:
        batch.ended.update(batch.hosts)
        if not isinstance(error, KeyboardInterrupt):
            wait(started)  # A mistake that one host meets must not cut off another in mid-task.
        raise
    finally:
        threads.shutdown(wait=False)
