import re
from dataclasses import replace
from typing import ClassVar, Literal, Self

from pydantic import model_validator

from tfprov.api.module import Context, Plan, Result, Text
from tfprov.builtin.files.attributes import Regex
from tfprov.builtin.files.editing import EditsFile, insert_lines, lines_with_ends
from tfprov.hosts.host import HostView


class LineInFile(EditsFile):
    """Keeps one line in a file, or keeps lines out of it."""

    prefetchable = True
    lists_diffs = True

    aliases: ClassVar = {**EditsFile.aliases, "regex": "regexp", "value": "line"}

    line: Text | None = None
    """The line, without its newline."""
    state: Literal["present", "absent"] = "present"
    """`absent` removes every line that matches."""
    regexp: Regex | None = None
    """The last line that matches is replaced. If none does, `line` is added unless it is there."""
    search_string: Text | None = None
    """Like `regexp`, but plain text."""
    backrefs: bool = False
    r"""Fill `\1` and the like into `line`, and add nothing if `regexp` does not match."""
    insertafter: Regex | None = None
    """A new line goes after the last line that matches this. By default, at the end (`EOF`)."""
    insertbefore: Regex | None = None
    """A new line goes before the last line that matches this, or at the top (`BOF`)."""
    firstmatch: bool = False
    """Take the first line that matches, and not the last."""
    create: bool = False
    """Make the file and its folders if need be."""

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        if self.insertafter is not None and self.insertbefore is not None:
            raise ValueError("give insertafter or insertbefore, not both")
        if self.regexp is not None and self.search_string is not None:
            raise ValueError("give regexp or search_string, not both")
        if self.state == "present" and self.backrefs and self.regexp is None:
            raise ValueError("backrefs needs regexp")
        if self.line is None and (self.state == "present" or self._pattern is None):
            raise ValueError("line is required")
        return self

    @property
    def _pattern(self) -> str | None:
        return self.regexp if self.search_string is None else re.escape(self.search_string)

    def plan(self, host: HostView, context: Context) -> Plan:
        result: Result = {"backup": "", "msg": ""}

        def add(text: str) -> str:
            if (new := self._add(text)) != text:
                grew = len(lines_with_ends(new)) > len(lines_with_ends(text))
                result["msg"] = "line added" if grew else "line replaced"
            return new

        def remove(text: str) -> str:
            lines = lines_with_ends(text)
            kept = [line for line in lines if not self._is_unwanted(line)]
            found = result["found"] = len(lines) - len(kept)
            result["msg"] = f"{found} line(s) removed" if found else ""
            return "".join(kept)

        edit = self.edit(add, self.create) if self.state == "present" else self.edit(remove, True)
        return replace(replace(edit, backup_key="backup").plan(host, context), result=result)

    def _is_unwanted(self, line: str) -> bool:
        return self._is_it(line) if self._pattern is None else bool(re.search(self._pattern, line))

    def _is_it(self, line: str) -> bool:
        return line.rstrip("\r\n") == self.line

    def _add(self, text: str) -> str:
        lines, new = lines_with_ends(text), self.line or ""
        index = self._match(self._pattern, lines)
        if self.backrefs:
            if index is None or not (match := re.search(self.regexp or "", lines[index])):
                return text
            new = match.expand(new)
        if index is None:
            place, anchored = self._place(lines)
            # With firstmatch, the line counts only if it is no further down than its place.
            searched = lines[: place + 1] if anchored and self.firstmatch else lines
            copies = [number for number, line in enumerate(searched) if self._is_it(line)]
            if not copies:
                insert_lines(lines, place, [new + "\n"])
                return "".join(lines)
            index = copies[-1]
        if lines[index] != new + "\r\n":
            lines[index] = new if new.endswith("\n") else new + "\n"
        return "".join(lines)

    def _match(self, pattern: str | None, lines: list[str]) -> int | None:
        if pattern is None:
            return None
        search, numbers = re.compile(pattern).search, range(len(lines))
        order = numbers if self.firstmatch else reversed(numbers)
        return next((number for number in order if search(lines[number])), None)

    def _place(self, lines: list[str]) -> tuple[int, bool]:
        """Return where a new line goes, and whether a pattern chose that place."""
        anchor = self.insertbefore or self.insertafter or "EOF"
        if anchor == "BOF":
            return 0, False
        index = None if anchor == "EOF" else self._match(anchor, lines)
        return (len(lines), False) if index is None else (index + (not self.insertbefore), True)
