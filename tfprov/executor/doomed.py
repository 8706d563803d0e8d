"""Finds the broken templates and missing modules that a run is bound to reach, before it starts."""

from collections.abc import Iterator

from tfprov.errors import InputError
from tfprov.executor.bridging import mistakes_of
from tfprov.executor.state import Options
from tfprov.language.loader import Loader
from tfprov.language.roles import Role
from tfprov.language.source import SourceText, is_template, listed, templates_in
from tfprov.language.tasks import Block, Play, RoleRun, Step, Task, is_selected
from tfprov.language.templates import file_of
from tfprov.templating.compiling import Certainty, template_mistakes
from tfprov.values import as_bool


def doomed_templates(play: Play, options: Options, loader: Loader) -> Iterator[InputError]:
    """Handlers are left out, since nothing may notify them."""
    ended_roles: set[Role] = set()
    for task, is_exposed in _in_order(play.steps, play, options, True, set()):
        step = task.arguments["step"] if task.action == "meta" else ""
        if step == "end_role":
            ended_roles.update(task.inherited.roles[:1])
        elif step.startswith("end_"):
            return
        elif is_exposed and ended_roles.isdisjoint(task.inherited.roles):
            if not task.may_be_skipped:
                yield from mistakes_of(task)
            if not _forgives(task):
                yield from _mistakes(task, loader)


def _in_order(
    steps: list[Step], play: Play, options: Options, is_exposed: bool, seen: set[Task]
) -> Iterator[tuple[Task, bool]]:
    """Yield each task that the tags select, and whether every host reaches it with no rescue."""

    def inner(steps: list[Step], only_if: bool = True) -> Iterator[tuple[Task, bool]]:
        return _in_order(steps, play, options, is_exposed and only_if, seen)

    for step in steps:
        if isinstance(step, Block):
            yield from inner(step.steps, not step.rescue)
            yield from inner(step.rescue, False)
            yield from inner(step.always)
        elif isinstance(step, RoleRun):
            yield from inner([*step.preflight, *step.steps])
        elif is_selected(step.inherited.tags, options.tags, options.skip_tags):
            yield step, is_exposed
            is_followed = is_exposed and not step.may_be_skipped
            if step in play.foreseen and step not in seen:  # A file may include itself.
                seen.add(step)
                yield from inner(play.foreseen[step], is_followed)


def _mistakes(task: Task, loader: Loader) -> Iterator[InputError]:
    if conditions := task.conditions:
        expressions, values = conditions[:1], []
    else:
        names = ("changed_when", "failed_when", "until")
        expressions = [each for name in names for each in listed(task.keywords.get(name))[:1]]
        arguments = {} if task.module and task.module.takes_prose else task.arguments
        values = [arguments, task.more_arguments, file_of(task, loader)]
        values += (
            []
            if task.inherited_by_included or task.action == "meta"
            else [task.inherited.environment]
        )
        for text in templates_in(task.loop and task.loop.terms):
            yield from template_mistakes(text, False, Certainty.ALWAYS_FAILS)
    # Roles often use a filter that tfprov lacks in a loop over a list that is empty by default.
    may_be_empty = task.loop and task.loop.may_be_empty
    certainty = Certainty.BAD_SYNTAX if may_be_empty else Certainty.ALWAYS_FAILS
    for text in templates_in(values):
        yield from template_mistakes(text, False, certainty)
    for text in (each for each in expressions if isinstance(each, SourceText)):
        yield from template_mistakes(text, not text.startswith("{{"), certainty)


def _forgives(task: Task) -> bool:
    setting = task.inherited.settings.get("ignore_errors", False)
    return is_template(setting) or as_bool(setting)
