"""Lookups that ask the controller's environment, a command or a web server."""

import os
import subprocess
from collections.abc import Iterator
from typing import Any

from tfprov.templating.rendering import Renderer, Terms
from tfprov.values import as_bool

URL_TIMEOUT_S = 10


def env(scope: Renderer, terms: Terms, default: Any = "") -> Terms:
    return [os.environ.get(name, default) for name in terms]


def pipe(scope: Renderer, terms: Terms) -> Terms:
    return [_decoded(output).rstrip() for output in _outputs(scope, terms)]


def lines(scope: Renderer, terms: Terms) -> Terms:
    return [_decoded(line) for output in _outputs(scope, terms) for line in output.splitlines()]


def _decoded(output: bytes) -> str:
    return output.decode(errors="surrogateescape")


def _outputs(scope: Renderer, commands: Terms) -> Iterator[bytes]:
    for command in commands:
        done = subprocess.run(
            command, shell=True, cwd=scope.value("playbook_dir"), stdin=subprocess.DEVNULL,
            capture_output=True,
        )  # fmt: skip
        if done.returncode:
            said = _decoded(done.stderr).strip()
            raise ValueError(f"`{command}` exited with {done.returncode}: {said}")
        yield done.stdout


def url(
    scope: Renderer,
    terms: Terms,
    split_lines: bool = True,
    headers: Any = None,
    timeout: float = URL_TIMEOUT_S,
    validate_certs: bool = True,
    username: str = "",
    password: str = "",
) -> Terms:
    from tfprov.hosts.agent import logins, web  # slow to import, and seldom asked for

    headers = dict(headers or {})
    if username:
        headers |= logins.login_header(str(username), str(password))
    found: Terms = []
    for term in terms:
        with web.open_url(term, headers, timeout, as_bool(validate_certs)) as response:
            text = response.read().decode(errors="replace")
        found += text.splitlines() if split_lines else [text]
    return found
