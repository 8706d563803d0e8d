import re
from dataclasses import replace
from typing import Self

from pydantic import model_validator

from tfprov.api.module import Context, Module, Plan, Result
from tfprov.builtin.downloads import transfer
from tfprov.builtin.packages import apt, dpkg
from tfprov.errors import TaskFailed, Waiting
from tfprov.gpu.containers.repository import Repository
from tfprov.gpu.containers.rules import packages
from tfprov.gpu.containers.rules.packages import PACKAGES
from tfprov.gpu.driver.examination import collect
from tfprov.gpu.driver.modules.nvidia_driver import OptionalText
from tfprov.gpu.driver.rules import in_use, safety
from tfprov.gpu.driver.rules.packages import is_driver_package
from tfprov.gpu.driver.rules.repairs import FinishDpkg
from tfprov.gpu.driver.rules.request import DriverRequest
from tfprov.hosts.host import Host, HostView

OPTIONS = ("--no-install-recommends", "--no-remove", "--allow-downgrades")


class NvidiaContainerToolkit(Module):
    """Installs the packages of NVIDIA's container toolkit, all at one version.

    It never changes the driver, and waits while a container uses a GPU. The role
    `nvidia_container_toolkit` is the usual way to call it.
    """

    version: OptionalText = None
    """Such as 1.17 or 1.17.8. Unset, the installed one stays, and a bare host gets the newest."""
    repository_url: OptionalText = None
    """A mirror of NVIDIA's .../libnvidia-container, for hosts whose sources lack the packages."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.version and not re.fullmatch(r"\d+\.\d+[\w.~+-]*", self.version):
            raise ValueError(f"'{self.version}' is not a version of the toolkit, such as 1.17.8")
        if self.repository_url and not transfer.is_url(self.repository_url):
            raise ValueError("repository_url must be a URL")
        return self

    def plan(self, host: HostView, context: Context) -> Plan:
        repository = Repository(self.repository_url)
        if packages.is_complete(dpkg.installed(host, PACKAGES), self.version):
            upkeep = repository.plan(host, context) if repository.is_kept(host) else Plan()
            return upkeep if upkeep.apply else Plan()
        _wait_for_containers(host)

        def apply(host: Host) -> Result:
            apt.require_root(host, "installing the container toolkit")
            self._provide_source(host, context, repository)
            request = self._request(host)
            changes = _without_driver(apt.simulate(host, request))
            apt.commit(host, context, replace(request, options=(*OPTIONS, "--download-only")))
            _wait_for_containers(host)  # one may have started meanwhile
            apt.commit(host, context, request)
            return {"msg": "\n".join(map(str, changes))}

        return Plan({"msg": f"install {', '.join(PACKAGES)} {self.version or ''}".strip()}, apply)

    def _provide_source(self, host: Host, context: Context, repository: Repository) -> None:
        if not (repository.is_kept(host) or repository.has_old_entries(host)):
            apt.update_what_answers(host, context)
            if _on_offer(host):
                return
        repository.plan(host, context).run(host)
        apt.update_what_answers(host, context)

    def _request(self, host: HostView) -> apt.Request:
        versions = _on_offer(host)
        version = packages.choose(versions, dpkg.installed(host, PACKAGES), self.version)
        if not versions:
            raise TaskFailed("no source offers the container toolkit: see `apt-get update`")
        if not version:
            raise TaskFailed(
                f"the host's sources have no container toolkit {self.version}, only"
                f" {', '.join(versions)}. In YAML, put a version such as 1.20 in quotes"
            )
        return apt.Request([f"{name}={version}" for name in PACKAGES], options=OPTIONS)


def _on_offer(host: HostView) -> list[str]:
    """List the versions that can be installed, the package manager's own choice first."""
    offers = apt.offers(host, PACKAGES).items()
    return packages.common_versions(
        {name: list(dict.fromkeys([it.candidate, *it.versions])) for name, it in offers}
    )


def _without_driver(changes: list[apt.Change]) -> list[apt.Change]:
    others = [it for it in changes if it.name not in PACKAGES and it.before != it.after]
    if driver := [str(it) for it in others if is_driver_package(it.name, it.after or "")]:
        raise TaskFailed(f"installing the toolkit would change the driver: {', '.join(driver)}")
    return changes


def _wait_for_containers(host: HostView) -> None:
    evidence = collect(host, ask_smi=False)
    against = in_use.gpu_containers(evidence)
    if not evidence.holders:  # then any user of the GPU is one that cannot be seen
        against += in_use.gpu_users(evidence)
    against += safety.obstacles(FinishDpkg(), evidence, DriverRequest())
    if against:
        raise Waiting(
            "installing the toolkit reloads systemd, which can take the GPU from a container;"
            f" it waits for {', '.join(map(str, dict.fromkeys(against)))}"
        )
