import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from tfprov.api import plans
from tfprov.api.module import Context, Diff, Module, Plan, Text
from tfprov.builtin.files.lines import Line
from tfprov.builtin.packages import apt
from tfprov.hosts.host import Host, HostView

PASSWORDS = "/var/cache/debconf/passwords.dat"
Word = Annotated[Text, Field(pattern=r"^\w\S*$")]
Kind = Literal[
    "boolean", "error", "multiselect", "note", "password", "select", "string", "text", "title"
]


class Debconf(Module):
    """Answer a package's question in advance. A password is in no result or diff."""

    aliases = {"pkg": "name", "selection": "question", "setting": "question", "answer": "value"}

    unsupported_choices = {"vtype": ("seen",)}

    name: Word
    """The package."""
    question: Word | None = None
    """The question. Without it, the result's `current` has all of the package's answers."""
    vtype: Kind | None = None
    """The kind of question."""
    value: Line | list[Line] | None = None
    """The answer; for `multiselect`, a list."""
    unseen: bool = False
    """Let the package ask the question all the same."""

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if self.question and (self.vtype is None or self.value is None):
            raise ValueError("a question needs vtype and value")
        return self

    @classmethod
    def secrets(cls, arguments: Mapping[str, Any]) -> list[str]:
        return [str(arguments.get("value") or "")] if arguments.get("vtype") == "password" else []

    def plan(self, host: HostView, context: Context) -> Plan:
        shown = host.query(["debconf-show", self.name]).check().stdout
        answers = dict(re.findall(r"(?m)^[* ] (\S+): ?(.*)$", shown))
        if not self.question:
            return Plan({"current": answers})
        is_secret, new = self.vtype == "password", self._answer
        old = self._password(host) if is_secret else answers.get(self.question)
        if old is not None and self._parts(old) == self._parts(new):
            return Plan({"current": answers})

        def apply(host: Host) -> None:
            apt.wait_for_lock(host, context)
            line = f"{self.name} {self.question} {self.vtype} {new}\n"
            plans.run(host, ["debconf-set-selections", *["--unseen"] * self.unseen], stdin=line)

        if is_secret:
            return Plan({}, apply)
        result = {"current": {self.question: new}, "previous": {self.question: old or ""}}
        change = Diff(self.question, f"{old or ''}\n", f"{new}\n")
        return Plan(result, apply, lambda: [change])

    @property
    def _answer(self) -> str:
        text = ", ".join(self.value) if isinstance(self.value, list) else str(self.value)
        return text.lower() if self.vtype == "boolean" else text

    def _parts(self, answer: str) -> list[str]:
        parts = answer.split(",") if self.vtype == "multiselect" else [answer]
        return sorted(part.strip() for part in parts)

    def _password(self, host: HostView) -> str | None:
        """debconf-show leaves passwords out, and the tool that tells them writes as well."""
        stored = (host.read(PASSWORDS) or b"").decode(errors="replace")
        entry = rf"(?m)^Name: {re.escape(str(self.question))}\n(?:.+\n)*?Value: ?(.*)"
        return match[1] if (match := re.search(entry, stored)) else None
