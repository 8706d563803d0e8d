"""Which Galaxy servers are asked, and with what login, by the settings of ansible-galaxy."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from tfprov.errors import InputError, Position
from tfprov.hosts.agent.logins import login_header, split_login
from tfprov.language.config import Config
from tfprov.language.loader import Loader, shown
from tfprov.role_install.galaxy import TOKEN, Server
from tfprov.role_install.requirements import DEFAULT_SERVER, WEB
from tfprov.urls import without_login


@dataclass(frozen=True)
class Servers:
    """Read only once a server is needed: a complete install needs none."""

    config: Config
    chosen: str | None = None
    """From the command line."""

    def asked_for(self, source: str = "", position: Position | None = None) -> Sequence[Server]:
        """Return the servers in their order, or the one that an entry gives as its `source`."""
        if self.config.text("galaxy_gpg_keyring"):
            raise self.config.mistake("galaxy_gpg_keyring", "tfprov does not check signatures")
        if not source:
            return self._usual
        known = self._among(source, [*self._usual, *self._listed])
        return [known or self._at(source, position)]

    @cached_property
    def _usual(self) -> Sequence[Server]:
        if self.chosen:
            return [self._among(self.chosen, self._listed) or self._with_saved_token(self.chosen)]
        url = self.config.text("galaxy_server") or DEFAULT_SERVER
        return self._listed or [self._with_saved_token(url)]

    @cached_property
    def _listed(self) -> list[Server]:
        return [self._named(name) for name in self.config.words("galaxy_server_list")]

    @staticmethod
    def _among(wanted: str, servers: Sequence[Server]) -> Server | None:
        wanted = wanted.rstrip("/")
        return next((each for each in servers if wanted in (each.name, each.url.rstrip("/"))), None)

    def _at(self, url: str, position: Position | None) -> Server:
        try:
            bare, user, password = split_login(url)
            is_web = bare.startswith(WEB) and bare == without_login(url)
        except ValueError:
            is_web = False
        if not is_web:
            message = f"'{without_login(url)}' is no Galaxy server's URL, nor in `server_list`"
            raise InputError(message, position)
        return Server(
            bare,
            login=login_header(user, password),
            validate_certs=not self.config.flag("galaxy_ignore_certs"),
            timeout=self.config.number("galaxy_timeout", least=1) or Server.timeout,
        )

    def _with_saved_token(self, url: str) -> Server:
        server, config = self._at(url, None), self.config
        home = next(iter(config.paths("home")), Path("~/.ansible").expanduser())
        path = next(iter(config.paths("galaxy_token_path", "\n")), home / "galaxy_token")
        if server.login or not os.path.isfile(path):
            return server
        token = Loader().variables(path).get("token")
        return replace(server, login=_token_header(token, Position(shown(path))))

    def _named(self, name: str) -> Server:
        section = self.config.galaxy_server(name)
        if not (url := section.values.get("url")):
            raise self.config.mistake("galaxy_server_list", f"[galaxy_server.{name}] has no `url`")
        server = self._at(url.text, url.position)
        server = replace(
            server,
            name=name,
            validate_certs=section.flag("validate_certs", server.validate_certs),
            timeout=section.number("timeout", least=1) or server.timeout,
        )
        given = {key: value.text for key, value in section.values.items()}
        if "username" in given:
            return replace(server, login=login_header(given["username"], given.get("password", "")))
        if "auth_url" in given:
            return replace(server, sign_on=(given["auth_url"], _sign_on_form(given)))
        if token := section.values.get("token"):
            return replace(server, login=_token_header(token.text, token.position))
        return server


def _token_header(token: object, position: Position | None) -> dict[str, str]:
    if token and not re.fullmatch(TOKEN, str(token)):
        raise InputError("a Galaxy token must be one word of ASCII", position)
    return {"Authorization": f"Token {token}"} if token else {}


def _sign_on_form(given: dict[str, str]) -> dict[str, str]:
    """OpenID Connect, as Automation Hub has it."""
    client = {"client_id": given.get("client_id", "cloud-services")}
    if secret := given.get("client_secret"):
        grant = {"grant_type": "client_credentials", "scope": "api.console"}
        return client | grant | {"client_secret": secret}
    return client | {"grant_type": "refresh_token", "refresh_token": given.get("token", "")}
