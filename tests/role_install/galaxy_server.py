"""A server with Galaxy's API, from which ansible-galaxy installs too. Its pages are short."""

import hashlib
import io
import json
import tarfile
import threading
from contextlib import contextmanager
from http.server import ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import yaml

from tests.support import web

PAGE = 2


def sha256(data):
    return hashlib.sha256(data).hexdigest()


def tarball(files):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as tar:
        for name, content in files.items():
            info = tarfile.TarInfo(name)
            if content is None:
                info.type, info.mode = tarfile.DIRTYPE, 0o755
            info.size = len(content or b"")
            tar.addfile(info, io.BytesIO(content or b""))
    return buffer.getvalue()


def says(text):
    return yaml.safe_dump([{"debug": {"msg": text}}]).encode()


def collection_files(name, version, dependencies=None):
    """Those of a built collection, whose role `hello` says its name and version."""

    def entry(path, content):
        is_file = content is not None
        sums = {"chksum_type": "sha256" if is_file else None}
        sums["chksum_sha256"] = sha256(content) if is_file else None
        return {"name": path, "ftype": "file" if is_file else "dir", **sums, "format": 1}

    files = dict.fromkeys(["roles", "roles/hello", "roles/hello/tasks"])
    files["roles/hello/tasks/main.yml"] = says(f"{name} {version}")
    listing = json.dumps({"files": [entry(*pair) for pair in files.items()], "format": 1}).encode()
    info = dict(zip(("namespace", "name"), name.split("."), strict=True))
    info |= {"version": version, "dependencies": dependencies or {}}
    manifest = {"collection_info": info, "file_manifest_file": entry("FILES.json", listing)}
    return {"MANIFEST.json": json.dumps(manifest).encode(), "FILES.json": listing, **files}


class Galaxy(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = self.download_url = f"http://127.0.0.1:{self.server_port}"
        self.roles, self.collections, self.downloads = {}, {}, {}
        self.login = None
        """The Authorization header that it asks for."""
        self.troubles = []
        """Statuses with which it answers the next requests."""
        self.requests = []
        """The target and the Authorization header of each."""

    def add_role(self, name, version, dependencies=()):
        meta = {"galaxy_info": {}, "dependencies": list(dependencies)}
        files = {"tasks/main.yml": says(f"{name} {version}")}
        files["meta/main.yml"] = yaml.safe_dump(meta).encode()
        file = f"{name}-{version}.tar.gz"
        self.downloads[file] = tarball({f"role-{version}/{at}": files[at] for at in files})
        release = {"name": version, "download_url": f"{self.download_url}/download/{file}"}
        self.roles.setdefault(name, []).append(release)

    def add_collection(self, name, version, dependencies=None, changed_files=None):
        file = f"{name.replace('.', '-')}-{version}.tar.gz"
        files = collection_files(name, version, dependencies) | (changed_files or {})
        self.downloads[file] = tarball(files)
        self.collections.setdefault(name, {})[version] = {
            "version": version,
            "href": f"/api/v3/collections/{name.replace('.', '/')}/versions/{version}/",
            "namespace": {"name": name.split(".")[0]},
            "collection": {"name": name.split(".")[1]},
            "download_url": f"{self.download_url}/download/{file}",
            "artifact": {"filename": file, "sha256": sha256(self.downloads[file])},
            "metadata": {"dependencies": dependencies or {}},
        }

    def content(self, path, query):
        start = int(query.get("offset", 0))

        def page(entries):
            has_more = start + PAGE < len(entries)
            return entries[start:][:PAGE], f"{path}?offset={start + PAGE}" if has_more else None

        match path.strip("/").split("/"):
            case ["api"]:
                return {"available_versions": {"v1": "v1/", "v3": "v3/"}}
            case ["api", "v1", "roles"]:
                name = f"{query['owner__username']}.{query['name']}"
                role = {"github_user": "lab", "github_repo": query["name"], "github_branch": "main"}
                found = [role | {"id": id} for id, each in enumerate(self.roles, 1) if each == name]
                return {"results": found, "next": None}
            case ["api", "v1", "roles", number, "versions"]:
                entries, link = page(list(self.roles.values())[int(number) - 1])
                return {"results": entries, "next_link": link}
            case ["api", "v3", "collections", namespace, name, *rest]:
                releases = self.collections[f"{namespace}.{name}"]
                if rest == ["versions"]:
                    entries, link = page([{"version": version} for version in releases])
                    return {"data": entries, "links": {"next": link}}
                return releases[rest[1]] if rest else {"updated_at": str(len(releases))}
            case ["download", file]:
                return self.downloads[file]
        raise KeyError(path)


class Handler(web.Handler):
    def do_GET(self):
        galaxy, url = self.server, urlsplit(self.path)
        galaxy.requests.append((self.path, self.headers["Authorization"]))
        status, content = 200, b""
        if galaxy.troubles:
            status = galaxy.troubles.pop(0)
        elif galaxy.login not in (None, self.headers["Authorization"]):
            status = 401
        else:
            try:
                content = galaxy.content(url.path, dict(parse_qsl(url.query)))
            except KeyError:
                status = 404
        self.answer(status, content if isinstance(content, bytes) else json.dumps(content).encode())

    def do_POST(self):
        """Exchange a refresh token, as a sign-on service does."""
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        grant = {"access_token": f"for-{form['refresh_token']}", "expires_in": 900}
        self.answer(200, json.dumps(grant).encode())


@contextmanager
def serving_galaxy():
    with Galaxy() as galaxy:
        threading.Thread(target=galaxy.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield galaxy
        finally:
            galaxy.shutdown()
