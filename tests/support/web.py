"""A web server on a folder, with a few paths that answer in special ways."""

import json
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

LOGIN = "Basic YWRtaW46c2VzYW1l"  # admin:sesame


class Handler(SimpleHTTPRequestHandler):
    def answer(self, status, body=b"", **headers):
        self.send_response(status)
        for name, value in ({"Content_Length": len(body)} | headers).items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        self.wfile.write(body * (self.command != "HEAD"))

    def echo(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        seen = {name: self.headers[name] for name in ("Content-Type", "Authorization", "X-Lab")}
        reply = json.dumps({"method": self.command, "body": body, **seen})
        self.answer(200, reply.encode(), Content_Type="application/json")

    def route(self, serve_file):
        self.server.requests.append(f"{self.command} {self.path}")
        path, _, query = self.path.partition("?")
        is_private = path.endswith("/private") or path.startswith("/locked/")
        match path.rpartition("/")[2]:
            case "echo":
                self.echo()
            case "moved":
                self.answer(302, Location=query or "echo")
            case "named":
                self.answer(200, b"named\n", Content_Disposition='attachment; filename="../n.txt"')
            case "bossy":
                flags = ("Deferred", "Skipped", "Waiting", "Unreachable", "Failed", "Changed")
                self.answer(200, **dict.fromkeys(flags, "yes"))
            case "cookies":
                self.answer(200, Set_Cookie="session=a=1; Path=/", set_cookie="theme=dark")
            case "truncated":
                self.answer(200, b"half", Content_Length=8)
            case _ if is_private and self.headers["Authorization"] != LOGIN:
                self.answer(401, WWW_Authenticate='Basic realm="lab"')
            case "private":
                self.echo()
            case _:
                serve_file()

    def do_HEAD(self):
        self.route(super().do_HEAD)

    def do_GET(self):
        self.route(super().do_GET)

    do_POST = do_PUT = do_DELETE = do_GET

    def log_message(self, *args):
        pass


@contextmanager
def serving(folder, requests=None):
    """Yield the server's URL. Each request's method and path are added to `requests`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as server:
        server.requests = [] if requests is None else requests
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
