from pathlib import Path

from tfprov.api.module import Context, Plan, Text
from tfprov.builtin.files.attributes import Encoding
from tfprov.builtin.files.content import Content
from tfprov.builtin.files.whole_files import PlacesFile, mode_of
from tfprov.errors import TaskFailed
from tfprov.hosts.host import HostView

NEWLINES = {r"\n": "\n", r"\r": "\r", r"\r\n": "\r\n"}
JINJA_OPTIONS = {"trim_blocks", "lstrip_blocks"} | {
    f"{kind}_{end}_string" for kind in ("variable", "block", "comment") for end in ("start", "end")
}


class Template(PlacesFile):
    """Renders a Jinja2 template on the controller, and puts the result on the host."""

    prefetchable = True
    files_folder = "templates"
    ignored_arguments = ("decrypt", "local_follow")
    unsupported_arguments = ("checksum", "remote_src")

    src: Text
    """The template, looked for in `templates/` and then beside the playbook."""
    trim_blocks: bool = True
    """Drop the newline after a `{% ... %}` tag."""
    lstrip_blocks: bool = False
    """Drop the spaces before a `{% ... %}` tag."""
    newline_sequence: Text = "\n"
    r"""The line ending: `\n`, `\r\n` or `\r`."""
    output_encoding: Encoding = "utf-8"
    """The encoding of the result. The template itself is UTF-8."""
    variable_start_string: str = "{{"
    """What opens an expression."""
    variable_end_string: str = "}}"
    """What closes an expression."""
    block_start_string: str = "{%"
    """What opens a statement."""
    block_end_string: str = "%}"
    """What closes a statement."""
    comment_start_string: str = "{#"
    """What opens a comment."""
    comment_end_string: str = "#}"
    """What closes a comment."""

    def plan(self, host: HostView, context: Context) -> Plan:
        path = context.find_file(self.src, "templates")
        options = {name: getattr(self, name) for name in JINJA_OPTIONS & self.model_fields_set}
        if "newline_sequence" in self.model_fields_set:
            options["newline_sequence"] = self._newline()
        secret = context.shared((Template, path), lambda: _is_secret(path, context))
        variables = {"template_path": self.src, "template_destpath": self.dest}
        text = context.render_file(path, variables, **options)
        try:
            content = Content.of(text.encode(self.output_encoding, "surrogateescape"), secret)
        except UnicodeError as error:
            raise TaskFailed(f"{self.src} cannot be written as {self.output_encoding}") from error
        source_mode = mode_of(path) if self.mode == "preserve" else None
        return self.plan_file(host, content, source_mode, path.name, self.src)

    def _newline(self) -> str:
        newline = NEWLINES.get(self.newline_sequence, self.newline_sequence)
        if newline not in NEWLINES.values():
            raise TaskFailed(f"newline_sequence must be one of {', '.join(NEWLINES)}")
        return newline


def _is_secret(path: Path, context: Context) -> bool:
    if not path.is_file():
        raise TaskFailed(f"the template {path} is not a file")
    return context.decrypt(path) is not None
