"""Ansible's action plugins that only choose a module, which can therefore be run without them."""

from collections.abc import Callable, Mapping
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
    return fact("pkg_mgr") if (use := rest.pop("use", "auto")) == "auto" else use, rest


def _service(arguments: Arguments, fact: Facts) -> Choice:
    rest = dict(arguments)
    if (manager := rest.pop("use", "auto")) == "auto":
        manager = found if (found := fact("service_mgr")) in ("systemd", "sysvinit") else "service"
    if manager != "systemd":
        return manager, rest
    unused = ("pattern", "runlevel", "sleep", "arguments", "args")
    return manager, {name: value for name, value in rest.items() if name not in unused}


def _copy(arguments: Arguments, fact: Facts) -> Choice:
    return ("copy", arguments) if _is_all_remote(arguments) and "content" not in arguments else None


def _uri(arguments: Arguments, fact: Facts) -> Choice:
    is_form = arguments.get("body_format") == "form-multipart"
    body = arguments.get("body")
    parts = body.values() if is_form and isinstance(body, Mapping) else ()
    uploads = arguments.get("src") or any(
        isinstance(part, Mapping) and part.get("filename") and not part.get("content")
        for part in parts
    )
    return None if uploads and not _is_all_remote(arguments) else ("uri", arguments)


def _is_all_remote(arguments: Arguments) -> bool:
    return as_bool(arguments.get("remote_src") or False)


_BY_SHORT_NAME: dict[str, Callable[[Arguments, Facts], Choice]] = {
    "command": lambda arguments, fact: ("command", arguments),
    "copy": _copy,
    "dnf": _dnf,
    "package": _package,
    "service": _service,
    "shell": lambda arguments, fact: ("command", {**arguments, "_uses_shell": True}),
    "uri": _uri,
    "yum": _dnf,
}
CHOOSERS = {f"{BUILTIN}.{name}": choose for name, choose in _BY_SHORT_NAME.items()}
