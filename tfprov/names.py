"""The one rule by which a full name, such as `ansible.builtin.copy`, means something of ours."""

from collections.abc import Mapping
from typing import Any, TypeVar

T = TypeVar("T")

BUILTIN, LEGACY, OURS = "ansible.builtin", "ansible.legacy", "tfprov"
POSIX, GENERAL = "ansible.posix", "community.general"
MOVED = {
    "module": {
        **dict.fromkeys(("authorized_key", "mount", "synchronize", "sysctl"), POSIX),
        **dict.fromkeys(("alternatives", "ini_file", "kernel_blacklist", "locale_gen"), GENERAL),
        **dict.fromkeys(("modprobe", "pam_limits", "timezone"), GENERAL),
    },
    "lookup": dict.fromkeys(("filetree", "flattened"), GENERAL),
}
"""What has left ansible-core for a collection. Ansible still knows it as `ansible.builtin.NAME`."""


def short_name(kind: str, name: str) -> str:
    """Drop a collection in which we have such a thing. Any other name is a stranger's: it stays."""
    collection, _, short = name.rpartition(".")
    is_ours = collection in (BUILTIN, LEGACY, OURS, MOVED.get(kind, {}).get(short))
    return short if is_ours else name


class Table(dict[str, T]):
    """Filters, tests or lookups. It lists their short names, and answers to their full ones too."""

    def __init__(self, kind: str, members: Mapping[str, T]) -> None:
        super().__init__(members)
        self._kind = kind

    def __contains__(self, name: object) -> bool:
        return super().__contains__(short_name(self._kind, str(name)))

    def __getitem__(self, name: str) -> T:
        return super().__getitem__(short_name(self._kind, name))

    def get(self, name: str, default: Any = None) -> Any:
        return super().get(short_name(self._kind, str(name)), default)
