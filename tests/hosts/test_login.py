import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from tests.lab.cache import sh
from tests.lab.container import wait_until
from tests.lab.lab import free_port, keygen
from tests.lab.relay import Relay
from tfprov.errors import Unreachable
from tfprov.hosts.fleet import Fleet
from tfprov.hosts.ssh import client


@pytest.fixture
def ssh_add(lab, monkeypatch):
    path = lab.folder / "agent"
    with subprocess.Popen(["ssh-agent", "-D", "-a", path], stdout=subprocess.DEVNULL) as agent:
        wait_until(path.exists)
        monkeypatch.setenv("SSH_AUTH_SOCK", str(path))
        yield lambda key: sh("ssh-add", key)
        agent.terminate()


def hostname(fleet, address):
    return fleet.host(address).run(["hostname"]).stdout.strip()


def hostnames(fleet, addresses):
    with ThreadPoolExecutor(len(addresses)) as pool:
        return list(pool.map(lambda address: hostname(fleet, address), addresses))


def aliases(address, count):
    """Addresses of one host that do not share a connection."""
    return [replace(address, password=f"unused {number}") for number in range(count)]


def logins(host):
    return host.file("/var/log/sshd.log").content_string.count("Accepted")


def encrypt(key):
    sh("ssh-keygen", "-p", "-a", "1", "-N", "open sesame", "-f", key)


@pytest.mark.parametrize("kind", ["rsa", "ecdsa", "ed25519"])
def test_the_inventorys_key(lab, fleet, kind):
    key = lab.folder / "my 100% key"
    lab.start().write({"/etc/ssh/authorized_keys": keygen(key, kind)})
    assert hostname(fleet, lab.address(private_key=str(key))) == "node"


def test_a_refusal_names_the_keys_that_could_not_be_tried_and_is_not_repeated(lab, fleet):
    node = lab.start()
    encrypt(lab.key)
    for _ in range(2):
        with pytest.raises(
            Unreachable, match=r"Permission denied.*typo does not exist.*passphrase"
        ):
            hostname(fleet, lab.address(private_key="/typo"))
    log = wait_until(lambda: node.sh("grep preauth /var/log/sshd.log || true"))
    assert len(log.splitlines()) == 1


def test_a_passphrase_is_asked_for_once_for_all_hosts_and_their_jump_host(lab, terminal):
    for name in ("bastion", "one", "two"):
        lab.start(name)
    encrypt(lab.key)
    terminal.answers = ["mistyped", "open sesame"]
    with Fleet(terminal) as fleet:
        addresses = [lab.address("one"), lab.address("two", options=["-J", "admin@bastion"])]
        assert hostnames(fleet, addresses) == ["one", "two"]
    assert terminal.questions == [f"Passphrase for {lab.key}"] * 2


def test_the_named_key_goes_first_from_a_full_agent(lab, terminal, ssh_add):
    lab.start()
    for number in range(7):
        keygen(lab.folder / f"other{number}")
        ssh_add(lab.folder / f"other{number}")
    ssh_add(lab.key)
    encrypt(lab.key)
    with Fleet(terminal) as fleet:
        assert hostnames(fleet, aliases(lab.address(), 4)) == ["node"] * 4
    assert terminal.questions == []


def test_which_agent_and_whether_to_use_or_forward_it(lab, fleet, ssh_add, monkeypatch):
    lab.start()
    ssh_add(lab.key)
    lab.key.unlink()
    lab.key.with_suffix(".pub").unlink()
    assert fleet.host(lab.address()).run(["ssh-add", "-l"]).rc == 2
    assert fleet.host(lab.address(options=["-A"])).run(["ssh-add", "-l"]).rc == 0
    with pytest.raises(Unreachable, match="Permission denied"):
        hostname(fleet, lab.address(options=["-oIdentitiesOnly=yes"]))
    monkeypatch.setenv("SSH_AUTH_SOCK", "/no/agent")
    with Fleet() as other:
        assert hostname(other, lab.address(options=[f"-oIdentityAgent={lab.folder}/agent"]))


