"""Ansible's vault format, versions 1.1 and 1.2."""

import codecs
import hmac
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass

from tfprov.errors import InputError, Position

HEADER = b"$ANSIBLE_VAULT;"
# YAML may have folded the lines into one, so only a label that ends its line can hold spaces.
ENVELOPE_HEAD = re.compile(r"\A\s*(\S+;AES256;.*(?=\n\s*\w)|\S+)")
NO_LABEL = "default"
KEY_ROUNDS = 10_000
BLOCK, SALT_BYTES, LINE = 16, 32, 80


@dataclass(frozen=True)
class Encrypted:
    """A `!vault` value. A run that never uses it needs no password."""

    text: str
    position: Position


def is_vault(data: bytes) -> bool:
    return data.startswith((HEADER, codecs.BOM_UTF8 + HEADER))


def label_of(envelope: bytes) -> str:
    """Return the vault id that it was written with. It is a hint, and no proof."""
    fields = envelope.partition(b"\n")[0].decode(errors="replace").strip().split(";")
    return fields[3] if len(fields) > 3 else NO_LABEL


def encrypt(
    plain: bytes, password: bytes, label: str = NO_LABEL, salt: bytes | None = None
) -> bytes:
    salt = salt or os.urandom(SALT_BYTES)
    keys, padding = _Keys(password, salt), BLOCK - len(plain) % BLOCK
    ciphertext = keys.crypt(plain + bytes([padding]) * padding)
    fields = "\n".join(field.hex() for field in (salt, keys.sign(ciphertext), ciphertext))
    body = fields.encode().hex()
    version = "1.1;AES256" if label == NO_LABEL else f"1.2;AES256;{label}"
    lines = [version, *(body[start : start + LINE] for start in range(0, len(body), LINE)), ""]
    return HEADER + "\n".join(lines).encode()


def decrypt(envelope: bytes, passwords: Sequence[bytes], position: Position) -> bytes:
    return unlock(envelope, passwords, position)[0]


def unlock(envelope: bytes, passwords: Sequence[bytes], position: Position) -> tuple[bytes, bytes]:
    """Return the content, and the password that opened it."""
    if not passwords:
        hint = "Pass --vault-password-file FILE, or --ask-vault-pass."
        raise InputError("this is encrypted, and no vault password was given", position, hint)
    try:
        body = "".join(ENVELOPE_HEAD.sub("", envelope.decode()).split())
        salt, signature, ciphertext = map(bytes.fromhex, bytes.fromhex(body).decode().split("\n"))
    except ValueError:
        raise InputError("this vault is damaged", position) from None
    for password in passwords:
        keys = _Keys(password, salt)
        if hmac.compare_digest(keys.sign(ciphertext), signature):
            padded = keys.crypt(ciphertext)
            return padded[: -padded[-1]], password
    label = label_of(envelope)
    hint = "" if label == NO_LABEL else f"It was written with the vault id '{label}'."
    raise InputError("the vault password does not open this", position, hint)


class _Keys:
    """cryptography is imported late, to keep it out of the start-up of runs that have no vault."""

    def __init__(self, password: bytes, salt: bytes) -> None:
        from cryptography.hazmat.primitives.hashes import SHA256
        from cryptography.hazmat.primitives.kdf.pbkdf2 import PBKDF2HMAC  # faster than hashlib's

        keys = PBKDF2HMAC(SHA256(), 80, salt, KEY_ROUNDS).derive(password)
        self._cipher_key, self._signing_key, self._counter = keys[:32], keys[32:64], keys[64:]

    def sign(self, ciphertext: bytes) -> bytes:
        return hmac.digest(self._signing_key, ciphertext, "sha256")

    def crypt(self, data: bytes) -> bytes:
        """In counter mode, encrypting and decrypting are the same."""
        from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

        cipher = Cipher(algorithms.AES(self._cipher_key), modes.CTR(self._counter))
        return cipher.encryptor().update(data)
