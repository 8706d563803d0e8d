"""The HTTP client, of hosts and of the controller.

It brings in ssl and email, which are slow to import, so import it where it is called.
"""

import ssl
from typing import Any
from urllib.parse import quote, urlsplit
from urllib.request import HTTPRedirectHandler, HTTPSHandler, Request, build_opener

from tfprov.hosts.agent.logins import login_header, split_login

# Any other header may hold a secret, which is for the server that was named alone.
PUBLIC_HEADERS = (
    "accept", "accept-encoding", "accept-language", "cache-control", "content-type",
    "if-modified-since", "if-none-match", "if-range", "range", "user-agent",
)  # fmt: skip
USUAL_PORTS = {"http": 80, "https": 443}


def open_url(
    url: str,
    headers: "dict[str, str]",
    timeout: float,
    validate_certs: bool = True,
    method: str = "GET",
    body: "bytes | None" = None,
    follow: bool = True,
) -> Any:
    """Return urllib's response, or raise its errors. `timeout` is for silence.

    The proxy is the environment's. A login in the URL gives way to one in `headers`.
    """
    request = _request(url, headers, method, body)
    tls = HTTPSHandler(context=None if validate_certs else ssl._create_unverified_context())
    return build_opener(tls, _Redirects(request, follow)).open(request, timeout=timeout)


def address(url: str) -> str:
    """Return a URL as it is asked for: escaped, and without its login. Raise ValueError."""
    bare = split_login(url)[0]
    try:
        _server(bare)
    except ValueError:  # whose message would show the start of such a password
        raise ValueError(
            "the URL's port is no number; in a password, write / as %2F, ? as %3F and # as %23"
        ) from None
    return quote(bare, safe="%/:?#[]@!$&'()*+,;=~")


def _request(url: str, headers: "dict[str, str]", method: str, body: "bytes | None") -> Request:
    request = Request(address(url), body, login_header(*split_login(url)[1:]), method=method)
    request.add_header("User-Agent", "tfprov")
    for name, value in headers.items():
        request.add_header(name, value)
    return request


def _server(url: str) -> "tuple[str, str | None, int | None]":
    parts = urlsplit(url)
    return parts.scheme, parts.hostname, parts.port or USUAL_PORTS.get(parts.scheme)


def is_same_server(old: str, new: str) -> bool:
    """A server may also send its callers from HTTP to HTTPS, but not the other way."""
    before, after = _server(old), _server(new)
    return before == after or (before, after) == (("http", after[1], 80), ("https", after[1], 443))


class _Redirects(HTTPRedirectHandler):
    def __init__(self, first: Request, follow: bool) -> None:
        self._headers = dict(first.headers)  # before urllib adds the proxy's login
        self._follow = follow

    def redirect_request(self, req: Any, fp: Any, code: int, *rest: Any) -> Any:
        url = rest[-1]
        if not self._follow:
            return None
        if not is_same_server(req.full_url, url):
            self._headers = {
                name: value
                for name, value in self._headers.items()
                if name.lower() in PUBLIC_HEADERS
            }
        if code in (307, 308) or req.method == "HEAD":
            return _request(url, self._headers, req.method, req.data)
        return _request(url, self._headers, "GET", None)

    http_error_308 = HTTPRedirectHandler.http_error_302  # which Python has only from 3.11
