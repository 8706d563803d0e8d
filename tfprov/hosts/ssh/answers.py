"""Answers what `ssh` asks during one login: from what the run knows, or else by asking the user."""

import re
from pathlib import Path

from tfprov.hosts.address import Address
from tfprov.hosts.ssh.askpass import Question
from tfprov.hosts.ssh.config import SshConfig
from tfprov.hosts.ssh.credentials import Credentials
from tfprov.hosts.ssh.login import Refused, Unanswered
from tfprov.hosts.ssh.new_keys import NewKey

NEW_KEY = re.compile(
    r"The authenticity of host '(.+?)[ '].*?(\S+) key fingerprint is:? (\S+?)\.?$", re.S | re.M
)
PASSPHRASE = re.compile(r"Enter passphrase for key '(.*)':")
PIN = re.compile("Enter PIN for ")
ACCOUNT = re.compile(r"\S+@\S+")  # whose name may hold any of the words below
PASSWORD = re.compile("passw|first factor|kennwort|mot de passe|contraseña|senha|пароль|密码", re.I)
NOT_THE_PASSWORD = re.compile(r"one.time|\b(t?otp|token|code|new|current|second)\b", re.I)


class Answers:
    """A context manager. From its first question to the user, no other login asks anything."""

    def __init__(self, address: Address, settings: SshConfig, credentials: Credentials) -> None:
        self._address, self._settings, self._credentials = address, settings, credentials
        self._has_turn, self._sent_password = False, False
        self._secrets: dict[str, str] = {}

    def __enter__(self) -> "Answers":
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        if not failure:  # a wrong PIN, tried for each host, would lock the token
            self._credentials.key_secrets.update(self._secrets)
        if self._has_turn:
            self._credentials.asking.release()

    def take_turn(self) -> None:
        self._has_turn = self._has_turn or self._credentials.asking.acquire()

    def to(self, question: Question, from_proxy: bool) -> str:
        """Raise rather than let `ssh` send an empty answer, which counts as a failed attempt."""
        text, prompts = question.text, self._credentials.prompts_for(self._settings)
        if question.kind == "none":
            return ""
        if found := NEW_KEY.match(text):
            name = found[1] if from_proxy else self._address.name
            key = NewKey(found[1], found[2], found[3], name)
            self._credentials.trust.require_approval(self._settings, key)
            return "yes"
        if question.kind == "confirm" or "(yes/no" in text:
            return "yes" if prompts and prompts.confirm(f"{self._address.name}: {text}") else "no"
        if (found := PASSPHRASE.match(text)) or PIN.match(text):
            return self._key_secret(text, Path(found[1]) if found else None)
        if self._address.password and not from_proxy and _asks_for_password(text):
            if self._sent_password:
                raise Refused
            self._sent_password = True
            return self._address.password
        return self._required(text)

    def _key_secret(self, text: str, file: Path | None) -> str:
        keyring = self._credentials.keyring
        if file and keyring.is_encrypted(file):
            return keyring.unlock(file) if self._credentials.prompts_for(self._settings) else ""
        self.take_turn()
        known = None if text in self._secrets else self._credentials.key_secrets.get(text)
        self._secrets[text] = known or self._required(text)
        return self._secrets[text]

    def _required(self, text: str) -> str:
        if not (prompts := self._credentials.prompts_for(self._settings)):
            raise Unanswered(
                f"the login asks {text!r}, and there is no terminal to ask on. Run tfprov on one,"
                " or first open a ControlMaster with ssh."
            )
        self.take_turn()
        if not (answer := prompts.secret(f"{self._address.name}: {text}")):
            raise Unanswered(f"the login asks {text!r}, which was not answered")
        return answer


def _asks_for_password(text: str) -> bool:
    last_line = ACCOUNT.sub("", text).rpartition("\n")[2]
    return bool(PASSWORD.search(last_line)) and not NOT_THE_PASSWORD.search(last_line)
