"""What is known of one CDI specification, and how to have nvidia-ctk write its like."""

import re

from tfprov.gpu.releases.gpus import Record
from tfprov.gpu.releases.versions import below

GPU_KIND = "nvidia.com/gpu"
NAMINGS = {
    "index": re.compile(r"\d+(:\d+)?"),
    "type-index": re.compile(r"gpu\d+|mig\d+:\d+"),
    "uuid": re.compile(r"(GPU|MIG)-.+"),
}


class CdiSpec(Record):
    path: str
    kind: str = GPU_KIND
    cdi_version: str = ""
    devices: tuple[str, ...] = ()
    driver_versions: tuple[str, ...] = ()
    """Those in the names of the libraries that it mounts."""
    missing: tuple[str, ...] = ()
    """The files that it names and the host lacks."""

    def fault(self, driver: str | None) -> str | None:
        if others := [it for it in self.driver_versions if driver and it != driver]:
            return f"is for driver {others[0]}"
        return f"names the missing {self.missing[0]}" if self.missing else None

    @property
    def suits_old_engines(self) -> bool:
        """CDI 0.7 added groups for devices, and an engine from before it rejects the whole file."""
        return not re.fullmatch(r"\d+(\.\d+)*", self.cdi_version) or below(self.cdi_version, "0.7")

    @property
    def own_names(self) -> list[str]:
        """The names of devices that nvidia-ctk would not give."""
        known = [*NAMINGS.values(), re.compile("all")]
        return [name for name in self.devices if not any(it.fullmatch(name) for it in known)]

    @property
    def rewriting(self) -> str:
        lost = ", ".join(self.own_names)
        return f"write {self.path} for the loaded driver" + (
            f"; its devices {lost} get nvidia-ctk's names, and stay only in a backup" * bool(lost)
        )

    @property
    def options(self) -> list[str]:
        namings = [name for name, it in NAMINGS.items() if any(map(it.fullmatch, self.devices))]
        vendor, _, class_ = self.kind.partition("/")
        kind = [] if self.kind == GPU_KIND else [f"--vendor={vendor}", f"--class={class_}"]
        return [*(f"--device-name-strategy={name}" for name in namings), *kind]
