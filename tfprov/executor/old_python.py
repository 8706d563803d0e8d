"""Stops a host before its first change, if its Python is too old for the play's later tasks."""

from collections.abc import Iterator
from contextlib import suppress

from tfprov.bridge.finding import Unavailable
from tfprov.errors import InputError, TaskFailed
from tfprov.executor.bridging import source_of
from tfprov.executor.context import TaskContext
from tfprov.hosts.host import HostView
from tfprov.language.tasks import Play, Step, Task, is_selected, tasks_in

INTERPRETER = "ansible_python_interpreter"


def refuse_old_python(host: HostView, context: TaskContext) -> None:
    def refusal() -> str | None:
        from tfprov.bridge.calling import python_for  # Most runs never come here.

        for task in _expected(play, [*play.steps, *play.exports.handlers], context, set()):
            if not (source := source_of(task)) or "delegate_to" in task.inherited.settings:
                continue
            try:
                with suppress(Unavailable):  # The task itself will tell.
                    python_for(source.payload(), host, context)
            except TaskFailed as error:
                return f"{task.position}: {task.action} could not run here. {error}"
        return None

    play = context.variables.play
    if host.name == context.host and context.shared(("bridges", id(play)), lambda: _bridges(play)):
        host.user  # noqa: B018  A failure to act as this user is the task's own.
        if message := context.shared(("old Python", id(play), host.name), refusal):
            raise Unavailable(message)


def _bridges(play: Play) -> bool:
    """A play that chooses a Python may be about to install it."""
    tasks = [step for step in play.every_step() if isinstance(step, Task)]
    chooses = (INTERPRETER in {*task.arguments, *task.inherited.variables} for task in tasks)
    return any(map(source_of, tasks)) and not any(chooses)


def _expected(
    play: Play, steps: list[Step], context: TaskContext, seen: set[Task]
) -> Iterator[Task]:
    """Yield the bridged tasks whose conditions hold for the host now."""
    options = context.run.options
    for task in tasks_in(steps):
        is_wanted = is_selected(task.inherited.tags, options.tags, options.skip_tags)
        matters = source_of(task) or task in play.foreseen
        if matters and is_wanted and task not in seen and _holds(task, context):
            seen.add(task)
            yield task
            yield from _expected(play, play.foreseen.get(task, []), context, seen)


def _holds(task: Task, context: TaskContext) -> bool:
    try:
        scope = context.variables.for_task(task.inherited, context.run.host(context.host))
        return all(map(scope.holds, task.inherited.when))
    except (TaskFailed, InputError):  # It depends on what is yet to happen.
        return False
