"""Asks one Galaxy server for roles, by version 1 of its API, and for collections, by version 3."""

import json
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from http.client import HTTPException
from pathlib import Path
from typing import Any, TypeVar
from urllib.error import HTTPError
from urllib.parse import quote, urlencode, urljoin

from pydantic import AliasChoices, AliasPath, BaseModel, Field, ValidationError

from tfprov.errors import NotFound, first_problem
from tfprov.hosts.agent.web import is_same_server, open_url
from tfprov.role_install.fetching import save
from tfprov.role_install.requirements import WEB
from tfprov.urls import without_login

BUSY = (429, 502, 503, 504, 520)
PAUSES_S = (1, 3, 9)
MAX_PAGES = 1000
TOKEN = r"^[!-~]+$"


class _Root(BaseModel):
    available_versions: dict[str, str]


class _Page(BaseModel):
    entries: list[Any] = Field(validation_alias=AliasChoices("data", "results"))
    next: str | None = Field(
        None, validation_alias=AliasChoices(AliasPath("links", "next"), "next_link")
    )


class _Grant(BaseModel):
    access_token: str = Field(pattern=TOKEN)


class _Listed(BaseModel):
    version: str = Field(pattern=TOKEN)


class GalaxyRole(BaseModel):
    id: int
    github_user: str | None = None
    github_repo: str | None = None
    github_branch: str | None = None


class RoleRelease(BaseModel):
    name: str = Field(pattern=r"^[^\x00-\x1f\x7f-\x9f]+$")
    download_url: str | None = None


class CollectionRelease(BaseModel):
    download_url: str
    sha256: str = Field(validation_alias=AliasPath("artifact", "sha256"))
    dependencies: dict[str, str] = Field(validation_alias=AliasPath("metadata", "dependencies"))


Answer = TypeVar("Answer", bound=BaseModel)


class Refused(NotFound):
    """A server gave an answer, but not the one that was asked for."""

    status: int | None = None


@dataclass(frozen=True, eq=False)
class Server:
    url: str
    """Without a login."""
    name: str = ""
    login: Mapping[str, str] = field(default_factory=dict, repr=False)
    """Headers, which no other server is sent."""
    sign_on: tuple[str, Mapping[str, str]] | None = field(default=None, repr=False)
    """Where to get a token instead, and the form to ask for it with."""
    validate_certs: bool = True
    timeout: int = 60

    def role(self, name: str) -> GalaxyRole | None:
        if "v1" not in self._apis:
            return None
        owner, _, role = name.rpartition(".")
        url = f"{self._apis['v1']}roles/?{urlencode({'owner__username': owner, 'name': role})}"
        return next(self._every(GalaxyRole, url), None)

    def role_releases(self, role: GalaxyRole) -> dict[str, RoleRelease]:
        url = f"{self._apis['v1']}roles/{role.id}/versions/?page_size=50"
        return {release.name: release for release in self._every(RoleRelease, url)}

    def collection_versions(self, name: str) -> list[str]:
        if "v3" not in self._apis:
            return []
        try:
            return [
                each.version for each in self._every(_Listed, f"{self._versions(name)}?limit=100")
            ]
        except Refused as refusal:
            if refusal.status != 404:
                raise
            return []

    def collection_release(self, name: str, version: str) -> CollectionRelease:
        return self._get(CollectionRelease, f"{self._versions(name)}{quote(version, safe='+')}/")

    def download(self, link: str, dest: Path) -> Path:
        with self._open(link) as response:
            return save(response, dest)

    def _versions(self, name: str) -> str:
        return f"{self._apis['v3']}collections/{name.replace('.', '/')}/versions/"

    @cached_property
    def _apis(self) -> dict[str, str]:
        """The URL of each version of the API. A server may be named with or without `api/`."""
        root = f"{self.url.rstrip('/')}/"
        try:
            found = self._get(_Root, root)
        except Refused as first:
            if root.endswith("/api/"):
                raise
            try:
                found = self._get(_Root, root := f"{root}api/")
            except Refused as second:
                raise (first if second.status == 404 else second) from None
        return {
            version: f"{root}{path.strip('/')}/"
            for version, path in found.available_versions.items()
        }

    def _every(self, shape: type[Answer], url: str) -> Iterator[Answer]:
        for _ in range(MAX_PAGES):
            page = self._get(_Page, url)
            yield from (_read(shape, json.dumps(entry), url) for entry in page.entries)
            if not page.next:
                return
            url = urljoin(url, page.next)
        raise Refused(f"{self.url} lists more than {MAX_PAGES:,} pages")

    def _get(self, shape: type[Answer], url: str) -> Answer:
        with self._open(url) as response:
            return _read(shape, response.read(), url)

    @cached_property
    def _headers(self) -> dict[str, str]:
        if not self.sign_on:
            return dict(self.login)
        url, form = self.sign_on
        with _explaining(url):
            answer = self._patiently(url, {}, urlencode(form).encode()).read()
        return {"Authorization": f"Bearer {_read(_Grant, answer, url).access_token}"}

    @contextmanager
    def _open(self, link: str) -> Iterator[Any]:
        with _explaining(link):
            if not (url := urljoin(self.url, link)).startswith(WEB):
                raise ValueError("it is no web address")
            headers = self._headers if is_same_server(self.url, url) else {}
            with self._patiently(url, headers) as response:
                yield response

    def _patiently(self, url: str, headers: dict[str, str], form: bytes | None = None) -> Any:
        request = (url, headers, self.timeout, self.validate_certs, "POST" if form else "GET", form)
        for pause in PAUSES_S:
            try:
                return open_url(*request)
            except HTTPError as error:
                if error.code not in BUSY:
                    raise
            time.sleep(pause)
        return open_url(*request)


def _read(shape: type[Answer], answer: str | bytes, url: str) -> Answer:
    try:
        return shape.model_validate_json(answer)
    except ValidationError as invalid:
        message = f"{_shown(url)} does not answer as Galaxy does: {first_problem(invalid)!r}"
        raise Refused(message) from None


@contextmanager
def _explaining(url: str) -> Iterator[None]:
    try:
        yield
    except HTTPError as error:
        hint = "Check the server's `token` in ansible.cfg." if error.code in (401, 403) else ""
        refusal = Refused(f"{_shown(url)} answered with status {error.code}", hint=hint)
        refusal.status = error.code
        raise refusal from None
    except (OSError, EOFError, ValueError, HTTPException) as error:
        raise NotFound(f"cannot read {_shown(url)}: {error}") from None


def _shown(url: str) -> str:
    """The query of a download may be its key."""
    return quote(without_login(url).partition("?")[0], safe="%/:[]+~")
