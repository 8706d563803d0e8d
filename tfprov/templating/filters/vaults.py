"""Filters that make and open vaults, with a password that the template gives."""

from collections.abc import Callable, Mapping
from typing import Any

from tfprov.errors import InputError, Position
from tfprov.language import vault as vaults
from tfprov.templating.markers import Revealed, plain
from tfprov.templating.rendering import RENDERING


def vault(
    text: Any,
    secret: Any,
    salt: Any = None,
    vault_id: str = "filter_default",
    wrap_object: bool = False,
) -> str:
    """With `wrap_object` the result is like a `!vault` value: it reads as its text."""
    salt = None if salt is None else _encoded(salt, "salt")
    envelope = vaults.encrypt(_hidden(text, "content"), _hidden(secret, "password"), vault_id, salt)
    return Revealed.of(text, envelope.decode()) if wrap_object else envelope.decode()


def unvault(value: Any, secret: Any, vault_id: str = "filter_default") -> Any:
    """Text that is no vault stays as it is. As in Ansible, the label is only a hint."""
    password = _hidden(secret, "password")
    envelope = value.envelope if isinstance(value, Revealed) else value
    data = _encoded(value.text if isinstance(value, vaults.Encrypted) else envelope, "content")
    if not vaults.is_vault(data):
        return value
    try:
        text = vaults.decrypt(data, [password], Position("unvault")).decode(
            errors="surrogateescape"
        )
    except InputError as error:
        raise ValueError(error.message) from None
    RENDERING.get().keep_secret(text)
    return text


def _hidden(text: Any, role: str) -> bytes:
    data = _encoded(text, role)
    RENDERING.get().keep_secret(text)
    return data


def _encoded(text: Any, role: str) -> bytes:
    if not isinstance(plain(text), str):
        raise ValueError(f"a vault's {role} must be text")
    return str(text).encode(errors="surrogateescape")


FILTERS: Mapping[str, Callable[..., Any]] = {"unvault": unvault, "vault": vault}
