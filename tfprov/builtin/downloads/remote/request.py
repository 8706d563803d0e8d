"""One HTTP request, whose answer is small enough to hold."""

from contextlib import closing
from typing import Any

from tfprov.hosts.agent.reading import reads
from tfprov.hosts.agent.runtime import Failure

MAX_BODY = 64 << 20


def request(
    url: str,
    method: str,
    headers: "dict[str, str]",
    timeout: float,
    validate_certs: bool,
    body: "bytes | None" = None,
    follow: bool = True,
) -> "dict[str, Any]":
    """Return `status` (-1 for no answer), `reason`, `url`, `redirected`, `headers` and `body`."""
    from http.client import HTTPException
    from urllib.error import HTTPError

    from tfprov.hosts.agent import web

    try:
        asked = web.address(url)
    except ValueError as error:
        raise Failure(str(error)) from None
    try:
        try:
            response = web.open_url(url, headers, timeout, validate_certs, method, body, follow)
        except HTTPError as error:
            response = error
        with closing(response):
            return dict(_answer(response), redirected=response.geturl() != asked)
    except (OSError, ValueError, HTTPException) as error:
        reason = str(getattr(error, "reason", error))
        return dict(status=-1, reason=reason, url=asked, redirected=False, headers={}, body=b"")  # noqa: C408


@reads
def get(url: str, method: str, headers: "dict[str, str]", **options: Any) -> "dict[str, Any]":
    if method not in ("GET", "HEAD"):
        raise Failure("{} may change what is on the server".format(method))
    return request(url, method, headers, **options)


def _answer(response: Any) -> "dict[str, Any]":
    body = response.read(MAX_BODY + 1)
    if len(body) > MAX_BODY:
        raise Failure("the answer is larger than 64 MiB; fetch it with get_url")
    if getattr(response, "length", 0):
        raise ConnectionError("the answer ended {} bytes early".format(response.length))
    return {
        "status": response.getcode() or 200,  # a file: URL has none
        "reason": getattr(response, "reason", "OK"),
        "url": response.geturl(),
        "headers": {name.lower(): value for name, value in response.headers.items()},
        "cookies": response.headers.get_all("set-cookie", []),
        "body": body,
    }
