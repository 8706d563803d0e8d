"""What every login of a run draws on: the user's keys and known hosts, and the user."""

import threading

from tfprov.hosts.address import Prompts
from tfprov.hosts.ssh.askpass import choose_prompts
from tfprov.hosts.ssh.config import SshConfig
from tfprov.hosts.ssh.keyring import Keyring
from tfprov.hosts.ssh.trust import Trust


class Credentials:
    def __init__(self, terminal: Prompts | None) -> None:
        self._prompts = choose_prompts(terminal)
        self.asking = threading.RLock()
        self.trust = Trust(self._prompts, self.asking)
        self.keyring = Keyring(self._prompts, self.asking)
        self.key_secrets: dict[str, str] = {}
        """The PINs and passphrases of hardware keys that have worked, by question."""

    def prompts_for(self, settings: SshConfig) -> Prompts | None:
        return None if settings.says_yes("batchmode") else self._prompts
