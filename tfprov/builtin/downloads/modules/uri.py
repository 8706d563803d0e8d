import json
import time
from contextlib import suppress
from typing import Annotated, Any, Literal
from urllib.parse import urlencode, urljoin

from pydantic import BeforeValidator

from tfprov.api.module import Context, Plan, Result, Text, TextList
from tfprov.builtin.commands.running import Guarded
from tfprov.builtin.downloads.http import WebClient, request
from tfprov.builtin.downloads.transfer import file_name
from tfprov.builtin.files.attributes import HostPath
from tfprov.builtin.files.content import Content
from tfprov.builtin.files.ensure import File
from tfprov.errors import TaskFailed
from tfprov.hosts.host import Host, HostView

CONTENT_TYPES = {"json": "application/json", "form-urlencoded": "application/x-www-form-urlencoded"}
OLD_POLICIES = {"True": "all", "yes": "all", "urllib2": "all", "False": "none", "no": "none"}
Policy = Annotated[
    Literal["safe", "all", "none"],
    BeforeValidator(lambda value: OLD_POLICIES.get(str(value), value)),
]


class Uri(WebClient, Guarded):
    """Has the host make an HTTP request. The result has `status`, `json` and the headers."""

    unsupported_arguments = (
        *WebClient.unsupported_arguments,
        "ca_path",
        "remote_src",
        "src",
        "unix_socket",
    )
    unsupported_choices = {"body_format": ("form-multipart",)}

    method: Text = "GET"
    """The request's method."""
    body: Any = None
    """The request's body."""
    body_format: Literal["raw", "json", "form-urlencoded"] = "raw"
    """How to write a `body` that is a list or a mapping. It also sets Content-Type."""
    status_code: TextList = ["200"]
    """The statuses that count as success."""
    return_content: bool = False
    """Put the answer's body in the result, as `content`."""
    follow_redirects: Policy = "safe"
    """`safe` follows them only for GET and HEAD."""
    dest: HostPath | None = None
    """A file to save the answer in, or the folder for it."""
    force: bool = False
    """Ask proxies for a fresh answer."""

    def plan(self, host: HostView, context: Context) -> Plan:
        if reason := self.skip_reason(host):
            return Plan({"stdout": f"skipped, since {reason}"})
        return Plan(apply=self._call, predictable=False)

    def _call(self, host: Host) -> Result:
        method, kind = self.method.upper(), CONTENT_TYPES.get(self.body_format)
        headers = ({"Content-Type": kind} if kind else {}) | self.all_headers
        headers = ({"Cache-Control": "no-cache"} if self.force else {}) | headers
        safe = self.follow_redirects == "safe" and method in ("GET", "HEAD")
        options = {"follow": safe or self.follow_redirects == "all", **self.connection}
        started = time.monotonic()
        answer = request(self.routed(host), self.url, method, headers, body=self._body(), **options)
        result, status = self._result(answer), answer["status"]
        result["elapsed"] = int(time.monotonic() - started)
        if str(status) not in self.status_code:
            expected = " or ".join(self.status_code)
            message = f"the status was {status} ({answer['reason']}), and not {expected}"
            raise TaskFailed(message, **result)
        result["msg"] = f"{answer['reason']} ({len(answer['body'])} bytes)"
        if self.dest and status != 304:
            name = file_name(self.url) or "index.html"
            content = Content.of(answer["body"])
            plan = File(self.dest, content, self.wanted, name, unsafe=self.unsafe_writes).plan(host)
            return result | plan.run(host)
        return result | {"changed": False}

    def _body(self) -> bytes | None:
        if self.body is None or isinstance(self.body, str):
            return None if self.body is None else self.body.encode()
        if self.body_format != "form-urlencoded":
            return json.dumps(self.body, default=str).encode()
        pairs = self.body if isinstance(self.body, dict) else [tuple(pair) for pair in self.body]
        return urlencode(pairs, doseq=True).encode()

    def _result(self, answer: dict[str, Any]) -> Result:
        headers = {name.replace("-", "_"): value for name, value in answer["headers"].items()}
        # A server's header must not pass for the task's own outcome.
        result = {name: value for name, value in headers.items() if not _is_reserved(name)}
        if "location" in result:
            result["location"] = urljoin(answer["url"], result["location"])
        result |= {"status": answer["status"], "url": answer["url"]}
        result["redirected"] = answer["redirected"]
        pairs = (cookie.partition(";")[0].partition("=") for cookie in answer.get("cookies", []))
        result["cookies"] = cookies = {name.strip(): value.strip() for name, _, value in pairs}
        result["cookies_string"] = "; ".join(f"{name}={value}" for name, value in cookies.items())
        text = answer["body"].decode(errors="replace")
        if self.return_content:
            result["content"] = text
        if "json" in headers.get("content_type", ""):
            with suppress(ValueError):
                result["json"] = json.loads(text)
        return result


def _is_reserved(name: str) -> bool:
    own = ("changed", "failed", "msg", "message", "warnings")
    return name in own or name.startswith(("ansible_", "_"))
