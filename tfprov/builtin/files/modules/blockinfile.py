import re
from dataclasses import replace
from typing import ClassVar, Literal, Self

from pydantic import model_validator

from tfprov.api.module import Context, Plan, Text
from tfprov.builtin.files.attributes import Regex
from tfprov.builtin.files.editing import EditsFile, insert_lines, lines_with_ends
from tfprov.hosts.host import HostView


class BlockInFile(EditsFile):
    """Keeps a block of lines in a file, between two marker lines."""

    prefetchable = True
    lists_diffs = True

    aliases: ClassVar = {**EditsFile.aliases, "content": "block"}

    block: Text | None = None
    """The lines. Without any, the block is removed."""
    state: Literal["present", "absent"] = "present"
    """Whether the block is to be there."""
    marker: Text = "# {mark} ANSIBLE MANAGED BLOCK"
    """The marker line. Each block in a file needs its own."""
    marker_begin: Text = "BEGIN"
    """What `{mark}` is in the first marker."""
    marker_end: Text = "END"
    """What `{mark}` is in the second."""
    insertafter: Regex | None = None
    """A new block goes after the last line that matches this. By default, at the end (`EOF`)."""
    insertbefore: Regex | None = None
    """A new block goes before the last line that matches this, or at the top (`BOF`)."""
    prepend_newline: bool = False
    """Keep a blank line before the block."""
    append_newline: bool = False
    """Keep a blank line after the block."""
    create: bool = False
    """Make the file and its folders if need be."""

    @model_validator(mode="after")
    def _has_one_place(self) -> Self:
        if self.insertafter is not None and self.insertbefore is not None:
            raise ValueError("give insertafter or insertbefore, not both")
        return self

    def plan(self, host: HostView, context: Context) -> Plan:
        edit = replace(self.edit(self._change, self.create), even_if_empty=self.state == "present")
        plan = edit.plan(host, context)
        if not plan.apply:
            return replace(plan, result={"msg": ""})
        work = "Block inserted" if self.block and self.state == "present" else "Block removed"
        is_new = self.create and host.stat(self.path) is None
        return replace(plan, result={"msg": "File created" if is_new else work})

    def _change(self, text: str) -> str:
        lines = lines_with_ends(text)
        begin, end = (
            self.marker.replace("{mark}", mark) for mark in (self.marker_begin, self.marker_end)
        )
        numbers = {line.rstrip("\r\n"): number for number, line in enumerate(lines)}
        if begin in numbers and end in numbers:
            index, last = sorted((numbers[begin], numbers[end]))
            del lines[index : last + 1]
        else:
            index = self._place(text, lines)
        block = []
        if self.block and self.state == "present":
            block = [begin + "\n", self.block.removesuffix("\n") + "\n", end + "\n"]
            if self.prepend_newline and index and lines[index - 1] != "\n":
                block.insert(0, "\n")
            if self.append_newline and index < len(lines) and lines[index] != "\n":
                block.append("\n")
        insert_lines(lines, index, block)
        return "".join(lines)

    def _place(self, text: str, lines: list[str]) -> int:
        anchor, after = self.insertbefore or self.insertafter, not self.insertbefore
        if self.insertbefore == "BOF":
            return 0
        if not anchor or self.insertafter == "EOF":
            return len(lines)
        pattern = re.compile(anchor)
        if not pattern.flags & re.MULTILINE:
            found = [number for number, line in enumerate(lines) if pattern.search(line)]
        elif match := pattern.search(text):
            found = [text.count("\n", 0, match.end() if after else match.start())]
        else:
            found = []
        return min(found[-1] + after, len(lines)) if found else len(lines)
