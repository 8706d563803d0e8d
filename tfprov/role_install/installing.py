"""Fetches everything first, and only then replaces anything: a failure leaves what was there."""

from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from tfprov.language.collections import TREE, folder_of, search_path
from tfprov.language.config import Config
from tfprov.language.loader import Loader
from tfprov.role_install import lock
from tfprov.role_install.collections import CollectionFetcher
from tfprov.role_install.placing import Destination, Installed
from tfprov.role_install.requirements import read_requirements
from tfprov.role_install.roles import RoleFetcher
from tfprov.role_install.servers import Servers


@dataclass(frozen=True)
class Installer:
    requirements: Path
    config: Config
    loader: Loader
    roles_path: Path | None = None
    collections_path: Path | None = None
    server: str | None = None
    update: bool = False

    def install(self) -> list[Installed]:
        needs = read_requirements(self.requirements, self.loader)
        self.loader.raise_mistakes()
        lock_file = self.requirements.with_suffix(".lock")
        locked = lock.Lock() if self.update else lock.read_lock(lock_file, self.loader)
        common = Servers(self.config, self.server), self.loader, self.update
        role_folder, collection_folder = self._for_roles(), self._for_collections()
        with ExitStack() as stack:
            if needs.roles:
                stack.enter_context(role_folder.held())
            if needs.collections:
                stack.enter_context(collection_folder.held())
            others = [self._beside("roles"), *self.config.role_folders()]
            roles = RoleFetcher(role_folder, locked.roles, *common, others).fetch_all(needs.roles)
            fetcher = CollectionFetcher(collection_folder, locked.collections, *common)
            collections = fetcher.fetch_all(needs.collections)
            pins = lock.Lock(_pins(roles), _pins(collections))
            if pins != locked or (self.update and lock_file.exists()):
                lock.write_lock(lock_file, pins)
            for role in roles:
                role_folder.put(role, lock_file)
            for collection in collections:
                collection_folder.put(collection, lock_file)
        return [*roles, *collections]

    def _for_roles(self) -> Destination:
        folder = self.roles_path or next(iter(self.config.role_folders()), self._beside("roles"))
        return Destination(folder, folder.joinpath)

    def _for_collections(self) -> Destination:
        configured = next(iter(self.config.collection_paths()), self._beside("collections"))
        path = search_path((self.collections_path or configured).absolute())
        return Destination(path / TREE, lambda name: folder_of(name, path))

    def _beside(self, name: str) -> Path:
        """The file may lie in the project's `roles` or `collections`."""
        folder = self.requirements.parent
        return (folder.parent if folder.name in lock.SUBFOLDERS else folder) / name


def _pins(installed: list[Installed]) -> dict[str, lock.Pin]:
    return {each.name: each.receipt.pin for each in installed}
