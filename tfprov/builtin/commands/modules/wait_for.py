import time
from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeFloat, model_validator

from tfprov.api.module import Context, Module, Plan, Result, Text
from tfprov.builtin.commands.remote import waiting
from tfprov.builtin.files.attributes import Regex, describe
from tfprov.errors import TaskFailed
from tfprov.hosts.host import Host, HostView


class WaitFor(Module):
    """Waits for a port or a path to come or go. With neither, it waits for `timeout` seconds."""

    unsupported_arguments = ("active_connection_states", "exclude_hosts")
    unsupported_choices = {"state": ("drained",)}

    path: Text | None = None
    """The path to wait for."""
    port: Annotated[int, Field(gt=0, lt=65536)] | None = None
    """The TCP port to wait for."""
    host: Text = "127.0.0.1"
    """The machine that has the port, as the host sees it."""
    state: Literal["started", "present", "stopped", "absent"] = "started"
    """`started` and `present` wait for it to be there, and the others for it to be gone."""
    search_regex: Regex | None = None
    """What the file must hold, or the port must say."""
    delay: NonNegativeFloat = 0
    """Seconds before the first look."""
    timeout: NonNegativeFloat = 300
    """Seconds before giving up."""
    sleep: NonNegativeFloat = 1
    """The most seconds between looks."""
    connect_timeout: NonNegativeFloat = 5
    """Seconds for one attempt to connect."""
    msg: Text | None = None
    """The message to fail with."""

    @model_validator(mode="after")
    def _has_one_subject(self) -> Self:
        if self.path and self.port:
            raise ValueError("give path or port, not both")
        return self

    def plan(self, host: HostView, context: Context) -> Plan:
        return Plan(apply=self._wait, predictable=False)

    def _wait(self, host: Host) -> Result:
        start = time.monotonic()
        matched = host.call(waiting.wait, dict(self))
        elapsed = int(time.monotonic() - start)
        if matched is None:
            subject = self.path or f"{self.host}:{self.port}"
            message = self.msg or f"timed out waiting for {subject} to be {self.state}"
            raise TaskFailed(message, elapsed=elapsed)
        asked = self.model_dump(include={"path", "port", "state", "search_regex"})
        found = describe(host, self.path) if self.path else {}
        return {"changed": False, "elapsed": elapsed, **asked, **matched, **found}
