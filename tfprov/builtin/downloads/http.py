"""What the modules that talk to a web server have in common."""

from dataclasses import replace
from typing import Any, ClassVar, TypeVar

from tfprov.api.module import Text
from tfprov.builtin.downloads.remote import request as remote
from tfprov.builtin.files.attributes import ReplacesFile
from tfprov.hosts.agent.logins import login_header
from tfprov.hosts.host import Host, HostView

Viewed = TypeVar("Viewed", bound=HostView)


def request(
    host: HostView, url: str, method: str, headers: dict[str, str], **options: Any
) -> dict[str, Any]:
    """Have the host make one request. `remote/request.py` says what comes back."""
    if isinstance(host, Host):
        return host.call(remote.request, url, method, headers, **options)
    return host.call(remote.get, url, method, headers, **options)


class WebClient(ReplacesFile):
    """A module whose host asks a web server for something."""

    aliases: ClassVar = {
        "user": "url_username",
        "username": "url_username",
        "password": "url_password",
    }
    secret = frozenset({"url_password"})
    ignored_arguments: ClassVar[tuple[str, ...]] = ("force_basic_auth",)
    unsupported_arguments: ClassVar[tuple[str, ...]] = (
        *ReplacesFile.unsupported_arguments,
        *("ciphers", "client_cert", "client_key", "unredirected_headers", "use_gssapi"),
        *("decompress", "use_netrc"),
    )

    url: Text
    """The address, as the host reaches it."""
    headers: dict[str, Text] | None = None
    """More request headers."""
    url_username: Text | None = None
    """The user, for HTTP basic authentication."""
    url_password: Text | None = None
    """That user's password."""
    http_agent: Text = "tfprov"
    """The User-Agent header."""
    validate_certs: bool = True
    """Check the server's TLS certificate."""
    use_proxy: bool = True
    """Go through the proxy of the task's environment."""
    timeout: float = 30
    """The seconds of silence to put up with."""

    @property
    def all_headers(self) -> dict[str, str]:
        login = login_header(self.url_username or "", self.url_password or "")
        return {"User-Agent": self.http_agent, **login, **(self.headers or {})}

    def routed(self, host: Viewed) -> Viewed:
        """Return the host as it is to reach the server."""
        direct = {**host.environment, "no_proxy": "*"}
        return host if self.use_proxy else replace(host, environment=direct)

    @property
    def connection(self) -> dict[str, Any]:
        return {"timeout": self.timeout, "validate_certs": self.validate_certs}
