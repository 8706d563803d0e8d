"""What a Docker daemon needs before it can hand out GPUs."""

from typing import Literal

from tfprov.gpu.containers.rules.daemon_json import RUNTIME
from tfprov.gpu.releases.gpus import Record

Step = Literal["reload", "restart"]


class Docker(Record):
    is_installed: bool
    is_running: bool
    has_unit: bool
    has_snap: bool
    has_rootless: bool
    flags: str
    runtimes: tuple[str, ...] | None
    """None if the daemon did not answer."""
    default_runtime: str | None
    found_hook: bool | None

    def step(self, as_default: bool) -> Step | None:
        """A reload brings runtimes, but dockerd looks for the hook of --gpus only as it starts."""
        if not self.is_running:
            return None
        has_runtime = RUNTIME in (self.runtimes or ())
        if self.found_hook is False or not (self.found_hook or has_runtime):
            return "restart"
        if has_runtime and (self.default_runtime == RUNTIME or not as_default):
            return None
        return "reload"

    @property
    def notes(self) -> list[str]:
        snap = "the snap of Docker is left alone: it brings its own toolkit and settings"
        rootless = (
            "a rootless Docker is left alone: it reads its user's ~/.config/docker/daemon.json,"
            " and needs no-cgroups in /etc/nvidia-container-runtime/config.toml"
        )
        return [snap] * self.has_snap + [rootless] * self.has_rootless
