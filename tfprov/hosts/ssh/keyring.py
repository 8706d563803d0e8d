"""The user's keys. Each is read, and its passphrase asked for, once in a run."""

import base64
import os
import socket
import threading
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from cryptography.exceptions import UnsupportedAlgorithm
from paramiko import AgentKey, Message, PKey, SSHException
from paramiko.agent import AgentSSH
from paramiko.pkey import UnknownKeyType

from tfprov.hosts.address import Prompts
from tfprov.hosts.ssh.config import SshConfig

PASSPHRASE_ATTEMPTS = 3
FOREIGN = "is not a key that tfprov can read"
UNUSABLE = (OSError, ValueError, TypeError, SSHException, UnknownKeyType, UnsupportedAlgorithm)


class SharedAgent(AgentSSH):
    """An ssh-agent at any path, that threads can share."""

    def __init__(self, path: str) -> None:
        super().__init__()
        self._talking = threading.Lock()
        connection = socket.socket(socket.AF_UNIX)
        try:
            connection.connect(path)
            self._connect(connection)  # type: ignore[attr-defined]
        except (OSError, SSHException):  # ssh too goes on without a dead agent
            connection.close()

    def _send_message(self, message: Message) -> object:
        with self._talking:
            return super()._send_message(message)  # type: ignore[misc]


class Keyring:
    def __init__(self, prompts: Prompts | None, asking: threading.RLock) -> None:
        self._prompts, self._asking = prompts, asking
        self._agents: dict[str, list[AgentKey]] = {}
        self._keys: dict[Path, PKey | str] = {}
        """A key, or why it cannot be used."""
        self._locked: set[Path] = set()
        self._passphrases: dict[Path, str] = {}
        self._is_certified = cache(lambda path: os.path.exists(f"{path}-cert.pub"))
        self._state = threading.Lock()

    def keys(self, settings: SshConfig) -> Iterator[PKey]:
        """Yield the keys to try. The named ones go first, since a host allows few attempts."""
        others = [key for key in self._in_agent(settings) if not _is_hardware(key)]
        for path in settings.paths("identityfile"):
            public = {_public_half(Path(f"{path}{end}")) for end in ("", ".pub") if others}
            held = [key for key in others if key.blob in public]
            others = [key for key in others if key.blob not in public]
            if held:
                yield from held
            elif isinstance(loaded := self._load(path), PKey):
                yield loaded
        if not settings.says_yes("identitiesonly"):
            yield from others

    def has_certificate(self, settings: SshConfig) -> bool:
        on_file = any(map(self._is_certified, settings.paths("identityfile")))
        return on_file or any("-cert-" in key.name for key in self._in_agent(settings))

    def has_foreign_key(self, settings: SshConfig) -> bool:
        """Whether there is a key that only `ssh` can use, such as one on a hardware token."""
        on_file = any(self._load(path) == FOREIGN for path in settings.paths("identityfile"))
        return on_file or any(map(_is_hardware, self._in_agent(settings)))

    def is_encrypted(self, path: Path) -> bool:
        self._load(path)
        return path in self._locked or path in self._passphrases

    def locked(self, settings: SshConfig) -> list[Path]:
        """List the host's keys whose passphrase could still be asked for."""
        if not self._prompts or settings.says_yes("batchmode"):
            return []
        return [path for path in settings.paths("identityfile") if path in self._locked]

    def unlock(self, path: Path) -> str:
        """Return the key's passphrase, which is empty if the user did not know it."""
        with self._asking:
            if path in self._locked and self._prompts:
                self._passphrases[path] = self._ask(path, self._prompts)
                self._locked.remove(path)
            return self._passphrases.get(path, "")

    def problems(self, settings: SshConfig) -> list[str]:
        found = ((path, self._load(path)) for path in settings.paths("identityfile"))
        return [
            f"{path} {problem}" for path, problem in found if problem and isinstance(problem, str)
        ]

    def _ask(self, path: Path, prompts: Prompts) -> str:
        for _ in range(PASSPHRASE_ATTEMPTS):
            if not (passphrase := prompts.secret(f"Passphrase for {path}")):
                break
            with suppress(*UNUSABLE):
                self._keys[path] = PKey.from_path(path, passphrase.encode())  # type: ignore[arg-type]
                return passphrase
        return ""

    def _load(self, path: Path) -> PKey | str:
        with self._state:
            if path not in self._keys:
                try:
                    self._keys[path] = PKey.from_path(path)
                except FileNotFoundError:
                    is_default = path.name.startswith("id_") and path.parent.name == ".ssh"
                    self._keys[path] = "" if is_default else "does not exist"
                except UNUSABLE as error:
                    if "password" in f"{error} {error.__context__}".lower():
                        self._locked.add(path)
                        self._keys[path] = "needs its passphrase: add it to ssh-agent"
                    else:
                        self._keys[path] = FOREIGN
            return self._keys[path]

    def _in_agent(self, settings: SshConfig) -> list[AgentKey]:
        setting = settings.options.get("identityagent", ["SSH_AUTH_SOCK"])[0]
        if setting == "SSH_AUTH_SOCK":
            path = os.environ.get(setting, "")
        else:
            path = "".join(map(str, settings.paths("identityagent")))
        with self._state:
            if path not in self._agents:
                self._agents[path] = list(SharedAgent(path).get_keys()) if path else []
            return self._agents[path]


def _public_half(path: Path) -> bytes | None:
    try:
        return base64.b64decode(path.read_bytes().split()[1])
    except (OSError, ValueError, IndexError):
        return None


def _is_hardware(key: AgentKey) -> bool:
    return key.name.startswith("sk-")
