"""Keeps the notifications of a batch of hosts, and finds the handlers that they mean."""

from collections.abc import Callable

from tfprov.errors import NotFound, Position, did_you_mean
from tfprov.executor.state import HostState
from tfprov.language.source import listed
from tfprov.language.tasks import Task


class Notifications:
    def __init__(self, handlers: list[Task], name_of: Callable[[Task, HostState], str]) -> None:
        """`handlers` grows as roles are included."""
        self._handlers, self._name_of = handlers, name_of
        self._unread: list[tuple[str, HostState]] = []
        self._due: dict[Task, set[HostState]] = {}

    def add(self, notification: str, host: HostState, position: Position) -> None:
        if not self._meant_by(notification, host):
            hint = did_you_mean(notification, (str(handler.name) for handler in self._handlers))
            raise NotFound(f"there is no handler '{notification}'", position, hint)
        self._unread.append((notification, host))

    def due(self) -> dict[Task, set[HostState]]:
        """Notifications are read only now, as a later use of a role replaces its handlers."""
        unread, self._unread = self._unread, []
        for notification, host in dict.fromkeys(unread):
            for handler in self._meant_by(notification, host):
                self._due.setdefault(handler, set()).add(host)
        return self._due

    def served(self, handler: Task, host: HostState, for_all: bool) -> None:
        if due := self._due.get(handler):
            due -= set(due) if for_all else {host}

    def _meant_by(self, notification: str, host: HostState) -> list[Task]:
        """Return the handler of that name, and all that listen to that topic."""
        by_name: dict[object, Task] = {}
        for handler in self._handlers:
            name = self._name_of(handler, host)
            names = [name, *listed(handler.keywords.get("listen"))]
            for role in handler.inherited.roles[:1]:
                prefixes = {role.name, role.full_name}
                names += [f"{prefix} : {own}" for prefix in prefixes for own in names if own]
            if notification in names and not _yields_to(handler, by_name.get(name or handler)):
                by_name[name or handler] = handler
        return list(by_name.values())


def _yields_to(handler: Task, earlier: Task | None) -> bool:
    """Of handlers that share a name, the last file's counts, and in that file the first."""
    if not earlier or earlier.position.file != handler.position.file:
        return False
    return earlier.position.line < handler.position.line
