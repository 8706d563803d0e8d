"""Fetches the roles that are asked for, and those that they depend on."""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import yaml

from tfprov.drafts import store
from tfprov.errors import InputError, NotFound, Position
from tfprov.language.loader import Loader
from tfprov.language.preflights import GALAXY_RECEIPT
from tfprov.language.roles import is_role, yaml_file
from tfprov.language.source import expect_list, position_of
from tfprov.role_install import lock, versions
from tfprov.role_install.fetching import fetch, reading, unpack
from tfprov.role_install.galaxy import GalaxyRole, Server
from tfprov.role_install.lock import Pin
from tfprov.role_install.placing import Destination, Installed, refuse_if_changed
from tfprov.role_install.requirements import Requirement, needs_fetching, role_requirement
from tfprov.role_install.servers import Servers
from tfprov.values import as_text


@dataclass(frozen=True)
class RoleFetcher:
    destination: Destination
    locked: Mapping[str, Pin]
    servers: Servers
    loader: Loader
    update: bool
    other_folders: Sequence[Path]
    """Where else the lab keeps roles."""

    def fetch_all(self, needs: Sequence[Requirement]) -> list[Installed]:
        named_by_user = {need.name for need in needs}
        chosen: dict[str, Requirement] = {}
        roles: list[Installed] = []
        # A bare Galaxy name waits its turn, since another role may say where it is to come from.
        waiting, bare = deque(needs), deque[Requirement]()
        while waiting or bare:
            is_bare = not waiting
            need = (waiting or bare).popleft()
            if is_bare and (need.name in chosen or self._is_the_labs(need.name)):
                continue
            if need.name in chosen:
                _refuse_conflict(chosen[need.name], need)
                continue
            chosen[need.name] = need
            roles.append(role := self._prepare(need))
            for each in self._dependencies(role.fetched or self.destination.place(need.name), need):
                is_a_name = each.source == each.name
                if each.name not in named_by_user and not (is_a_name and each.kind == "folder"):
                    (bare if is_a_name and not each.version else waiting).append(each)
        return roles

    def _is_the_labs(self, name: str) -> bool:
        """Whether a dependency is at hand, so that a stranger's of that name must not come in."""
        place = self.destination.place(name)
        if name in self.locked or lock.read_receipt(place) or (place / GALAXY_RECEIPT).exists():
            return False
        return any(is_role(at / name) for at in (self.destination.folder, *self.other_folders))

    def _prepare(self, need: Requirement) -> Installed:
        pin = self.locked.get(need.name)
        if pin and not need.is_pinned_by(pin):
            pin = None
        if kept := self.destination.kept(need.name, pin):
            return kept
        commit = pin.commit if pin else None
        if need.kind == "galaxy":
            wanted = pin.release if pin else need.version or self._left_by_ansible_galaxy(need)
            tree, commit, release = self._from_galaxy(need, wanted, commit)
        else:
            (tree, commit), release = fetch(need, commit, self.destination.scratch()), ""
        if not is_role(tree):
            message = f"{need.public_source} holds no role: it has no tasks or meta"
            raise InputError(message, need.position)
        revision = commit or lock.digest_of(tree)
        refuse_if_changed(pin, revision, need.public_source, need.position)
        if release:  # As ansible-galaxy does: it marks a role as one that was written for Ansible.
            (tree / GALAXY_RECEIPT).parent.mkdir(exist_ok=True)
            store(tree / GALAXY_RECEIPT, yaml.safe_dump({"version": release}))
        pin = Pin(need.public_source, need.version, revision, release)
        return self.destination.offer(need.name, pin, tree)

    def _left_by_ansible_galaxy(self, need: Requirement) -> str:
        """A lab that comes from Ansible starts with the release that it has."""
        place = self.destination.place(need.name)
        if not (self.update or lock.read_receipt(place)):
            with suppress(InputError):
                noted = self.loader.variables(place / GALAXY_RECEIPT)
                return str(as_text(noted.get("version") or ""))
        return ""

    def _from_galaxy(
        self, need: Requirement, wanted: str, commit: str | None
    ) -> tuple[Path, str | None, str]:
        """Return the files, their commit if they came by git, and the name of the release."""
        server, role = self._look_up(need)
        releases, scratch = server.role_releases(role), self.destination.scratch()
        branch = role.github_branch or "HEAD"
        newest = sorted(releases, key=versions.order, reverse=True)
        wanted = wanted or min(newest, key=versions.is_prerelease, default=branch)
        if wanted in releases and (link := releases[wanted].download_url) and not commit:
            with reading(need):
                return unpack(server.download(link, scratch / "archive"), scratch), None, wanted
        if releases and wanted not in (*releases, branch, "master", "main") and not commit:
            hint = f"Its newest are: {', '.join(newest[:5])}."
            raise NotFound(f"{need.source} has no release '{wanted}'", need.position, hint)
        # A branch moves on, so only git can bring the same files again.
        url = f"https://github.com/{role.github_user}/{role.github_repo}.git"
        by_git = replace(need, kind="git", source=url, version=wanted)
        return *fetch(by_git, commit, scratch), wanted

    def _look_up(self, need: Requirement) -> tuple[Server, GalaxyRole]:
        servers = self.servers.asked_for()
        for server in servers:
            if role := server.role(need.source):
                return server, role
        asked = ", ".join(server.url for server in servers)
        hint = "If it is a collection, name it under `collections:`."
        raise NotFound(f"there is no role '{need.source}' on {asked}", need.position, hint)

    def _dependencies(self, role: Path, need: Requirement) -> Iterator[Requirement]:
        for stem in ("main", "requirements"):
            if not (path := yaml_file(role / "meta" / stem)):
                continue
            start = Position(f"{need.name}/meta/{path.name}")
            document = self.loader.parse(self.loader.read(path), start.file)
            if isinstance(document, dict):
                document = document.get("dependencies" if stem == "main" else "roles")
            for entry in filter(needs_fetching, expect_list(document, "dependencies", start)):
                yield role_requirement(entry, need.base, position_of(entry, start))


def _refuse_conflict(first: Requirement, second: Requirement) -> None:
    if first != second:
        message = (
            f"role '{first.name}' is wanted from another source or version at {first.position}"
        )
        raise InputError(message, second.position, "Name it once in your requirements; that wins.")
