"""Ansible's action plugins that only choose a module, which can therefore be run without them."""

from collections.abc import Callable
from typing import Any

from tfprov.names import BUILTIN
from tfprov.values import as_bool

Arguments = dict[str, Any]
Choice = tuple[str, Arguments] | None
"""The module and its arguments, or None if the plugin has work of its own in this call."""
Facts = Callable[[str], Any]


def _dnf(arguments: Arguments, fact: Facts) -> Choice:
    rest = dict(arguments)
    backend = rest.pop("use", rest.pop("use_backend", "auto"))
    is_new = (fact("pkg_mgr") if backend in ("auto", "yum") else backend) == "dnf5"
    return "dnf5" if is_new else "dnf", rest


def _package(arguments: Arguments, fact: Facts) -> Choice:
    rest = dict(arguments)
    manager = fact("pkg_mgr") if (use := rest.pop("use", "auto")) == "auto" else use
    return (manager, rest) if manager else None


def _service(arguments: Arguments, fact: Facts) -> Choice:
    rest = dict(arguments)
    manager = fact("service_mgr") if (use := rest.pop("use", "auto")) == "auto" else use
    if manager != "systemd":
        return "sysvinit" if manager == "sysvinit" else "service", rest
    unused = ("pattern", "runlevel", "sleep", "arguments", "args")
    return manager, {name: value for name, value in rest.items() if name not in unused}


def _unless_it_uploads(module: str, *sources: str) -> Callable[[Arguments, Facts], Choice]:
    def choose(arguments: Arguments, fact: Facts) -> Choice:
        uploads = arguments.keys() & sources and not as_bool(arguments.get("remote_src") or False)
        return None if uploads else (module, arguments)

    return choose


_BY_SHORT_NAME: dict[str, Callable[[Arguments, Facts], Choice]] = {
    "command": lambda arguments, fact: ("command", arguments),
    "copy": _unless_it_uploads("copy", "src", "content"),
    "dnf": _dnf,
    "package": _package,
    "service": _service,
    "shell": lambda arguments, fact: ("command", {**arguments, "_uses_shell": True}),
    "uri": _unless_it_uploads("uri", "src"),
    "yum": _dnf,
}
CHOOSERS = {f"{BUILTIN}.{name}": choose for name, choose in _BY_SHORT_NAME.items()}
