"""Gives an environment the versions of its lock, or chooses them on it and records them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from tfprov.api.module import Context, Plan, Result
from tfprov.errors import TaskFailed
from tfprov.gpu.environments.environment import Venv
from tfprov.gpu.environments.lock_file import LockFile, Update, named_in
from tfprov.gpu.environments.rules.lock import Kind, Pin, Section, list_digest, to_keep
from tfprov.gpu.environments.rules.requirements import applying
from tfprov.gpu.environments.rules.requirements_file import Entry, PackageList
from tfprov.gpu.environments.wanted import Wanted
from tfprov.hosts.host import Host, HostView


@dataclass(frozen=True)
class Locking:
    context: Context
    venv: Venv
    wanted: Wanted
    file: LockFile
    update: Update

    @cached_property
    def kind(self) -> Kind:
        machine, limits = self.venv.platform["platform_machine"], " ".join(self.wanted.limits)
        return Kind(self.venv.python_version, machine, self.wanted.framework.build, limits)

    @cached_property
    def digest(self) -> str:
        constraints = (entry.text for entry in self.wanted.listed.constraints)
        return list_digest(self.wanted.requirements, constraints)

    @property
    def named(self) -> set[str]:
        return named_in(self.update)

    @property
    def is_updating(self) -> bool:
        return bool(self.update) and self.kind not in self.file.recorded

    def plan(self, host: HostView) -> Plan:
        if following := self._following(host):
            return following

        def apply(host: Host) -> Result:
            with self.file.turn(self.context):
                if not (following := self._following(host)):
                    return self._record(host)
            return {"msg": "", **following.run(host)}

        work = self._choosing(host).result.get("msg")
        steps = filter(None, [work, f"record the versions in {self.file.path}"])
        return Plan({"msg": ", and ".join(steps)}, apply)

    def _pins(self) -> Mapping[str, Pin] | None:
        section = self.file.read().get(self.kind)
        if section is None or section.list_digest != self.digest or self.is_updating:
            return None
        return section.pins

    def _following(self, host: HostView) -> Plan | None:
        """Return the plan that obeys the lock, unless the lock has something to learn."""
        if (pins := self._pins()) is None:
            return None
        wanted = self.wanted.with_all(pins)
        if self.wanted.in_use(host, self.venv).keys() <= pins.keys() or wanted.missing(
            host, self.venv
        ):
            return self._installing(host, wanted)
        return None

    def _installing(self, host: HostView, wanted: Wanted) -> Plan:
        context = self.context
        return self.venv.guarded(host, context, lambda host, venv: wanted.plan(host, context, venv))

    def _kept(self) -> dict[str, Pin]:
        if self.is_updating and self.update is True:
            return {}
        wanted = self.wanted
        demands = [*wanted.requirements, *wanted.constraints, *wanted.framework.held]
        pins = to_keep(self.file.read(), self.kind, applying(demands, self.venv.platform))
        freed = self.named if self.is_updating else set()
        # A changed list may name another branch, so only an unchanged one keeps its commits.
        is_same_list = any(each.list_digest == self.digest for each in self.file.read().values())
        return {
            name: pin
            for name, pin in pins.items()
            if name not in freed and (is_same_list or not pin.is_direct)
        }

    def _choosing(self, host: HostView) -> Plan:
        """Plan to install the list with as many of the recorded versions as can stay."""
        context, kept = self.context, self._kept()
        # The framework's dependencies are to keep their versions too.
        held = map(Entry, self.wanted.framework.held)
        listed = replace(self.wanted.listed, requirements=[*self.wanted.listed.requirements, *held])
        free = replace(self.wanted, listed=listed)
        strict = free.within(kept)

        def planner(host: HostView, venv: Venv) -> Plan:
            if self.is_updating:
                install, failure = strict.install(upgrade=True), "pip could not update the packages"
                return Plan(
                    {"msg": f"look for newer packages for {venv.path}"},
                    lambda host: install.run(host, context, venv, failure),
                )
            plan = strict.plan(host, context, venv)

            def apply(host: Host) -> None:
                try:
                    plan.run(host)
                except TaskFailed:
                    # pip keeps what is installed wherever it can, so start from the lock.
                    if self.kind in self.file.read():
                        bare = PackageList(options=[] if listed.checks_hashes else listed.options)
                        replace(free, listed=bare).with_all(kept).plan(host, context, venv).run(
                            host
                        )
                    free.plan(host, context, venv).run(host)

            return replace(plan, apply=apply) if plan.apply and kept else plan

        return self.venv.guarded(host, context, planner)

    def _record(self, host: Host) -> Result:
        lock, kept, warnings = self.file.read(), self._kept(), []
        before = self.wanted.in_use(host, self.venv)
        self._choosing(host).run(host)
        pins = self.wanted.in_use(host, self.venv)
        moved = [
            f"{name} {pin.version} for {kept[name].version}"
            for name, pin in sorted(pins.items())
            if kept.get(name, pin).version != pin.version
        ]
        stays = self.kind in lock and (self.wanted.framework.is_due or self._pins() is not None)
        section = Section(self.digest, (kept if stays else {}) | pins)
        changed = self.file.record(self.kind, section) or pins != before
        if moved:
            problem = f"not all versions in {self.file.path} could stay for {self.kind}"
            warnings.append(f"{problem}. It now has {', '.join(moved)}.")
        if unknown := sorted(self.named - pins.keys()):
            warnings.append(f"venv_lock_update: {self.file.path} has no {', '.join(unknown)}")
        return {"changed": changed, "warnings": warnings} | ({} if changed else {"msg": ""})
