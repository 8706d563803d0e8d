import codecs
import os
from dataclasses import replace
from typing import Annotated

from pydantic import AfterValidator

from tfprov.api.module import Context, Plan, Text
from tfprov.builtin.files.attributes import HostPath, Regex, WritesFile
from tfprov.builtin.files.content import Content
from tfprov.builtin.files.ensure import File
from tfprov.builtin.files.remote import fragments
from tfprov.errors import TaskFailed
from tfprov.hosts.host import HostView


def _unescaped(text: str) -> str:
    return os.fsdecode(codecs.escape_decode(os.fsencode(text))[0])


class Assemble(WritesFile):
    """Joins the files of a folder into one, in the order of their names."""

    src: HostPath
    """The folder of fragments. Folders in it are passed over."""
    dest: HostPath
    """The file to make."""
    remote_src: bool = True
    """`src` is on the host. If not, it is looked for in `files/`."""
    regexp: Regex = ""
    """Take only the files whose names hold this regular expression."""
    ignore_hidden: bool = False
    """Leave out the files whose names start with a dot."""
    delimiter: Annotated[Text, AfterValidator(_unescaped)] = ""
    """A line to put between fragments. It may hold escapes such as `\\n`."""
    decrypt: bool = True
    """Decrypt the controller's vault files."""
    follow: bool = False
    """Write to where a link at `dest` leads, instead of replacing the link."""

    def plan(self, host: HostView, context: Context) -> Plan:
        if self.remote_src:
            parts = host.call(fragments.read, self.src, self.regexp, self.ignore_hidden)
            content = Content.of(self._joined(parts))
        else:
            found = self._own_fragments(context)
            secret = any(part.secret for part in found)
            content = Content.of(self._joined([part.read(host) for part in found]), secret)
        plan = File(
            self.dest,
            content,
            self.wanted,
            follow=self.follow,
            backup=self.backup,
            validator=self.validator,
            unsafe=self.unsafe_writes,
        ).plan(host)
        return replace(plan, result=plan.result | {"src": self.src, "md5sum": content.md5(host)})

    def _own_fragments(self, context: Context) -> list[Content]:
        folder = context.find_file(self.src)
        try:
            names = fragments.names(str(folder), self.regexp, self.ignore_hidden)
        except OSError as error:
            raise TaskFailed(f"cannot list {folder}: {error.strerror}") from None
        return [Content.of_file(folder / name, context, self.decrypt) for name in names]

    def _joined(self, parts: list[bytes]) -> bytes:
        # Ansible keeps a delimiter's own newline as a blank line, but only on the controller.
        line = self.delimiter.removesuffix("\n") if self.remote_src else self.delimiter
        between = os.fsencode(f"{line}\n") if self.delimiter else b""
        ended = [part.removesuffix(b"\n") + b"\n" for part in parts[:-1]]
        return between.join(ended + parts[-1:])