@pytest.mark.parametrize("kind", ["rsa", "ed25519"])
@pytest.mark.parametrize("place", ["beside", "named", "agent"])
def test_user_certificates(lab, fleet, ssh_add, kind, place):
    node = lab.start(sshd="TrustedUserCAKeys /etc/ssh/ca.pub")
    node.write({"/etc/ssh/ca.pub": keygen(lab.folder / "ca"), "/etc/ssh/authorized_keys": ""})
    keygen(key := lab.folder / "certified", kind)
    sh("ssh-keygen", "-s", lab.folder / "ca", "-I", "me", "-n", "admin", key)
    options = [] if place == "agent" else ["-i", str(key)]
    if place == "agent":
        ssh_add(key)
    if place == "named":
        moved = (lab.folder / "certified-cert.pub").rename(lab.folder / "elsewhere")
        options.append(f"-oCertificateFile={moved}")
    assert hostname(fleet, lab.address(options=options)) == "node"


@pytest.mark.parametrize(
    "sshd",
    [
        "PubkeyAuthentication no",
        "AuthenticationMethods keyboard-interactive\nKbdInteractiveAuthentication yes",
        "AuthenticationMethods publickey,password",
    ],
)
def test_passwords(lab, fleet, sshd):
    lab.start(sshd=sshd)
    assert hostname(fleet, lab.address(user="student", password=lab.PASSWORD)) == "node"
    with pytest.raises(Unreachable, match="Permission denied"):
        hostname(fleet, lab.address(user="student", password="wrong"))


def test_hosts_share_one_login_to_each_jump_host(lab, fleet):
    outer, inner, _ = (lab.start(name) for name in ("outer", "inner", "node"))
    address = lab.address(options=["-J", "student@outer,student@inner"])
    assert hostnames(fleet, aliases(address, 12)) == ["node"] * 12
    assert (logins(outer), logins(inner)) == (1, 1)


def test_trouble_at_a_jump_host_names_it(lab, fleet):
    bastion, node = lab.start("bastion"), lab.start()
    node.power_off()
    with pytest.raises(Unreachable, match="jump host bastion cannot reach"):
        hostname(fleet, lab.address(options=["-J", "bastion"]))
    lab.known_hosts.write_text(f"[127.0.0.1]:{bastion.port} {lab.user_key}")
    with Fleet() as other, pytest.raises(Unreachable, match=r"jump host bastion: .*CHANGED"):
        hostname(other, lab.address(options=["-J", "bastion"]))


def test_a_proxy_command(lab, fleet):
    bastion, _ = lab.start("bastion"), lab.start()
    proxy = f"-oProxyCommand=ssh -F {lab.config} -oBatchMode=yes -W %h:%p"
    assert hostname(fleet, lab.address(options=[f"{proxy} admin@bastion"])) == "node"
    assert logins(bastion) == 1
    with pytest.raises(Unreachable, match=r"stranger@.*Permission denied"):
        hostname(fleet, lab.address(options=[f"{proxy} stranger@bastion"]))


def test_many_logins_to_one_sshd_stay_under_its_limit(lab, fleet):
    node = lab.start(sshd="MaxStartups 10:100:10")
    assert hostnames(fleet, aliases(lab.address(), 25)) == ["node"] * 25
    assert logins(node) == 25


def test_connections_dropped_before_login_are_tried_again(lab, fleet):
    with Relay(lab.start().port) as relay:
        relay.drop_first = 2
        address = lab.address(port=relay.port, options=["-oStrictHostKeyChecking=accept-new"])
        assert hostname(fleet, address) == "node"
        assert relay.connections == 3


def test_hosts_behind_a_dead_jump_host_do_not_each_wait_for_it(lab, fleet, monkeypatch):
    monkeypatch.setattr(client, "PAUSES", (2,))
    with Relay(lab.start().port) as relay, ThreadPoolExecutor(10) as pool:
        relay.drop_first = 1000
        address = lab.address(options=["-J", f"127.0.0.1:{relay.port}"])
        calls = [pool.submit(hostname, fleet, alias) for alias in aliases(address, 10)]
        assert all("closed the connection before login" in str(call.exception()) for call in calls)
        assert relay.connections == 2


def test_a_closed_port_and_an_impossible_cipher(lab, fleet):
    lab.start(sshd="Ciphers aes128-cbc")
    with pytest.raises(Unreachable, match="Connection refused"):
        hostname(fleet, lab.address(port=free_port()))
    with pytest.raises(Unreachable, match="no matching cipher"):
        hostname(fleet, lab.address())


def test_the_algorithms_of_ubuntu_16_04(lab, fleet):
    lab.start(
        sshd="Ciphers aes128-ctr\nMACs hmac-sha2-256\nKexAlgorithms curve25519-sha256@libssh.org"
    )
    assert hostname(fleet, lab.address()) == "node"
