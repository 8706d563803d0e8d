"""Where a tool's defaults are kept: the script for login shells, and the links to its command."""

import shlex

from tfprov.api.module import Context, Plan
from tfprov.api.plans import together
from tfprov.builtin.files.editing import Edit
from tfprov.builtin.files.remote import entries
from tfprov.gpu.prefixes import prefix
from tfprov.hosts.agent.paths import literal
from tfprov.hosts.host import HostView

HEADING = "# Written by tfprov."
PROFILES = (".bash_profile", ".bash_login", ".profile")


def script(host: HostView, name: str) -> str:
    return f"{prefix.home(host)}/{name}.sh" if host.user.uid else f"/etc/profile.d/tfprov-{name}.sh"


def profiles(host: HostView) -> list[str]:
    """bash reads only the first that exists."""
    return [f"{host.user.home}/{name}" for name in PROFILES]


def line_that_reads(path: str) -> str:
    return f"[ ! -f {shlex.quote(path)} ] || . {shlex.quote(path)}"


def commands_folder(host: HostView) -> str:
    return f"{host.user.home}/.local/bin" if host.user.uid else "/usr/local/bin"


def drop_script(host: HostView, context: Context, name: str, signs: list[str]) -> Plan:
    """Take a login default back if it has one of the `signs` of this version."""
    path = script(host, name)
    text = (host.read(path) or b"").decode(errors="replace")
    if not (text.startswith(HEADING) and any(sign in text for sign in signs)):
        return Plan()

    def without_line(profile: str) -> str:
        return profile.replace(line_that_reads(path) + "\n", "")

    read = filter(host.stat, profiles(host) if host.user.uid else [])
    edits = [Edit(profile, without_line).plan(host, context) for profile in read]
    return together(*edits, _deleting(path), result=_deleting(path).result)


def drop_link(host: HostView, name: str, targets: list[str]) -> Plan:
    path = f"{commands_folder(host)}/{name}"
    found = host.stat(path)
    return _deleting(path) if found and found.target in targets else Plan()


def _deleting(path: str) -> Plan:
    return Plan({"msg": f"delete {path}"}, lambda host: host.call(entries.remove, literal(path)))
