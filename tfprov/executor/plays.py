"""Runs plays one after another, each in batches of hosts."""

import itertools
import random
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from tfprov.errors import InputError, NotFound, Position, TaskFailed, did_you_mean
from tfprov.executor.batch import Batch
from tfprov.executor.checker import PlaybookChecker, render_without_host
from tfprov.executor.events import Counts, PlayStarted, Recap
from tfprov.executor.keywords import Keywords
from tfprov.executor.questions import refuse_unanswerable, with_answers
from tfprov.executor.retrying import tries
from tfprov.executor.state import GATHERED, HostState, Options, Run
from tfprov.executor.strategies import run_batch
from tfprov.executor.variables import PlayVariables
from tfprov.language.inventory import Inventory
from tfprov.language.patterns import match, select_hosts, split_pattern
from tfprov.language.source import listed, position_of, templates_in
from tfprov.language.task_reader import TaskReader
from tfprov.language.tasks import Play, RoleRun, Task


def run_plays(run: Run, plays: list[Play]) -> Recap:
    run.pass_on_warnings()
    refuse_unanswerable(run, plays)
    try:
        for chosen in tries(run):
            if not all(_run_play(run, with_answers(run, play), chosen) for play in plays):
                break
    except KeyboardInterrupt:
        run.stopping.set()
        _recap(run)
        raise
    finally:
        run.stopping.set()
        run.pool.shutdown(wait=False, cancel_futures=True)
    return _recap(run)


def check_hosts(plays: list[Play], inventory: Inventory, options: Options) -> None:
    """Refuse a run that would reach no host, or that has a broken file of host variables."""
    matched = False
    for play in plays:
        # A pattern that is a template may name hosts which an earlier play adds.
        hosts = [] if templates_in(play.hosts) else hosts_of(play, play.hosts, inventory, options)
        matched |= bool(hosts or templates_in(play.hosts))
        if options.needs_patterns and _may_change_inventory(play):
            # A later pattern is judged when its play is reached.
            options = replace(options, needs_patterns=False)
        for host in hosts:
            with inventory.loader.carrying_on():
                inventory.variables(host, play.own_folder)
    inventory.loader.raise_mistakes()
    if not matched:
        raise _no_hosts(plays[0], inventory, options)


def _may_change_inventory(play: Play) -> bool:
    return any(
        task.action in ("add_host", "group_by")
        or (task.action == "meta" and task.arguments["step"] == "refresh_inventory")
        or (task.inherited_by_included and task not in play.foreseen)
        for task in play.every_step()
        if isinstance(task, Task)
    )


def pattern_of(play: Play, inventory: Inventory, options: Options, **more: Any) -> Any:
    """Render a play's `hosts`, with the variables that need no host."""
    known = {**play.early_variables, "groups": inventory.members(), **more}
    return render_without_host(play.hosts, play.inherited, known, inventory.loader, options)


def hosts_of(play: Play, pattern: Any, inventory: Inventory, options: Options) -> list[str]:
    text = ",".join(map(str, listed(pattern)))
    hosts = _select(inventory, text, position_of(play.hosts, play.position), options)
    if options.limit is not None:
        allowed = set(_select(inventory, options.limit, Position("--limit"), options))
        hosts = [host for host in hosts if host in allowed]
    if play.order == "shuffle":
        return random.sample(hosts, len(hosts))
    hosts = sorted(hosts) if play.order.endswith("sorted") else hosts
    return hosts[::-1] if play.order.startswith("reverse") else hosts


def _select(inventory: Inventory, pattern: str, position: Position, options: Options) -> list[str]:
    for term in split_pattern(inventory, pattern) if options.needs_patterns else ():
        name = term.lstrip("&!")
        if name not in inventory.groups and not match(inventory, name, position):
            hint = did_you_mean(name, [*inventory.hosts, *inventory.groups])
            raise NotFound(f"no host matches '{name}'", position, hint)
    return select_hosts(inventory, pattern, position)


def _no_hosts(play: Play, inventory: Inventory, options: Options) -> NotFound:
    names = [*inventory.hosts, *inventory.groups]
    if options.limit is not None and not select_hosts(
        inventory, options.limit, Position("--limit")
    ):
        return NotFound(
            f"--limit '{options.limit}' matches no host", None, did_you_mean(options.limit, names)
        )
    hint = did_you_mean(play.hosts, names) if inventory.hosts else "Name an inventory with -i."
    within = f" within --limit '{options.limit}'" if options.limit else ""
    return NotFound(
        f"no host matches '{play.hosts}'{within}", position_of(play.hosts, play.position), hint
    )


