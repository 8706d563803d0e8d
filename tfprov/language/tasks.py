"""The tree that a playbook is read into. Inheritance is settled as it is built."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tfprov.errors import Position
from tfprov.language.combining import Combine, replacing
from tfprov.language.roles import Role, is_bundled, own_folder
from tfprov.language.source import is_template
from tfprov.values import as_bool

if TYPE_CHECKING:
    from tfprov.api.module import Module

Variables = Mapping[str, Any]


@dataclass(frozen=True)
class Inherited:
    """All that a task takes from the play, roles and blocks around it, and adds itself."""

    folders: tuple[Path, ...]
    """Those of the task files that led here, innermost first, ending with the playbook's."""
    roles: tuple[Role, ...] = ()
    """The task's role, then the roles that called it."""
    when: tuple[Any, ...] = ()
    tags: frozenset[str] = frozenset()
    environment: tuple[Any, ...] = ()
    collections: tuple[str, ...] = ()
    """Where a short name is looked for, by the `collections` keyword; the innermost first."""
    settings: Variables = field(default_factory=dict)
    """Keywords such as `become`, of which the innermost wins."""
    module_defaults: Variables = field(default_factory=dict)
    """Arguments by the name of a module or group, as written; the innermost last."""
    defaults: Variables = field(default_factory=dict)
    role_variables: Variables = field(default_factory=dict)
    variables: Variables = field(default_factory=dict)
    parameters: Variables = field(default_factory=dict)
    """Given to a role or an include; they outrank facts that were set."""
    item: Variables = field(default_factory=dict)
    """The loop variables of the includes that led here, already rendered."""
    is_preflight: bool = False
    has_rescue: bool = False
    is_on_demand: bool = False
    """Of a handler or a rescue, which nothing may call for."""
    combine: Combine = replacing

    @property
    def is_bundled(self) -> bool:
        """Whether the task is tfprov's own, whose names never mean a user's plugins."""
        return self.roles[0].is_bundled if self.roles else is_bundled(self.folders[0])

    @property
    def search_path(self) -> list[Path]:
        own = [Path.cwd()] if is_bundled(self.folders[-1]) else []
        return [*(role.path for role in self.roles), *self.folders, *own]


@dataclass(frozen=True)
class Loop:
    lookup: str | None
    """`items` for `with_items`; None for `loop`."""
    terms: Any
    control: Variables

    @property
    def may_be_empty(self) -> bool:
        if not isinstance(self.terms, list):
            return True
        if self.lookup == "items":  # It flattens what a template gives.
            return all(item == [] or is_template(item) for item in self.terms)
        return self.lookup not in (None, "list") or not self.terms


@dataclass(frozen=True, eq=False)
class Task:
    name: str
    action: str
    """The short name of its module, or of a step such as `meta`."""
    module: "type[Module] | None"
    """None for a step that shapes the run, and for a module that tfprov lacks."""
    arguments: Variables
    position: Position
    inherited: Inherited
    keywords: Variables = field(default_factory=dict)
    """Those that only a task can have, such as `register`."""
    loop: Loop | None = None
    more_arguments: tuple[Any, ...] = ()
    """Each gives a mapping of arguments once it is rendered, as in `args: "{{ options }}"`."""
    inherited_by_included: Inherited | None = None
    """Of a dynamic include: what the included tasks inherit."""
    with_module: "Callable[[str], Task] | None" = None
    """Where `action` is a template: gives the task for the name that it turns out to be."""

    @property
    def conditions(self) -> list[object]:
        return [condition for condition in self.inherited.when if condition is not True]

    @property
    def may_be_skipped(self) -> bool:
        may_be_empty = self.loop and self.loop.may_be_empty
        return bool(self.conditions or may_be_empty or self.inherited.is_on_demand)

    @property
    def expects_failure(self) -> bool:
        """Whether the playbook provides for its failing, so that a mistake need not stop a run."""
        is_judged = "failed_when" in self.keywords or self.inherited.has_rescue
        ignores = self.inherited.settings.get("ignore_errors", False)
        return is_judged or is_template(ignores) or as_bool(ignores)


@dataclass(frozen=True)
class Block:
    steps: list["Step"]
    rescue: list["Step"] = field(default_factory=list)
    always: list["Step"] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class RoleRun:
    """One use of a role. Its dependencies stand before it, as steps of their own."""

    role: Role
    identity: str
    """Equal for uses of which a host runs only the first, unless a later one `repeats`."""
    repeats: bool
    inherited: Inherited
    preflight: list["Step"]
    steps: list["Step"]


Step = Task | Block | RoleRun


@dataclass
class Exports:
    """What roles hand to the play that uses them."""

    handlers: list[Task] = field(default_factory=list)
    defaults: dict[str, Any] = field(default_factory=dict)
    variables: dict[str, Any] = field(default_factory=dict)
    role_names: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Prompt:
    """An entry of `vars_prompt`. All but its name may be templates."""

    name: str
    position: Position
    prompt: Any
    default: Any = None
    private: Any = True
    confirm: Any = False
    encrypt: Any = None
    salt: Any = None
    salt_size: Any = None
    unsafe: Any = False


@dataclass(frozen=True)
class Play:
    name: str
    hosts: Any
    position: Position
    inherited: Inherited
    keywords: Variables
    strategy: str
    """`linear`, `free` or `host_pinned`."""
    order: str
    vars_prompt: list[Prompt]
    variables: Variables
    variable_files: list[Any]
    early_variables: Variables
    """Its variables, with those of the files that can be read before any host is known."""
    gathering: list[Step]
    pre_tasks: list[Step]
    roles: list[Step]
    tasks: list[Step]
    post_tasks: list[Step]
    exports: Exports
    foreseen: Mapping[Task, list[Step]]
    """What the includes with plain names will bring in."""

    @property
    def folder(self) -> Path:
        return self.inherited.folders[-1]

    @property
    def own_folder(self) -> Path:
        """Where the user's `group_vars` are."""
        return own_folder(self.folder)

    @property
    def steps(self) -> list[Step]:
        return [*self.pre_tasks, *self.roles, *self.tasks, *self.post_tasks]

    def every_step(self) -> Iterator[Step]:
        """Yield the steps at any depth, with the handlers and what is known to be included."""
        waiting: list[Step] = [*self.steps, *self.exports.handlers]
        waiting += (step for steps in self.foreseen.values() for step in steps)
        for step in waiting:  # Grows.
            yield step
            if isinstance(step, Block):
                waiting += [*step.steps, *step.rescue, *step.always]
            elif isinstance(step, RoleRun):
                waiting += [*step.preflight, *step.steps]


def tasks_in(steps: Iterable[Step]) -> Iterator[Task]:
    for step in steps:
        if isinstance(step, Task):
            yield step
        elif isinstance(step, Block):
            yield from tasks_in([*step.steps, *step.rescue, *step.always])
        else:
            yield from tasks_in([*step.preflight, *step.steps])


def is_selected(tags: frozenset[str], only: frozenset[str], skip: frozenset[str]) -> bool:
    """Whether a task with these tags runs under --tags and --skip-tags."""
    usual = "never" not in tags
    labels = tags | ({"tagged"} if tags and usual else set()) | (set() if tags else {"untagged"})
    wanted = "always" in tags or bool(labels & only) or (usual and (not only or "all" in only))
    skips_all = "all" in skip and "always" not in tags
    return wanted and not skips_all and not labels & skip
