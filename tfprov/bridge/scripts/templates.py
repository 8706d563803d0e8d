"""Runs a filter, test or lookup by Ansible's own template engine.

Each call has a thread, which stops whenever the plugin reads a variable that it has not been sent:
`start` and `resume` then answer with what it wants. `../templates.py` has the form of values.
"""

from __future__ import annotations

import datetime
import os
import threading
from collections.abc import Iterator, Mapping, MappingView
from functools import cache
from queue import SimpleQueue
from typing import Any

from ansible import errors, template
from ansible.parsing.dataloader import DataLoader
from ansible.plugins import loader
from ansible.utils.collection_loader._collection_finder import _get_collection_metadata
from jinja2 import Undefined

EXPRESSIONS = {
    "filter": "_tfprov.subject | NAME(*_tfprov.arguments, **_tfprov.options)",
    "test": "_tfprov.subject is NAME(*_tfprov.arguments, **_tfprov.options)",
    "lookup": "q('NAME', *_tfprov.arguments, **_tfprov.options)",
}
GLOBALS = ("q", "omit", "undef")
"""Those that are used here, which no variable may hide."""
TIMES = (datetime.datetime, datetime.date, datetime.time)
CALLS: dict[int, Call] = {}

# Since 2.19 only marked text is a template; before that, all text but the marked.
if hasattr(template, "trust_as_template"):
    as_template, as_data = template.trust_as_template, str
    OLD_GLOBALS: dict[str, str] = {}
else:
    from ansible.utils.unsafe_proxy import wrap_var

    as_template, as_data = str, wrap_var
    OLD_GLOBALS = {"omit": "__omit_place_holder__" + os.urandom(20).hex()}


def why_missing(kind: str, name: str) -> str | None:
    routes = _get_collection_metadata("ansible.builtin")["plugin_routing"].get(kind, {})
    short = name.removeprefix("ansible.builtin.").removeprefix("ansible.legacy.")
    full_name = routes.get(short, {}).get("redirect", name)
    collection = ".".join(full_name.split(".")[:2]) if full_name.count(".") > 1 else ""
    is_installed = not collection or _is_installed(collection)
    try:
        if getattr(loader, kind + "_loader").get(name) is not None:
            return None
    except KeyError:
        pass
    except errors.AnsibleError:
        if is_installed:
            raise
    if is_installed:
        return "Ansible has none of that name either."
    return f"It needs the collection {collection}: add it to requirements.yml, and install that."


def _is_installed(collection: str) -> bool:
    try:
        return collection == "ansible.legacy" or _get_collection_metadata(collection) is not None
    except ValueError:
        return False


def start(call: int, kind: str, name: str, given: Any) -> Any:
    CALLS[call] = Call()
    threading.Thread(target=CALLS[call].run, args=(kind, name, given), daemon=True).start()
    return _next_step(call)


def resume(call: int, answer: Any) -> Any:
    CALLS[call].answers.put(answer)
    return _next_step(call)


def _next_step(call: int) -> Any:
    step = CALLS[call].steps.get()
    if "wants" not in step:
        del CALLS[call]
    if "error" in step:
        raise RuntimeError(step["error"])
    return step


