"""The password_hash filter, through the controller's own libxcrypt."""

import os
import string
from functools import lru_cache
from typing import NamedTuple

SALT_CHARACTERS = string.ascii_letters + string.digits + "./"
SETTING_BYTES, CRYPT_DATA_BYTES = 256, 256 << 10


class Scheme(NamedTuple):
    mark: str
    rounds: int
    """As many as Ansible gives it."""
    salt_length: int
    takes_shorter_salt: bool = True
    idents: tuple[str, ...] = ()
    """The marks of its variants, if it has any."""

    def checked_ident(self, ident: str | None) -> str | None:
        if ident and ident not in (known := self.idents or (self.mark,)):
            raise ValueError(f"the ident of this kind of hash must be one of {', '.join(known)}")
        return (ident or self.mark) if self.idents else None


SCHEMES = {
    "md5": Scheme("1", 0, 8),
    "sha256": Scheme("5", 535_000, 16),
    "sha512": Scheme("6", 656_000, 16),
    **dict.fromkeys(("bcrypt", "blowfish"), Scheme("2b", 12, 22, False, ("2a", "2b", "2y"))),
    "yescrypt": Scheme("y", 5, 16, False),
}


def scheme_named(hashtype: str) -> Scheme:
    if scheme := SCHEMES.get(hashtype.removesuffix("_crypt")):
        return scheme
    raise ValueError(f"password_hash knows {', '.join(SCHEMES)}, but not '{hashtype}'")


def password_hash(
    password: object,
    hashtype: str = "sha512",
    salt: object = None,
    salt_size: int | None = None,
    rounds: int | None = None,
    ident: str | None = None,
) -> str:
    """As in Ansible, a given salt stands in for random bytes, and so is encoded again."""
    scheme = scheme_named(hashtype)
    longest, text = scheme.salt_length, str(salt)
    fits = len(text) <= longest if scheme.takes_shorter_salt else len(text) == longest
    if salt and not (fits and set(text) <= set(SALT_CHARACTERS)):
        length = f"up to {longest}" if scheme.takes_shorter_salt else longest
        raise ValueError(f"a salt for {hashtype} has {length} letters, digits, . and /")
    seed = text.encode() if salt else os.urandom(salt_size or longest)
    prefix = f"${scheme.checked_ident(ident) or scheme.mark}$"
    hashed = _crypt(str(password), prefix, int(rounds or scheme.rounds), seed)
    if not hashed.startswith(prefix):
        raise ValueError(f"this machine's crypt cannot make a {hashtype} hash with that salt")
    return hashed


@lru_cache(maxsize=1000)
def _crypt(password: str, prefix: str, rounds: int, seed: bytes) -> str:
    import ctypes.util  # Few runs hash a password, so the others do not load this.

    library = ctypes.CDLL(ctypes.util.find_library("crypt"))
    if not hasattr(library, "crypt_gensalt_rn"):
        raise ValueError("password_hash needs libxcrypt on the controller")
    library.crypt_gensalt_rn.restype = library.crypt_r.restype = ctypes.c_char_p
    room, scratch = map(ctypes.create_string_buffer, (SETTING_BYTES, CRYPT_DATA_BYTES))
    setting = library.crypt_gensalt_rn(
        prefix.encode(), ctypes.c_ulong(rounds), seed, len(seed), room, len(room)
    )
    return ((setting and library.crypt_r(password.encode(), setting, scratch)) or b"").decode()
