"""Writes a CDI specification for the loaded driver."""

import posixpath

from tfprov.builtin.files.content import Content
from tfprov.builtin.files.ensure import File
from tfprov.gpu.driver.remote import cdi as remote
from tfprov.gpu.driver.rules.cdi_spec import CdiSpec
from tfprov.hosts.host import Host

SERVICE, SERVICES_SPEC = "nvidia-cdi-refresh.service", "/var/run/cdi/nvidia.yaml"
# As a variable, since releases from before this feature would refuse an option.
WITHOUT_GROUPS = {"NVIDIA_CTK_CDI_GENERATE_FEATURE_FLAGS": "no-additional-gids-for-device-nodes"}


def write(host: Host, spec: CdiSpec) -> None:
    """The old file stays as a backup, since it may have been edited. Engines do not read that."""
    if spec.path == SERVICES_SPEC and _service_rewrites(host):
        return
    env = WITHOUT_GROUPS if spec.suits_old_engines else {}
    content = Content.of(
        host.call(remote.generate, posixpath.basename(spec.path), spec.options, env)
    )
    File(spec.path, content, parents={}, first_mode=0o644, backup=True).plan(host).run(host)


def _service_rewrites(host: Host) -> bool:
    """The toolkit's own service comes first, as it has the admin's settings for its file."""
    before = host.read(SERVICES_SPEC)
    host.run(["systemctl", "restart", SERVICE], timeout=remote.GENERATE_SECONDS)
    return host.read(SERVICES_SPEC) != before
