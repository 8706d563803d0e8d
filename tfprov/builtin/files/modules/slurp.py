import base64
from typing import ClassVar

from tfprov.api.module import Context, Module, Plan
from tfprov.builtin.files.attributes import HostPath
from tfprov.errors import TaskFailed
from tfprov.hosts.host import HostView


class Slurp(Module):
    """Reads a file from the host. The result's `content` is for the `b64decode` filter."""

    aliases: ClassVar = {"path": "src"}

    src: HostPath
    """The file to read."""
    armor: bool = True
    """If false, `content` is the text itself, which must be UTF-8."""

    def plan(self, host: HostView, context: Context) -> Plan:
        data = host.read(self.src)
        if data is None:
            raise TaskFailed(f"{self.src} does not exist")
        try:
            content = (base64.b64encode(data) if self.armor else data).decode()
        except UnicodeError:
            raise TaskFailed(f"{self.src} is not UTF-8: leave `armor` on") from None
        encoding = "base64" if self.armor else "utf-8"
        return Plan({"content": content, "encoding": encoding, "source": self.src})
