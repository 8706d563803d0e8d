from typing import ClassVar

from tfprov.api.module import Context, Module, Plan
from tfprov.builtin.files.attributes import Algorithm, HostPath
from tfprov.builtin.files.remote.stat import status
from tfprov.hosts.host import HostView


class Stat(Module):
    """Describes a path, as `stat` in the result: `exists`, `isdir`, `mode`, `size` and so on."""

    prefetchable = True
    aliases: ClassVar = {
        **dict.fromkeys(("dest", "name"), "path"),
        **dict.fromkeys(("checksum", "checksum_algo"), "checksum_algorithm"),
        **dict.fromkeys(("mime", "mime_type", "mime-type"), "get_mime"),
        **dict.fromkeys(("attr", "attributes"), "get_attributes"),
    }

    path: HostPath
    """The path to look at."""
    follow: bool = False
    """Describe what a link points to."""
    get_checksum: bool = True
    """Add a file's `checksum`."""
    checksum_algorithm: Algorithm = "sha1"
    """The kind of checksum."""
    get_mime: bool = True
    """Add `mimetype` and `charset`, which are `unknown` on a host without file(1)."""
    get_attributes: bool = True
    """Add `attr_flags`, the letters that lsattr(1) shows, and `attributes`, such as `immutable`."""
    get_selinux_context: bool = False
    """Add `selinux_context`: the user, role, type and level of the label, or three nulls."""

    def plan(self, host: HostView, context: Context) -> Plan:
        algorithm = self.checksum_algorithm if self.get_checksum else None
        extras = self.get_mime, self.get_attributes, self.get_selinux_context
        return Plan({"stat": host.call(status, self.path, self.follow, algorithm, *extras)})
