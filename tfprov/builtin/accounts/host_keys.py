"""The lines of a known_hosts file, for editing it. What is no entry is left as it is."""

from typing import NamedTuple, Self

from tfprov.hosts.ssh.known_hosts import HASHED, KnownHosts, format_line


class HostKey(NamedTuple):
    marker: str
    """`@cert-authority`, `@revoked` or nothing."""
    hosts: str
    kind: str
    key: str

    @classmethod
    def of(cls, line: str) -> Self | None:
        words = line.split()
        marker = words.pop(0) if words and words[0].startswith("@") else ""
        return cls(marker, *words[:3]) if len(words) > 2 and not words[0].startswith("#") else None

    @property
    def is_hashed(self) -> bool:
        return self.hosts.startswith(HASHED)

    def is_for(self, name: str) -> bool:
        """Whether ssh would use it for this host, whether or not the key itself is sound."""
        return bool(KnownHosts(f"{self.hosts} {self.kind} AAAA", "").find(name))

    def names(self, name: str) -> bool:
        """Whether it is for this host by name, and not by a pattern that others rely on too."""
        return self.is_for(name) if self.is_hashed else name in self.hosts.lower().split(",")

    def hashed(self, name: str) -> Self:
        return self._replace(hosts=format_line(name, self.kind, b"", hashed=True).split()[0])
