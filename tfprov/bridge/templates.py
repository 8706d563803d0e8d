"""Filters, tests and lookups that run in the user's Ansible. `scripts/templates.py` is its side."""

import itertools
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date, datetime, time, timedelta
from typing import Any

from jinja2 import Undefined

from tfprov.bridge.companion import Companion
from tfprov.bridge.installation import HOW_TO_INSTALL, AnsibleFailed
from tfprov.errors import TfprovError

NAME = re.compile(r"[A-Za-z_]\w*(\.[A-Za-z_]\w*)*", re.ASCII)
LOOKUP_NAME = re.compile(r"[\w.-]+", re.ASCII)
TIMES: Mapping[str, Any] = {"datetime": datetime, "date": date, "time": time}


class TemplatePlugins:
    def __init__(self, companion: Companion, undefined: type[Undefined], omit: object) -> None:
        self.companion, self._undefined, self._omit = companion, undefined, omit
        self._reasons: dict[tuple[str, str, int], str | None] = {}
        self._calls = itertools.count()

    def why_missing(self, kind: str, name: str) -> str | None:
        """Return None if Ansible has the plugin, and otherwise a hint."""
        if not (LOOKUP_NAME if kind == "lookup" else NAME).fullmatch(name):
            return ""  # It may be a host's words, and would become part of an expression.
        if not self.companion.program:
            return f"A plugin or a collection's needs Ansible. {HOW_TO_INSTALL}"
        key = (kind, name, len(self.companion.plugin_homes))  # A later role may bring it.
        if key not in self._reasons:
            try:
                reason = self.companion.ask("templates.why_missing", kind=kind, name=name)
            except AnsibleFailed as error:
                reason = f"Ansible cannot load it: {error}"
            self._reasons[key] = reason
        return self._reasons[key]

    def call(
        self,
        kind: str,
        name: str,
        arguments: Sequence[Any],
        options: Mapping[str, Any],
        variables: Mapping[str, Any],
        ready: Mapping[str, Any],
    ) -> Any:
        """A variable that is not `ready` is rendered and sent only when the plugin uses it."""
        values, call = _Values(self._undefined, self._omit), next(self._calls)
        names = [*map(str, variables), "hostvars"]
        given = values.packed([list(arguments), dict(options), variables, names, dict(ready)])
        try:
            ask = self.companion.ask
            step = ask("templates.start", call=call, kind=kind, name=name, given=given)
            while "wants" in step:
                step = ask("templates.resume", call=call, answer=values.member(*step["wants"]))
        except AnsibleFailed as error:
            raise ValueError(f"the {kind} '{name}', in Ansible: {error}") from None
        return values.unpacked(step["result"])


class _Values:
    """Carries one call's values as JSON: a scalar as itself, all else as `[KIND, CONTENT]`."""

    def __init__(self, undefined: type[Undefined], omit: object) -> None:
        self._undefined, self._omit = undefined, omit
        self._lazy: list[Mapping[Any, Any]] = []

    def packed(self, value: Any) -> Any:
        if isinstance(value, str | int | float | None):
            return value
        if isinstance(value, Undefined):
            return ["undefined", value._undefined_message]
        if value is self._omit:
            return ["omit", None]
        if isinstance(value, dict):
            return ["dict", [[self.packed(each) for each in pair] for pair in value.items()]]
        if isinstance(value, Mapping):  # Variables, such as `hostvars`.
            self._lazy.append(value)
            return ["lazy", len(self._lazy) - 1]
        if isinstance(value, bytes):
            return ["bytes", value.hex()]
        if isinstance(value, timedelta):
            return ["timedelta", value.total_seconds()]
        if isinstance(value, Iterable):
            return ["list", [self.packed(member) for member in value]]
        if type(value).__name__ in TIMES:
            return [type(value).__name__, value.isoformat()]
        raise ValueError(f"a {type(value).__name__} cannot be handed to a plugin of Ansible's")

    def member(self, number: int, key: str | None) -> Any:
        """Return a member of a lazy mapping, or without a key all its keys."""
        mapping = self._lazy[number]
        try:
            return self.packed(list(mapping) if key is None else mapping[key])
        except KeyError:
            return ["absent", None]
        except (TfprovError, ValueError) as error:
            return ["error", str(error)]

    def unpacked(self, value: Any) -> Any:
        if not isinstance(value, list):
            return value
        kind, content = value
        readers: Mapping[str, Callable[[Any], Any]] = {
            "undefined": lambda hint: self._undefined(hint=hint),
            "omit": lambda _: self._omit,
            "dict": lambda pairs: {self.unpacked(k): self.unpacked(v) for k, v in pairs},
            "list": lambda members: [self.unpacked(member) for member in members],
            "bytes": bytes.fromhex,
            "timedelta": lambda seconds: timedelta(seconds=seconds),
        }
        return TIMES[kind].fromisoformat(content) if kind in TIMES else readers[kind](content)
