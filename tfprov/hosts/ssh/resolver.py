"""Has OpenSSH read the user's SSH configuration, since Paramiko misreads much of it."""

import os
import re
import subprocess
import threading
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

from tfprov.errors import Unreachable
from tfprov.hosts.address import Address
from tfprov.hosts.ssh.config import SshConfig, attached
from tfprov.hosts.ssh.known_hosts import matches

MAX_PROCESSES = 16  # each takes several of the 1,024 open files that a process may have
FILE_READ = re.compile(r"Reading configuration data (.*?)\r?$", re.MULTILINE)
PLAIN_NAME = re.compile(r"[a-z0-9][a-z0-9._-]*")
OPTION = re.compile(r'[\s"]*(\w+)[\s="]*(.*)')
# What makes `ssh -G` print something that depends on the host. The tokens of a proxy are
# printed as they are.
PERSONAL = re.compile(r"^(?!.*proxycommand).*(%|hostname)", re.IGNORECASE)


@dataclass(frozen=True)
class Sample:
    """One host's settings, which hold for every host that the configuration does not name."""

    settings: SshConfig
    named: str
    """Patterns for the hosts that may differ."""

    def covers(self, alias: str) -> bool:
        names = (alias, self.settings.alias)
        return all(PLAIN_NAME.fullmatch(name) and not matches(name, self.named) for name in names)


class Resolver:
    """Runs `ssh -G` once for hosts that must get the same answer: it costs a tenth of a login."""

    def __init__(self) -> None:
        self._samples: dict[object, Sample] = {}
        self._sampling: dict[object, threading.Lock] = {}
        self._few_at_once = threading.Semaphore(MAX_PROCESSES)

    def resolve(self, address: Address) -> SshConfig:
        alias = address.host or address.name
        group = (
            address.user,
            address.private_key,
            address.ssh_args,
            address.ssh_program,
            address.port is None,
        )
        with self._sampling.setdefault(group, threading.Lock()):
            if group not in self._samples:
                with self._few_at_once:
                    settings, files = ask_ssh(address)
                self._samples[group] = Sample(settings, _named_hosts(files, address.ssh_args))
                return settings
        sample = self._samples[group]
        if not sample.covers(alias):
            with self._few_at_once:
                return ask_ssh(address)[0]
        own = {
            "host": [alias],
            "hostname": [alias],
            "port": [str(address.port or sample.settings.port)],
        }
        return replace(sample.settings, alias=alias, options={**sample.settings.options, **own})


def ssh_arguments(address: Address) -> list[str]:
    """Return what the inventory says about a host, for the command line of `ssh`."""
    argv = []
    if address.port:
        argv += ["-p", str(address.port)]
    if address.user:
        argv += ["-l", address.user]
    if address.private_key:
        key = os.path.expanduser(address.private_key).replace("%", "%%")
        argv += ["-o", f'IdentityFile="{key}"']
    # Unlike -J, the option gives way to a ProxyCommand that comes before it.
    return argv + [re.sub("^-J", "-oProxyJump=", word) for word in attached(address.ssh_args)]


def ask_ssh(address: Address) -> tuple[SshConfig, list[Path]]:
    """Return a host's settings, and the files that they came from."""
    alias, program = address.host or address.name, address.ssh_program or "ssh"
    try:
        done = subprocess.run(
            [program, "-G", "-T", "-v", *ssh_arguments(address), "--", alias],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="surrogateescape",
        )
    except (FileNotFoundError, PermissionError):
        raise Unreachable(
            f"OpenSSH's client reads the SSH settings: install `{program}` here"
        ) from None
    options = defaultdict(list)
    for line in done.stdout.splitlines():
        option, _, value = line.partition(" ")
        options[option].append(value)
    if done.returncode or "hostname" not in options:
        reason = re.sub(r"(?m)^(debug\d|OpenSSH_).*\n", "", done.stderr).partition("usage:")[0]
        raise Unreachable(f"the SSH settings cannot be used: {reason.strip()}")
    files = [Path(name) for name in FILE_READ.findall(done.stderr)]
    return SshConfig(alias, dict(options), address.ssh_args, program), files


def _named_hosts(files: list[Path], ssh_args: tuple[str, ...]) -> str:
    """Return patterns for the hosts that the files treat specially: all of them, if in doubt."""
    if not files or not all(map(Path.is_file, files)) or any(map(PERSONAL.match, ssh_args)):
        return "*"
    named = []
    for file in files:
        for_all = True
        for line in file.read_text(errors="replace").lower().splitlines():
            option, value = found.groups() if (found := OPTION.match(line)) else ("", "")
            if option == "host":
                for_all = value.strip() == "*"
                named += [] if for_all else re.findall(r"""[^\s"'!]+""", value)
            elif option == "match" or (option and for_all and PERSONAL.match(line)):
                return "*"
    return ",".join(named)
