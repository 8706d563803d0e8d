"""Chooses a version of each collection that suits all that ask for it, and fetches those."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import count
from pathlib import Path

from tfprov.digests import file_digest
from tfprov.errors import InputError, NotFound, Position
from tfprov.language.loader import Loader
from tfprov.role_install import lock, manifests, versions
from tfprov.role_install.fetching import UNREADABLE, fetch, reading, unpack
from tfprov.role_install.galaxy import Server
from tfprov.role_install.lock import Pin
from tfprov.role_install.manifests import Manifest
from tfprov.role_install.placing import Destination, Installed, refuse_if_changed
from tfprov.role_install.requirements import Requirement, collection_requirement
from tfprov.role_install.servers import Servers

MAX_TRIES = 10_000


@dataclass(frozen=True)
class Candidate:
    """One version of a collection."""

    manifest: Manifest
    need: Requirement
    prepare: Callable[[], Installed]

    @property
    def dependencies(self) -> list[Requirement]:
        position = Position(f"{self.manifest.name} {self.manifest.version}")
        return [
            collection_requirement({"name": name, "version": wanted}, self.need.base, position)
            for name, wanted in self.manifest.dependencies.items()
        ]


Choice = dict[str, Candidate]


class CollectionFetcher:
    def __init__(
        self,
        destination: Destination,
        locked: Mapping[str, Pin],
        servers: Servers,
        loader: Loader,
        update: bool,
    ) -> None:
        self.destination, self.locked, self.servers = destination, locked, servers
        self.loader, self.update = loader, update
        # The search comes back to the same questions.
        self._brought_by = cache(self._bring)
        self._versions = cache(lambda server, name: server.collection_versions(name))
        self._release = cache(lambda server, *which: server.collection_release(*which))
        self._tries = count()
        self._obstacle: InputError | None = None

    def fetch_all(self, needs: Sequence[Requirement]) -> list[Installed]:
        if (choice := self._choose(list(needs), {})) is None:
            assert self._obstacle
            raise self._obstacle
        return [candidate.prepare() for candidate in choice.values()]

    def _choose(self, needs: list[Requirement], chosen: Choice) -> Choice | None:
        """Take the best version of one more collection, and the next best if that leads nowhere."""
        if next(self._tries) > MAX_TRIES and self._obstacle:
            raise self._obstacle
        needs, chosen = list(needs), dict(chosen)
        for need in needs:  # Grows. What has a location of its own leaves nothing to choose.
            for candidate in self._brought_by(need) if need.kind != "galaxy" else ():
                if (name := candidate.manifest.name) not in chosen:
                    chosen[name] = candidate
                    needs += candidate.dependencies
                elif need.is_named_by_user and chosen[name].need != need:
                    message = f"{name} also comes from {chosen[name].need.position}"
                    raise InputError(message, need.position, "Name it once.")
        ranges: dict[str, list[Requirement]] = {}
        for need in needs:
            if need.kind == "galaxy":
                ranges.setdefault(need.name, []).append(need)
        for name in sorted(ranges.keys() & chosen.keys()):
            if not _suits(version := chosen[name].manifest.version, ranges[name]):
                self._note(f"{name} {version} does not suit all that ask for it", ranges[name])
                return None
        if not (asking := next((ranges[name] for name in ranges if name not in chosen), None)):
            return chosen
        for candidate in self._candidates(asking):
            more = {candidate.manifest.name: candidate}
            if choice := self._choose([*needs, *candidate.dependencies], chosen | more):
                return choice
        return None

    def _note(self, problem: str, asking: list[Requirement]) -> None:
        """Keep the first obstacle, which is the one that the best versions met."""
        wishes = "; ".join(f"{need.position} asks for {need.version or 'any'}" for need in asking)
        self._obstacle = self._obstacle or NotFound(problem, asking[0].position, f"{wishes}.")

    def _candidates(self, asking: list[Requirement]) -> Iterator[Candidate]:
        """Yield what is pinned, and then each server's versions from the newest."""
        need = asking[0]  # The user's own entry, if there is one.
        pin = self.locked.get(need.name)
        if not need.is_named_by_user:
            need = replace(need, version="")  # Its pin outlasts a change in who depends on it.
        if not (pin and need.is_pinned_by(pin) and _suits(pin.release, asking)):
            pin = None
        if kept := pin and self._kept(need.name, pin, need):
            yield kept
        servers = self.servers.asked_for(need.server, need.position)
        favourite = pin.release if pin else self._left_by_ansible_galaxy(need)
        if favourite and not kept and _suits(favourite, asking):
            having = (each for each in servers if favourite in self._versions(each, need.name))
            if server := next(having, None):
                yield self._on_server(server, favourite, need, pin)
            elif pin:
                hint = "The lock file pins it; --update moves on."
                raise NotFound(f"no server has {need.name} {favourite}", need.position, hint)
        takes_prereleases = any(versions.names_prerelease(each.version) for each in asking)
        for server in servers:
            for version in sorted(self._versions(server, need.name), key=versions.order)[::-1]:
                is_taken = takes_prereleases or not versions.is_prerelease(version)
                if is_taken and version != favourite and _suits(version, asking):
                    yield self._on_server(server, version, need, None)
        is_known = any(self._versions(server, need.name) for server in servers)
        what = f"no version of {need.name} that suits" if is_known else f"no {need.name}"
        self._note(f"there is {what} on {', '.join(server.url for server in servers)}", asking)

    def _on_server(
        self, server: Server, version: str, need: Requirement, pin: Pin | None
    ) -> Candidate:
        release = self._release(server, need.name, version)
        manifest = Manifest(need.name, version, release.dependencies)
        return Candidate(manifest, need, partial(self._download, server, manifest, need, pin))

    def _left_by_ansible_galaxy(self, need: Requirement) -> str | None:
        """A lab that comes from Ansible starts with the version that it has."""
        place = self.destination.place(need.name)
        if not (self.update or lock.read_receipt(place)):
            with suppress(InputError, *UNREADABLE):
                return manifests.read_manifest(place, need.position).version
        return None

    def _kept(self, name: str, pin: Pin, need: Requirement) -> Candidate | None:
        if not (kept := self.destination.kept(name, pin)):
            return None
        with reading(need):
            manifest = manifests.read_manifest(self.destination.place(name), need.position)
        return Candidate(replace(manifest, name=name, version=pin.release), need, lambda: kept)

    def _download(
        self, server: Server, manifest: Manifest, need: Requirement, pin: Pin | None
    ) -> Installed:
        release = self._release(server, manifest.name, manifest.version)
        scratch = self.destination.scratch()
        with reading(need):
            archive = server.download(release.download_url, scratch / "archive")
            if file_digest(archive) != release.sha256.lower():
                raise ValueError("the download does not have the checksum that the server gave")
            manifests.verify(tree := unpack(archive, scratch))
            found = manifests.read_manifest(tree, need.position)
            if (found.name, found.version) != (manifest.name, manifest.version):
                raise ValueError(f"the server sent {found.name} {found.version}")
        return self._offer(manifest, tree, None, need, pin)

    def _bring(self, need: Requirement) -> list[Candidate]:
        """Return the collections in a git repository, an archive or a folder."""
        pins = {name: pin for name, pin in self.locked.items() if need.is_pinned_by(pin)}
        kept = [self._kept(name, pin, need) for name, pin in pins.items()]
        if pins and all(kept):
            return list(filter(None, kept))
        scratch = self.destination.scratch()
        top, commit = fetch(need, next((pin.commit for pin in pins.values()), None), scratch)
        candidates = []
        with reading(need):
            for number, tree in enumerate(manifests.collections_under(top / need.subfolder)):
                if (tree / manifests.MANIFEST).exists():
                    manifests.verify(tree)
                else:
                    manifests.build(tree, scratch / str(number), need.public_source, self.loader)
                    tree = scratch / str(number)
                manifest = manifests.read_manifest(tree, need.position)
                _refuse_unless_asked_for(manifest, need)
                prepare = partial(
                    self._offer, manifest, tree, commit, need, pins.get(manifest.name)
                )
                candidates.append(Candidate(manifest, need, prepare))
        if not candidates:
            message = f"{need.public_source} holds no collection: it has no {manifests.SOURCE}"
            raise InputError(message, need.position)
        return candidates

    def _offer(
        self, manifest: Manifest, tree: Path, commit: str | None, need: Requirement, pin: Pin | None
    ) -> Installed:
        revision = commit or lock.digest_of(tree)
        refuse_if_changed(pin, revision, f"{manifest.name} {manifest.version}", need.position)
        pin = Pin(need.public_source, need.version, revision, manifest.version)
        return self.destination.offer(manifest.name, pin, tree)


def _suits(version: str, asking: list[Requirement]) -> bool:
    return all(versions.meets(version, need.version) for need in asking)


def _refuse_unless_asked_for(manifest: Manifest, need: Requirement) -> None:
    """The `version` of a git repository is a branch, tag or commit."""
    has_version = need.kind == "git" or versions.meets(manifest.version, need.version)
    if need.name not in ("", manifest.name) or not has_version:
        message = f"{need.public_source} holds {manifest.name} {manifest.version}"
        raise InputError(f"{message}, which is not what this asks for", need.position)
