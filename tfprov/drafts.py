"""Writes a file of the controller's whole or not at all."""

import os
from pathlib import Path


def store(path: Path, text: str) -> None:
    draft = path.with_name(f".{path.name.lstrip('.')}.new")
    draft.unlink(missing_ok=True)  # A role may have brought a link of that name.
    with draft.open("w") as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)
