"""What a host needs in order to run one of Ansible's modules, and what its code tells of it."""

import ast
import base64
import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from tfprov.bridge.companion import Companion
from tfprov.bridge.installation import AnsibleFailed
from tfprov.bridge.remote.runner import JSON_MARK

Style = Literal["python", "json", "embedded", "pairs"]
"""A module uses Ansible's library, or is a program that is given its arguments in one of 3 ways."""

USES_LIBRARY = re.compile(
    rb"(from|import) +(ansible\.|\.\.+|ansible_collections\.\w+\.\w+\.plugins\.)module_utils"
    rb"|<<INCLUDE_ANSIBLE_MODULE_COMMON>>"
)
COMMON_FILES = re.compile(r"ansible/module_utils/(basic\.py|(common|_internal|compat|six)/)")
OLDEST_PYTHON = re.compile(rb"^_PY3?_MIN = .*\(3, (\d+)\)", re.MULTILINE)


@dataclass(frozen=True)
class Payload:
    style: Style
    content: str
    """In base64: the zip of a module with all that it imports, or the program."""
    sources: list[bytes]
    """The module's code, without that of the common library."""
    secret: frozenset[str] = frozenset()
    """The arguments that it marks `no_log`."""
    oldest_python: tuple[int, int] = (3, 5)
    built: dict[str, Any] = field(default_factory=dict)
    """The name of the `main` module, its `profile`, and Ansible's `version`."""

    def mentions(self, word: str) -> bool:
        return any(word.encode() in source for source in self.sources)

    def declares(self, name: str) -> bool:
        """Whether the code has a name in quotes or as a keyword, as an argument spec would."""
        word = re.escape(name)
        pattern = re.compile(rf"""["']{word}["']|\b{word} *= *(dict|\{{)""".encode())
        return any(map(pattern.search, self.sources))


def style_of(code: bytes) -> Style:
    if b"\0" in code[:1024]:
        return "json"
    if USES_LIBRARY.search(code):
        return "python"
    return "embedded" if JSON_MARK in code else "json" if b"WANT_JSON" in code else "pairs"


def payload_of(name: str, path: Path, companion: Companion) -> Payload:
    """Only a module that uses Ansible's library needs Ansible."""
    if path.with_suffix(".ps1").exists() and "ansible_collections" in path.parts:
        raise AnsibleFailed("it is for Windows")  # The file in Python is only its manual.
    try:
        code = path.read_bytes()
    except OSError as error:
        raise AnsibleFailed(f"cannot read {path}: {error.strerror}") from None
    if (style := style_of(code)) != "python":
        if not code.startswith(b"#!") and b"\0" not in code[:1024]:
            raise AnsibleFailed(f"{path} does not start with #! and its interpreter")
        return Payload(style, base64.b64encode(code).decode(), [code])
    built = companion.ask("modules.build", name=name, path=str(path))
    content = built.pop("zip")
    archive = zipfile.ZipFile(io.BytesIO(base64.b64decode(content)))
    sources = [archive.read(file) for file in archive.namelist() if not COMMON_FILES.match(file)]
    oldest = OLDEST_PYTHON.search(archive.read("ansible/module_utils/basic.py"))
    secret = frozenset(name for source in sources for name in _secret_arguments(source))
    return Payload(style, content, sources, secret, (3, int(oldest[1]) if oldest else 5), built)


def _secret_arguments(source: bytes) -> Iterator[str]:
    """Manuals leave `no_log` out, so it is read from the argument specs in the code."""
    with suppress(SyntaxError):
        for node in ast.walk(ast.parse(source)) if b"no_log" in source else ():
            for name, value in _entries(node).items():
                spec = _entries(value)
                if "no_log" in spec and getattr(spec["no_log"], "value", True):
                    aliases = getattr(spec.get("aliases"), "elts", ())
                    yield from (name, *(str(getattr(each, "value", "")) for each in aliases))


def _entries(node: ast.AST) -> dict[str, ast.expr]:
    match node:
        case ast.Call(keywords=keywords):
            return {each.arg: each.value for each in keywords if each.arg}
        case ast.Dict(keys=keys, values=values):
            pairs = zip(keys, values, strict=True)
            return {str(key.value): value for key, value in pairs if isinstance(key, ast.Constant)}
        case ast.Assign(targets=[ast.Subscript(slice=ast.Constant(value=str(key)))], value=value):
            return {key: value}
    return {}
