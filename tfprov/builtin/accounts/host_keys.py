"""The lines of a known_hosts file, for editing it. What is no entry is left as it is."""

import base64
import hmac
import os
import re
from contextlib import suppress
from typing import NamedTuple, Self

HASHED = "|1|"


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
        """Whether ssh would use it for this host."""
        if self.is_hashed:
            with suppress(ValueError):
                return self.hosts == hashed(name, base64.b64decode(self.hosts.split("|")[2]))
            return False
        found = [each for each in self.hosts.lower().split(",") if _covers(each, name)]
        return bool(found) and not any(each.startswith("!") for each in found)

    def names(self, name: str) -> bool:
        """Whether it is for this host by name, and not by a pattern that others rely on too."""
        return self.is_for(name) if self.is_hashed else name in self.hosts.lower().split(",")


def hashed(name: str, salt: bytes | None = None) -> str:
    salt = salt or os.urandom(20)
    parts = salt, hmac.digest(salt, name.encode(), "sha1")
    return HASHED + "|".join(base64.b64encode(part).decode() for part in parts)


def _covers(pattern: str, name: str) -> bool:
    wild = re.escape(pattern.removeprefix("!")).replace(r"\*", ".*").replace(r"\?", ".")
    return bool(re.fullmatch(wild, name))
