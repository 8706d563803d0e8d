"""One call of one of Ansible's modules on a host: in the fork server, or as a detached job."""

import json
import re
import secrets
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath
from typing import Any

from tfprov.api.module import Context, Result
from tfprov.bridge.finding import ModuleSource
from tfprov.bridge.payloads import Payload
from tfprov.bridge.remote import fork_server, runner
from tfprov.bridge.results import JOB_PREFIX, result_of
from tfprov.errors import TaskFailed
from tfprov.hosts import sources
from tfprov.hosts.agent.commands import TIMED_OUT
from tfprov.hosts.host import Host, HostView

PACKAGE_MANAGERS = ("apk", "apt", "dnf", "dnf5", "flatpak", "pacman", "snap", "yum", "zypper")
"""These take long and must not be cut short, so they outlive the connection."""
SHEBANG = re.compile(rb"#!(.*)")


def call(
    source: ModuleSource,
    arguments: dict[str, Any],
    host: Host,
    context: Context,
    check: bool,
    diff: bool,
) -> Result:
    payload, limit = source.payload(), context.variable("ansible_async")
    hidden = sorted(filter(None, _secrets(arguments, payload.secret)), key=len, reverse=True)
    context.hide(hidden)
    if check and payload.style != "python" and not payload.mentions("_ansible_check_mode"):
        return {"skipped": True, "msg": f"{source.name} has no check mode"}
    settings = {
        "_ansible_check_mode": check,
        "_ansible_diff": diff,
        "_ansible_no_log": True,  # Or the arguments would go to the host's journal.
        "_ansible_verbosity": context.verbosity,
        "_ansible_module_name": source.name,
        "_ansible_version": payload.built.get("version", ""),
    }
    request = {
        **payload.built,
        "style": payload.style,
        "arguments": json.loads(json.dumps(arguments | settings, default=str)),
        "interpreter": _interpreter(payload, context),
    }
    whole = request | {"content": payload.content}
    if not check and (limit or source.found.name.rpartition(".")[2] in PACKAGE_MANAGERS):
        python = python_for(payload, host, context)
        return _as_job(whole | {"secrets": hidden}, source.name, python, host, limit)
    place = source.found.name, _python_wanted(payload, context)
    done = host.call(fork_server.run, request, *place, None) if payload.style == "python" else None
    done = done or host.call(fork_server.run, whole, *place, sources.source(runner.__name__))
    return result_of(done["rc"], done["stdout"], done["stderr"])


def python_for(payload: Payload, host: HostView, context: Context) -> str:
    """Return the host's Python that can run a module, or fail."""
    return host.call(fork_server.find_python, *_python_wanted(payload, context))


def _python_wanted(payload: Payload, context: Context) -> list[Any]:
    is_free = str(context.variable("ansible_python_interpreter", "auto")).startswith("auto")
    return [list(payload.oldest_python), is_free]


def _interpreter(payload: Payload, context: Context) -> list[str]:
    """Return what a program's first line names. An empty word stands for the host's Python."""
    shebang = SHEBANG.match(payload.sources[0]) if payload.style != "python" else None
    if not shebang or not (words := shebang[1].decode(errors="replace").split()):
        return []
    name = PurePosixPath(words[0]).name
    if name == "python":
        return ["", *words[1:]]
    return [*str(context.variable(f"ansible_{name}_interpreter", words[0])).split(), *words[1:]]


def _as_job(request: dict[str, Any], name: str, python: str, host: Host, limit: Any) -> Result:
    code = f"{sources.source(runner.__name__)}\nrun_once(json.loads({json.dumps(request)!r}))\n"
    program = json.dumps(code)  # Of code that is cut short, Python would print the arguments.
    # The program comes on stdin. Without `del`, Python would import from the current folder.
    argv = [python, "-c", "import sys; del sys.path[0]; import json; exec(json.load(sys.stdin))"]
    if limit:
        argv = ["timeout", "--kill-after=10", str(limit["seconds"]), *argv]
    if limit and not limit["poll"]:
        key = f"{JOB_PREFIX}{secrets.token_hex(8)}"
        host.start_job(argv, key=key, label=name, stdin=program)
        return {"ansible_job_id": key, "changed": True, "started": True, "finished": False}
    key = repr((host.name, name, request["arguments"], sorted(host.environment.items())))
    done = host.job(argv, key=key, label=name, stdin=program)
    if limit and done.rc == TIMED_OUT:
        raise TaskFailed("the module did not finish within its async limit")
    progress = {"started": True, "finished": True} if limit else {}
    return result_of(done.rc, done.stdout, done.stderr) | progress


def _secrets(value: Any, names: frozenset[str], is_secret: bool = False) -> Iterator[str]:
    if isinstance(value, Mapping):
        for name, member in value.items():
            yield from _secrets(member, names, is_secret or name in names)
    elif isinstance(value, list | tuple):
        for member in value:
            yield from _secrets(member, names, is_secret)
    elif is_secret and not isinstance(value, bool | None):
        yield str(value)
