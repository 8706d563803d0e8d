"""Asks a play's `vars_prompt`."""

from dataclasses import replace
from functools import partial
from typing import Any

from tfprov.errors import InputError, TaskFailed
from tfprov.executor.events import Notice
from tfprov.executor.keywords import Keywords
from tfprov.executor.redaction import Redactor
from tfprov.executor.state import Run
from tfprov.executor.variables import run_variables
from tfprov.language.source import SourceText
from tfprov.language.tasks import Play, Prompt
from tfprov.templating.passwords import password_hash
from tfprov.templating.scope import Scope


def refuse_unanswerable(run: Run, plays: list[Play]) -> None:
    """Better now than when the earlier plays have changed the hosts."""
    for prompt in (prompt for play in plays for prompt in _open_prompts(run, play)):
        if not run.ask and prompt.default is None:
            message = f"there is no terminal to ask for '{prompt.name}', and it has no default"
            raise InputError(message, prompt.position, f"Give it with -e {prompt.name}=VALUE.")


def with_answers(run: Run, play: Play) -> Play:
    """Return the play with the answers among its variables. `--wait` does not ask again."""
    answers = {}
    for prompt in _open_prompts(run, play):
        key = Prompt, id(prompt)
        answers[prompt.name] = run.shared(key, partial(_answer, run, play, prompt))
    return with_variables(play, answers)


def with_variables(play: Play, more: dict[str, Any]) -> Play:
    variables, early = {**play.variables, **more}, {**play.early_variables, **more}
    return replace(play, variables=variables, early_variables=early)


def _open_prompts(run: Run, play: Play) -> list[Prompt]:
    return [each for each in play.vars_prompt if each.name not in run.options.extra_variables]


def _answer(run: Run, play: Play, prompt: Prompt) -> str:
    layers = run_variables(run.options, play.folder), run.options.extra_variables
    groups = {"groups": run.inventory.members()}
    scope = Scope((*layers, groups, play.early_variables), run.loader, play.inherited.search_path)
    settings = Keywords(scope, vars(prompt))
    try:
        answer = _typed(run, prompt, settings) or settings.text("default") or ""
        if scheme := settings.text("encrypt"):
            size = int(settings.number("salt_size")) or None
            answer = password_hash(answer, scheme, settings.text("salt"), size)
            run.loader.secrets.add(answer)
        return answer if settings.flag("unsafe") else SourceText.at(prompt.position, answer)
    except (TaskFailed, ValueError) as error:
        raise InputError(f"vars_prompt '{prompt.name}': {error}", prompt.position) from None


def _typed(run: Run, prompt: Prompt, settings: Keywords) -> str:
    if not run.ask:
        run.notice(f"{prompt.position}: there is no terminal, so '{prompt.name}' has its default")
        return ""
    question, is_private = settings.text("prompt") or prompt.name, settings.flag("private")
    if default := settings.text("default"):
        question += f" [{Redactor(run.loader.secrets).text(default)}]"
    while True:
        answer = run.ask(question, not is_private)
        if is_private:
            run.loader.secrets.add(answer)
        if not settings.flag("confirm") or answer == run.ask(f"Again: {question}", not is_private):
            return answer
        run.emit(Notice("the two answers differ"))