class Call:
    def __init__(self) -> None:
        self.steps: SimpleQueue[Any] = SimpleQueue()
        self.answers: SimpleQueue[Any] = SimpleQueue()
        self.hints: list[str] = []
        self.templar: Any = None

    def run(self, kind: str, name: str, given: Any) -> None:
        try:
            step = {"result": self._result(kind, name, given)}
        except errors.AnsibleUndefinedVariable as error:
            step = {"result": ["undefined", str(error)]}
        except BaseException as error:  # A plugin may even exit.
            step = {"error": str(error) or repr(error)}
        self.steps.put(step)

    def _result(self, kind: str, name: str, given: Any) -> Any:
        arguments, options, all_variables, names, ready = self.unpacked(given)
        variables = {name: _stand_in(name) for name in names if name.isidentifier()} | ready
        for hidden in GLOBALS:
            variables.pop(hidden, None)
        subject = None if kind == "lookup" else arguments.pop(0)
        keeper = Keeper()
        own = {
            "_tfprov": {"subject": subject, "arguments": arguments, "options": options},
            "_tfprov_variables": all_variables,
            "_tfprov_hints": self.hints,
            "_tfprov_keep": keeper,
        }
        files = DataLoader()
        files.set_basedir(ready.get("playbook_dir", "."))
        self.templar = template.Templar(loader=files, variables=variables | own | OLD_GLOBALS)
        expression = EXPRESSIONS[kind].replace("NAME", name)
        self.templar.template(as_template(f"{{{{ _tfprov_keep[{expression}, omit] }}}}"))
        return keeper.result

    def fetch(self, number: int, key: str | None) -> Any:
        self.steps.put({"wants": [number, key]})
        return self.answers.get()

    def unpacked(self, value: Any) -> Any:
        """What is undefined or omitted becomes a template that gives Ansible's own marker."""
        if not isinstance(value, list):
            return as_data(value) if isinstance(value, str) else value
        kind, content = value
        if kind == "error":
            raise errors.AnsibleError(content)
        if kind == "undefined":
            self.hints.append(as_data(content))
            return as_template(f"{{{{ undef(hint=_tfprov_hints[{len(self.hints) - 1}]) }}}}")
        readers: dict[str, Any] = {
            "omit": lambda _: as_template("{{ omit }}"),
            "dict": lambda pairs: {self.unpacked(k): self.unpacked(v) for k, v in pairs},
            "list": lambda members: [self.unpacked(member) for member in members],
            "lazy": lambda number: Variables(self, number),
            "bytes": bytes.fromhex,
            "timedelta": lambda seconds: datetime.timedelta(seconds=seconds),
            **{each.__name__: each.fromisoformat for each in TIMES},
        }
        return readers[kind](content)


class Keeper:
    """Takes the result before Ansible can make text of it, or render it again.

    It is indexed, since a function would be stopped at the first undefined member.
    """

    result: Any

    def __getitem__(self, result_and_omit: tuple[Any, Any]) -> str:
        self.result = packed(*result_and_omit)
        return ""


@cache
def _stand_in(name: str) -> Any:
    return as_template(f"{{{{ _tfprov_variables['{name}'] }}}}")


class Variables(Mapping[str, Any]):
    """A mapping that stays in tfprov, and whose members are fetched one by one."""

    __UNSAFE__ = True
    """Before 2.19, Ansible would otherwise render all of it whenever it is named."""

    def __init__(self, call: Call, number: int) -> None:
        self._call, self._number = call, number
        self._fetched: dict[str | None, Any] = {}

    def __getitem__(self, key: str) -> Any:
        if not isinstance(key, str) or (sent := self._fetch(key)) == ["absent", None]:
            raise KeyError(key)
        value = self._call.unpacked(sent)
        return value if isinstance(value, Variables) else self._call.templar.template(value)

    def __iter__(self) -> Iterator[str]:
        yield from self._call.unpacked(self._fetch(None))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __deepcopy__(self, memo: Any) -> Variables:
        return self

    def _fetch(self, key: str | None) -> Any:
        if key not in self._fetched:
            self._fetched[key] = self._call.fetch(self._number, key)
        return self._fetched[key]


def packed(value: Any, omit: Any) -> Any:
    if isinstance(value, Undefined):
        if "Undefined" not in type(value).__name__:  # Since 2.19, errors travel as such too.
            value._fail_with_undefined_error()
        return ["undefined", value._undefined_message]
    if value is omit or (isinstance(value, str) and value == omit):
        return ["omit", None]
    if value is None or isinstance(value, (str, int, float)):
        return value
    if isinstance(value, Mapping):
        return ["dict", [[packed(each, omit) for each in pair] for pair in value.items()]]
    if isinstance(value, bytes):
        return ["bytes", value.hex()]
    if isinstance(value, datetime.timedelta):
        return ["timedelta", value.total_seconds()]
    for kind in TIMES:
        if isinstance(value, kind):
            return [kind.__name__, value.isoformat()]
    if isinstance(value, (list, tuple, set, frozenset, range, Iterator, MappingView)):
        return ["list", [packed(member, omit) for member in value]]  # type: ignore[union-attr]
    return str(value)
