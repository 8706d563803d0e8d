"""What a template that is being rendered may ask of the scope that renders it."""

from collections.abc import Iterator, Mapping
from contextvars import ContextVar
from pathlib import Path
from typing import Any, Protocol

Terms = list[Any]
"""What a lookup takes, and gives."""


class Renderer(Protocol):
    def __iter__(self) -> Iterator[str]: ...

    def get(self, name: str, default: Any, /) -> Any: ...

    def value(self, name: str, default: Any = None) -> Any: ...

    def render_lazily(self, value: Any) -> Any: ...

    def find_file(self, name: str, folder: str = "files") -> Path: ...

    def file_named(self, name: str, folder: str) -> Path | None: ...

    def folders(self, inner: str) -> tuple[Path, ...]: ...

    def read_text(self, path: Path, encoding: str = ...) -> str: ...

    def keep_secret(self, text: str) -> None: ...

    def render_file(self, path: Path, variables: Mapping[str, Any], **options: Any) -> Any: ...


RENDERING: ContextVar[Renderer] = ContextVar("rendering")
"""Not in the template's context, since lookups also work in macros imported without one."""
