"""Cuts off what comes before a task, for `apply --start-at-task`."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from fnmatch import fnmatchcase

from tfprov.errors import NotFound, did_you_mean
from tfprov.executor.state import Options
from tfprov.language.tasks import Block, Play, RoleRun, Step, Task, is_selected, tasks_in

Test = Callable[[Task], bool]


def starting_at(pattern: str, plays: list[Play], options: Options) -> list[Play]:
    """Return the plays from the first task whose name is, or matches, the pattern."""

    def is_named(task: Task) -> bool:
        return any(name == pattern or fnmatchcase(name, pattern) for name in _names(task))

    def is_start(task: Task) -> bool:
        return is_named(task) and is_selected(task.inherited.tags, options.tags, options.skip_tags)

    for index, play in enumerate(plays):
        sections = play.pre_tasks, play.roles, play.tasks, play.post_tasks
        if cut := _cut_sections(sections, is_start):
            pre, roles, tasks, post = cut
            first = replace(play, pre_tasks=pre, roles=roles, tasks=tasks, post_tasks=post)
            return [first, *plays[index + 1 :]]
    known = [step for play in plays for step in play.every_step() if isinstance(step, Task)]
    if named := next(filter(is_named, known), None):
        hint = "It is left out by tags, or is in a handler, a rescue or an include. Name another."
        raise NotFound(f"a run cannot start at '{pattern}'", named.position, hint)
    hint = did_you_mean(pattern, (name for task in known for name in _names(task)))
    raise NotFound(
        f"--start-at-task '{pattern}' matches no task", None, hint or "--list-tasks names them."
    )


def _names(task: Task) -> list[str]:
    name = str(task.name or task.action)
    return [name, *(f"{role.name} : {name}" for role in task.inherited.roles[:1])]


def _cut_sections(sections: Iterable[list[Step]], is_start: Test) -> list[list[Step]]:
    """Return lists of steps that run one after another, cut; or nothing, if none has the task."""
    before, rest = list[list[Step]](), iter(sections)
    for steps in rest:
        for index, step in enumerate(steps):
            if start := _cut(step, is_start):
                first = _first_dependency(steps, index)
                kept = [*_preflights(steps[:first]), *steps[first:index], start]
                return [*before, [*kept, *steps[index + 1 :]], *rest]
        before.append(_preflights(steps))
    return []


def _cut(step: Step, is_start: Test) -> Step | None:
    if isinstance(step, Task):
        return step if is_start(step) else None
    if isinstance(step, Block):
        cut = _cut_sections((step.steps, step.always), is_start)
        return replace(step, steps=cut[0], always=cut[1]) if cut else None
    if step.role.is_bundled:  # Its later tasks need what its earlier ones find, so it runs whole.
        return step if any(map(is_start, tasks_in([step]))) else None
    if any(map(is_start, tasks_in(step.preflight))):
        return step
    cut = _cut_sections([step.steps], is_start)
    return replace(step, steps=cut[0]) if cut else None


def _first_dependency(steps: list[Step], index: int) -> int:
    """A bundled role also needs what its dependencies find, and they stand just before it."""
    use = steps[index]
    if isinstance(use, RoleRun) and use.role.is_bundled:
        for earlier in reversed(steps[:index]):
            if not (isinstance(earlier, RoleRun) and use.role in earlier.inherited.roles[1:]):
                break
            index -= 1
    return index


def _preflights(skipped: list[Step]) -> list[Step]:
    """A skipped role is still checked: that changes nothing, and later roles rely on it."""
    return [replace(step, steps=[]) for step in skipped if isinstance(step, RoleRun)]
