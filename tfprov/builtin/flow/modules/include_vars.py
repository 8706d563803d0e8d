import re
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import model_validator

from tfprov.api.module import Context, Module, Plan, Text, TextList
from tfprov.builtin.files.attributes import Regex, check_regex
from tfprov.builtin.files.remote import trees
from tfprov.errors import TaskFailed
from tfprov.hosts.host import HostView


class IncludeVars(Module):
    """Load variables from a file or a folder on the controller."""

    free_form = "file"
    files_folder = "vars"
    variable_scope = "included"

    file: Text | None = None
    """Looked for in the role's `vars`, then beside the playbook."""
    dir: Text | None = None
    """A folder whose files are all loaded, in order of their names."""
    name: Text | None = None
    """Put all the variables under this one name."""
    files_matching: Regex = ""
    """With `dir`: load only the files whose names hold this regular expression."""
    extensions: TextList = ["yaml", "yml", "json"]
    """With `dir`: the endings that the files must have."""
    ignore_unknown_extensions: bool = False
    """With `dir`: pass over the files with other endings, instead of failing."""
    ignore_files: TextList = []
    """With `dir`: leave out the files whose names end in one of these regular expressions."""
    depth: int = 0
    """With `dir`: how many levels to read, of which the folder itself is the first. 0 is all."""
    hash_behaviour: Literal["replace", "merge"] = "replace"
    """With `merge`, a mapping is merged into the variable of its name, at any depth."""

    @model_validator(mode="after")
    def one_source(self) -> Self:
        if (self.file is None) == (self.dir is None):
            raise ValueError("give one of `file` and `dir`")
        for ending in self.ignore_files:
            check_regex(ending)
        return self

    def plan(self, host: HostView, context: Context) -> Plan:
        source = context.find_file((self.file or self.dir or "").strip(), "vars")
        if source.is_dir() != (self.dir is not None):
            raise TaskFailed(f"{source} is {'a' if source.is_dir() else 'no'} folder")
        paths = self._files_in(source) if self.dir else [source]
        variables: dict[str, Any] = {}
        for path in paths:
            variables |= context.read_variables(path)
        facts = {self.name: variables} if self.name else variables
        return Plan({"ansible_facts": facts, "ansible_included_var_files": list(map(str, paths))})

    def _files_in(self, folder: Path) -> list[Path]:
        try:
            names = [Path(e["name"]) for e in trees.walk(str(folder), True) if e["kind"] == "file"]
        except OSError as error:
            raise TaskFailed(f"cannot read {error.filename}: {error.strerror}") from None
        paths = sorted(
            (folder / name for name in names if self._is_asked_for(name)),
            key=lambda path: (str(path.parent), path.name),
        )
        unknown = [path for path in paths if path.suffix[1:] not in self.extensions]
        if unknown and not self.ignore_unknown_extensions:
            raise TaskFailed(
                f"{unknown[0]} does not end in one of {', '.join(self.extensions)}: "
                "rename it, or set ignore_unknown_extensions"
            )
        return [path for path in paths if path not in unknown]

    def _is_asked_for(self, name: Path) -> bool:
        return (
            bool(re.search(self.files_matching, name.name))
            and not any(re.search(f"{ending}$", name.name) for ending in self.ignore_files)
            and not 0 < self.depth < len(name.parts)
        )
