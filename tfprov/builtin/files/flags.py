"""The flags of chattr(1), which Ansible calls a file's `attributes`."""

from dataclasses import replace

from tfprov.api import plans
from tfprov.api.module import Diff, Plan, Result
from tfprov.hosts.host import Host, HostView

SET_BY_THE_FILE_SYSTEM = set("eEINV")


def with_flags(plan: Plan, view: HostView, path: str, asked: str) -> Plan:
    """Have the plan for a file set its flags too. That comes last, since new content has none."""
    if not plan.apply and not _changes(view, path, asked):
        return plan

    def apply(host: Host) -> Result:
        done = plan.run(host)
        if changes := _changes(host, path, asked):
            plans.run(host, ["chattr", *changes, "--", path])
        return done | {"changed": True}

    diff = plan.diff or (lambda: [Diff(path, "", f"attributes: {asked}\n")])
    return replace(plan, apply=apply, diff=diff)


def _changes(host: HostView, path: str, asked: str) -> list[str]:
    listed = host.query(["lsattr", "-d", "--", path])
    present = set(listed.check(listed.stderr.strip()).stdout.partition(" ")[0]) - {"-"}
    letters = set(asked.lstrip("+-="))
    wanted = {"+": present | letters, "-": present - letters}.get(
        asked[0], letters | present & SET_BY_THE_FILE_SYSTEM
    )
    return [f"-{each}" for each in present - wanted] + [f"+{each}" for each in wanted - present]
