"""Times tfprov and its peers on play.yml over real SSH, each on a fresh fleet."""

import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from bench.fleet import LOOPBACK, Fleet, fleet
from bench.timing import HERE, Cost, in_turns, timed

PEERS = HERE.parent / ".venv/peers"
FILES_EXPECTED = 42  # Entries under /mnt/lab, the folder itself included.


def ssh(hosts: Fleet) -> Cost:
    """The floor: one login and one start of Python on each host, all at once."""
    return timed(*(hosts.ssh(port, "/usr/bin/python3 -c pass") for port in hosts.ports.values()))


def tfprov(hosts: Fleet) -> Cost:
    return timed(["tfprov", "apply", "-i", hosts.inventory, "play.yml"])


def ansible(hosts: Fleet, **env: str) -> Cost:
    forks = min(len(hosts.ports), 50)
    env |= {"ANSIBLE_PIPELINING": "1", "ANSIBLE_SSH_CONTROL_PATH_DIR": str(hosts.folder)}
    return timed(
        [peer("ansible-playbook"), "-f", forks, "-i", hosts.inventory, "play.yml"], env=env
    )


def mitogen(hosts: Fleet) -> Cost:
    peer("ansible-playbook")
    [plugins] = PEERS.glob("lib/*/site-packages/ansible_mitogen/plugins/strategy")
    return ansible(hosts, ANSIBLE_STRATEGY_PLUGINS=str(plugins), ANSIBLE_STRATEGY="mitogen_linear")


def pyinfra(hosts: Fleet) -> Cost:
    common = {
        "ssh_hostname": LOOPBACK,
        "ssh_user": "root",
        "ssh_key": str(hosts.key),
        "ssh_known_hosts_file": str(hosts.known_hosts),
    }
    entries = [(name, common | {"ssh_port": port}) for name, port in hosts.ports.items()]
    inventory = hosts.folder / "inventory.py"
    inventory.write_text(f"workstations = {entries!r}\n")
    return timed([peer("pyinfra"), "-y", inventory, "pyinfra_deploy.py"])


TOOLS: dict[str, Callable[[Fleet], Cost]] = {
    tool.__name__: tool for tool in (tfprov, pyinfra, mitogen, ansible)
}


def compare(tools: list[str], size: int, round_trip_ms: float, reruns: int) -> None:
    print(f"{size} hosts, {round_trip_ms:g} ms away; medians of {reruns} converged re-runs")
    for name in tools:
        with fleet(size, round_trip_ms) as hosts:
            first = TOOLS[name](hosts)
            floor, rerun = in_turns(reruns, partial(ssh, hosts), partial(TOOLS[name], hosts))
            listing = hosts.ssh(list(hosts.ports.values())[-1], "find /mnt/lab | wc -l")
            if (found := int(subprocess.check_output(listing))) != FILES_EXPECTED:
                sys.exit(f"{name} left {found} entries, not {FILES_EXPECTED}")
        print(
            f"{name:8} first {first.seconds:6.2f} s   re-run {rerun.seconds:6.2f} s"
            f"   ssh {floor.seconds:5.2f} s   ratio {rerun.seconds / floor.seconds:6.1f}"
            f"   {rerun.megabytes:.0f} MB",
            flush=True,
        )


def peer(program: str) -> Path:
    if not (PEERS / "bin" / program).exists():
        subprocess.run([sys.executable, "-m", "venv", PEERS], check=True)
        subprocess.run(
            [PEERS / "bin/pip", "install", "-q", "ansible-core", "mitogen", "pyinfra"], check=True
        )
    return PEERS / "bin" / program
