from collections.abc import Collection
from dataclasses import asdict, replace
from typing import Annotated, ClassVar, Literal, Self

from pydantic import AfterValidator, model_validator

from tfprov.api.module import Context, Module, Plan, Text
from tfprov.api.plans import followed_by
from tfprov.builtin.accounts.host_keys import HostKey
from tfprov.builtin.files.attributes import HostPath, describe, described
from tfprov.builtin.files.content import bytes_diff
from tfprov.builtin.files.editing import Edit
from tfprov.builtin.files.lines import on_lines
from tfprov.hosts.host import HostView


def _one_name(name: str) -> str:
    if "," in name or len(name.split()) != 1:
        raise ValueError("give one host's name; the key itself may list more")
    return name.strip()


class KnownHosts(Module):
    """Adds a host's key to a known_hosts file, or removes it.

    A new key replaces the host's key of the same type. A line that matches the host only by a
    pattern stays, and so does a revocation or an authority unless `key` is that very line.
    """

    aliases: ClassVar = {"host": "name"}

    name: Annotated[Text, AfterValidator(_one_name)]
    """The host, as `[NAME]:PORT` if its port is not 22."""
    key: Text | None = None
    """Lines as ssh-keyscan prints them. Without any, `absent` removes all the host's keys."""
    path: HostPath = "~/.ssh/known_hosts"
    """The file to edit."""
    hash_host: bool = False
    """Write a hash in the place of the host's name."""
    state: Literal["present", "absent"] = "present"
    """Whether the key is to be there."""

    @model_validator(mode="after")
    def _key_fits(self) -> Self:
        if not self._lines and (self.key or self.state == "present"):
            raise ValueError("give the host's `key`, as a line of known_hosts")
        for entry in map(HostKey.of, self._lines):
            if not entry:
                raise ValueError("`key` must hold the host's name, the key's type and the key")
            if not (self.hash_host or entry.is_for(self.name.lower())):
                raise ValueError(f"`key` is for {entry.hosts}, not for {self.name}")
        return self

    def plan(self, host: HostView, context: Context) -> Plan:
        path, texts = host.expand(self.path), []

        def change(text: str) -> str:
            texts.extend([text, on_lines(self._change)(text)])
            return texts[-1]

        plan = Edit(self.path, change).plan(host, context)
        # As in Ansible, this result has a `diff` even if none was asked for.
        diff = bytes_diff(path, *(text.encode(errors="surrogateescape") for text in texts))
        result = dict(self) | {"path": path, "diff": diff.as_result()}
        if found := host.stat(self.path):
            result |= described(asdict(found))
        return followed_by(replace(plan, result=result), lambda host: describe(host, path))

    @property
    def _lines(self) -> list[str]:
        lines = map(str.strip, (self.key or "").splitlines())
        return [line for line in lines if line and not line.startswith("#")]

    def _change(self, lines: list[str]) -> list[str]:
        name = self.name.lower()
        given = {entry: line for line in self._lines if (entry := HostKey.of(line))}
        if self.hash_host:
            hidden = (entry.hashed(name) for entry in given)
            given = {entry: " ".join(entry).strip() for entry in hidden}
        kept, missing = [], dict(given)
        for line in lines:
            old = HostKey.of(line)
            if old and (old.names(name) or any(old.hosts == new.hosts for new in given)):
                same = [new for new in given if _is_same(old, new)]
                if same and self.state == "present":
                    missing.pop(same[0], None)
                elif self._drops(old, given):
                    continue
            kept.append(line)
        return kept + (list(missing.values()) if self.state == "present" else [])

    def _drops(self, old: HostKey, given: Collection[HostKey]) -> bool:
        if not given:
            return not old.marker
        alike = (new for new in given if (new.marker, new.kind) == (old.marker, old.kind))
        return any(new.key == old.key or not old.marker for new in alike)


def _is_same(old: HostKey, new: HostKey) -> bool:
    """Two hashes of one name differ in their salt."""
    return old == (new._replace(hosts=old.hosts) if old.is_hashed and new.is_hashed else new)
