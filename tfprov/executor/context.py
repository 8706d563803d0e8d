"""The executor's side of a module's Context."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

from tfprov.errors import Position, Unreachable
from tfprov.executor.events import Progress
from tfprov.executor.state import Run
from tfprov.executor.variables import PlayVariables
from tfprov.hosts import deadline
from tfprov.hosts.host import Host, HostView
from tfprov.language.inventory import Inventory
from tfprov.templating.jinja import text_of
from tfprov.templating.scope import Scope

T = TypeVar("T")


@dataclass(frozen=True)
class TaskContext:
    run: Run
    variables: PlayVariables
    scope: Scope
    host: str
    no_log: bool
    reach: Callable[[str], Host]
    scope_of: Callable[[str], Scope]

    @property
    def verbosity(self) -> int:
        return self.run.options.verbosity

    def find_file(self, name: str, folder: str = "files") -> Path:
        key = (name, folder, *self.scope.search_path)
        return self.run.loader.once_a_task(key, lambda: self.scope.find_file(name, folder))

    def decrypt(self, path: Path) -> bytes | None:
        return self.run.loader.decrypt(path)

    def render_file(self, path: Path, variables: Mapping[str, Any], **options: Any) -> str:
        return text_of(self.scope.render_file(path, variables, **options))

    def read_variables(self, path: Path) -> dict[str, Any]:
        return self.run.loader.variables(path)

    def variable(self, name: str, default: Any = None) -> Any:
        return self.scope.value(name, default)

    def render(self, value: Any) -> Any:
        return self.scope.render(value)

    def evaluate(self, expression: str) -> Any:
        return self.scope.evaluate(expression)

    def holds(self, condition: str | bool) -> bool:
        return self.scope.holds(condition)

    def hide(self, secrets: Iterable[str]) -> None:
        self.run.loader.secrets.update(list(secrets))

    def progress(self, text: str, done: float = 0, total: float = 0) -> None:
        self.run.emit(Progress(self.host, "working" if self.no_log else text, done, total))

    def pause(self, seconds: float) -> None:
        if self.run.stopping.wait(deadline.cut(seconds)):
            raise Unreachable("the run was stopped")
        deadline.check()

    def ask(self, question: str, echo: bool) -> str | None:
        return self.run.ask(question, echo) if self.run.ask else None

    def add_host(self, host: str, groups: Iterable[str], variables: Mapping[str, Any]) -> bool:
        is_new, groups = host not in self.run.inventory.hosts, list(groups)

        def add(inventory: Inventory) -> bool:
            if not (is_new or host in inventory.hosts):
                return False  # A refreshed inventory no longer has it.
            member = inventory.add_host(host)
            before = dict(member.parents), dict(member.variables)
            for group in groups:
                inventory.add_host(host, group)
            member.variables |= variables
            return is_new or before != (member.parents, member.variables)

        return self.variables.edit_inventory(add)

    def add_child_group(self, group: str, parent: str) -> bool:
        is_new = parent not in self.run.inventory.groups[group].parents
        self.variables.edit_inventory(lambda it: it.add_child(parent, group, Position("group_by")))
        return is_new

    def other_host(self, name: str) -> HostView:
        return self.reach(name).view()

    def is_waiting(self, name: str) -> bool:
        return self.run.host(name).waiting

    def for_host(self, name: str) -> "TaskContext":
        return replace(self, scope=self.scope_of(name), host=name)

    def shared(self, key: Hashable, create: Callable[[], T]) -> T:
        shared: T = self.run.shared(key, create)
        return shared
