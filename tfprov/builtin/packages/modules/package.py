from pydantic import field_validator

from tfprov.api.module import Context, Plan, Text
from tfprov.builtin.packages.modules.apt import Apt
from tfprov.errors import TaskFailed
from tfprov.hosts.host import HostView
from tfprov.names import short_name


class Package(Apt):
    """Install or remove packages with the host's package manager, which must be apt."""

    unsupported_arguments = (
        *("allowerasing", "disable_excludes", "disable_gpg_check", "disable_recommends"),
        *("disablerepo", "enablerepo", "exclude", "install_weak_deps", "nobest", "security"),
        *("skip_broken", "best", "bugfix", "cacheonly", "conf_file", "disable_plugin"),
        *("download_dir", "download_only", "enable_plugin", "installroot", "list", "releasever"),
        *("sslverify", "update_only", "use_backend", "validate_certs", "extra_args", "oldpackage"),
    )

    use: Text = "auto"
    """The package manager: `auto` or `apt`."""

    @field_validator("state", mode="before")
    @classmethod
    def _in_apts_words(cls, state: object) -> object:
        return {"installed": "present", "removed": "absent"}.get(str(state), state)

    def plan(self, host: HostView, context: Context) -> Plan:
        if short_name("module", self.use) not in ("auto", "apt"):
            raise TaskFailed(f"tfprov has only apt, and not {self.use}")
        return super().plan(host, context)