def _run_play(run: Run, play: Play, chosen: set[HostState] | None) -> bool:
    """Return whether the run goes on. Hosts that are not `chosen` still count as the play's."""
    variables = PlayVariables(run, play)
    pattern = pattern_of(play, run.inventory, run.options, hostvars=variables)
    everyone = [run.host(name) for name in hosts_of(play, pattern, run.inventory, run.options)]
    for host in everyone:
        host.waiting = False
    if not (left := _left(everyone)):
        run.notice(f"{play.position}: no host is left to match '{pattern}'; the play is skipped")
        return True
    uses = (step.inherited.roles for step in play.roles if isinstance(step, RoleRun))
    own_roles = [role.full_name for role, *dependents in uses if not dependents]
    variables.progress |= {
        "ansible_play_hosts_all": [host.name for host in everyone],
        "tfprov_play_id": next(run.play_ids),  # Plays may have one name.
        "ansible_forks": run.options.forks or len(everyone),
        "ansible_role_names": play.exports.role_names,
        "ansible_play_role_names": own_roles,
        "role_names": own_roles,
    }
    reader = TaskReader(
        run.catalog.role_finder, PlaybookChecker(run.catalog, run.options), play.early_variables
    )
    reader.exports = play.exports
    try:
        settings = Keywords(variables.for_task(play.inherited, left[0]), play.keywords)
        name = variables.progress["ansible_play_name"] = _name(settings, play, pattern)
        batches = list(_batches(everyone, listed(settings.value("serial"))))
        gather_facts = settings.flag("gather_facts", default=run.options.gathering != "explicit")
        force_handlers = settings.flag("force_handlers", default=run.options.force_handlers)
        tolerated = settings.number("max_fail_percentage", default=100) / 100
    except TaskFailed as error:
        raise InputError(str(error), play.position) from None
    cleared: set[HostState] = set()
    for members in batches:
        if not (hosts := [host for host in _left(members) if chosen is None or host in chosen]):
            continue
        run.emit(PlayStarted(name, [host.name for host in hosts]))
        batch = Batch(run, play, variables, reader, hosts, everyone, tolerated, cleared=cleared)
        run_batch(
            batch, _lacking_facts(hosts, run.options) if gather_facts else set(), force_handlers
        )
        # As in Ansible, losing a whole batch at once ends the run.
        if batch.ends_run or (hosts == members and not _left(members)):
            return False
        if batch.ends_play:
            break
    for host in (host for host in everyone if host in cleared):
        host.clear_errors()
        run.notice(f"{play.position}: {host.name} did not finish this play; its errors are cleared")
    return True


def _lacking_facts(hosts: list[HostState], options: Options) -> set[HostState]:
    is_smart = options.gathering == "smart"
    return {host for host in hosts if not (is_smart and host.gathered.get(GATHERED))}


def _left(hosts: list[HostState]) -> list[HostState]:
    return [host for host in hosts if not (host.failing or host.unreachable)]


def _name(settings: Keywords, play: Play, pattern: Any) -> str:
    try:
        return settings.text("name") or ",".join(map(str, listed(pattern)))
    except TaskFailed:
        return str(play.name)


def _batches(hosts: list[HostState], serial: list[Any]) -> Iterator[list[HostState]]:
    """Cut the hosts by `serial`: numbers or percentages, of which the last repeats."""
    sizes = []
    for size in map(str, serial or [0]):
        if not size.removesuffix("%").lstrip("-").isdigit():
            raise TaskFailed(f"`serial` takes numbers and percentages, not '{size}'")
        sizes.append(max(1, len(hosts) * int(size[:-1]) // 100) if "%" in size else int(size))
    rest = iter(hosts)
    for count in itertools.chain(sizes, itertools.repeat(sizes[-1])):
        if not (batch := list(itertools.islice(rest, count if count > 0 else None))):
            return
        yield batch


def _recap(run: Run) -> Recap:
    hosts = [host for _, host in sorted(run.hosts.copy().items())]
    owed = {host.name: host.handlers_not_run + host.may_notify for host in hosts}
    recap = Recap(
        hosts={
            host.name: host.counts for host in hosts if host.counts != Counts() or host.waits_for
        },
        waiting={
            host.name: "\n".join(dict.fromkeys(host.waits_for)) for host in hosts if host.waits_for
        },
        handlers_not_run={name: list(dict.fromkeys(due)) for name, due in owed.items() if due},
        check=run.options.check,
        changed_in_check=[host.name for host in hosts if host.was_changed and run.options.check],
        cleared=[host.name for host in _left(hosts) if host.was_cleared],
    )
    run.emit(recap)
    return recap
