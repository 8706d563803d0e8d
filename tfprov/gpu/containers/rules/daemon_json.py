"""What Docker's daemon.json must hold, given the flags that dockerd is started with."""

import json
import re
from dataclasses import dataclass
from typing import Any

from tfprov.errors import TaskFailed

RUNTIME = "nvidia"
DEFINITION = {"path": "nvidia-container-runtime", "args": []}


@dataclass(frozen=True)
class DaemonJson:
    flags: str
    as_default: bool

    @property
    def path(self) -> str:
        return next(iter(self._flag("config-file")), "/etc/docker/daemon.json")

    def merged(self, text: str) -> str:
        """Add what is missing. dockerd does not start if a flag and the file set the same thing."""
        old = self._parse(text)
        new = dict(old)
        runtimes = old.get("runtimes") or {}
        if not isinstance(runtimes, dict):
            raise TaskFailed(f'{self.path}: "runtimes" must be an object, with one key a runtime')
        by_flag = [it.partition("=")[0] for it in self._flag("add-runtime")]
        if RUNTIME not in (*runtimes, *by_flag):
            if by_flag:
                raise self._clash("add-runtime", "runtimes")
            new["runtimes"] = runtimes | {RUNTIME: DEFINITION}
        if self.as_default and RUNTIME not in (defaults := self._flag("default-runtime")):
            if defaults:
                raise self._clash("default-runtime", "default-runtime")
            new["default-runtime"] = RUNTIME
        if new == old:
            return text
        indent = re.search(r'^([ \t]+)"', text, re.MULTILINE)
        return json.dumps(new, indent=indent[1] if indent else 4, ensure_ascii=False) + "\n"

    def _flag(self, name: str) -> list[str]:
        return re.findall(rf"""--{name}[=\s]+["']?([^\s"']+)""", self.flags)

    def _clash(self, flag: str, key: str) -> TaskFailed:
        return TaskFailed(
            f'dockerd is given --{flag}, and would not start with "{key}" in {self.path} too.'
            " Move that setting into the file; `systemctl cat docker` shows where it comes from"
        )

    def _parse(self, text: str) -> dict[str, Any]:
        try:
            settings = json.loads(text, object_pairs_hook=self._object) if text.strip() else {}
        except json.JSONDecodeError as error:
            raise TaskFailed(
                f"{self.path}:{error.lineno}: not valid JSON ({error.msg}), so it is left as it is."
                " JSON has no comments, and no comma after a last item"
            ) from None
        if not isinstance(settings, dict):
            raise TaskFailed(f"{self.path}:1: Docker's settings must be one object, in {{ }}")
        return settings

    def _object(self, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        keys = [key for key, _ in pairs]
        if twice := [key for key in keys if keys.count(key) > 1]:
            raise TaskFailed(
                f'{self.path} has "{twice[0]}" twice, and one would be lost: join them'
            )
        return dict(pairs)
