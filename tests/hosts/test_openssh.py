"""Logins that Paramiko cannot make, and which the `ssh` program takes over unasked."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.hosts.test_login import aliases, hostname, hostnames, logins
from tests.lab.cache import sh
from tests.lab.container import wait_until
from tests.lab.lab import Lab, free_port
from tests.lab.relay import Relay
from tfprov.errors import Unreachable
from tfprov.hosts.fleet import Fleet

QUESTIONS = "KbdInteractiveAuthentication yes\n"
KEY_AND_QUESTIONS = f"{QUESTIONS}AuthenticationMethods publickey,keyboard-interactive"
CODES = ["755224", "287082", "359152"]  # RFC 4226's, for the secret below
SECRET = b"12345678901234567890".hex()
COUNT = "auth optional pam_exec.so /bin/sh -c [echo >>/tmp/attempts]"
KRB5 = """\
[libdefaults]
default_realm = LAB.TEST
dns_canonicalize_hostname = false
rdns = false
[realms]
LAB.TEST = {{
  kdc = 127.0.0.1:{port}
  kdc_listen = 127.0.0.1:{port}
  kdc_tcp_listen = 127.0.0.1:{port}
}}
"""
REALM = """
kdb5_util create -s -P master
kadmin.local addprinc -pw ticket teacher
kadmin.local addprinc -randkey host/node.lab.test
kadmin.local ktadd host/node.lab.test
krb5kdc
until echo ticket | kinit -c /tickets/teacher teacher; do sleep .1; done
"""


@pytest.fixture
def lab():
    with Lab() as lab:
        yield lab


def with_codes(lab, name="node", sshd=KEY_AND_QUESTIONS, password=False):
    """Start a host whose PAM wants a one-time code, and notes each attempt that was answered."""
    node = lab.start(name, image=lab.image("one-time-codes", ["libpam-oath"]), sshd=sshd)
    node.write({"/etc/users.oath": f"HOTP teacher - {SECRET}\n"}, mode=0o600)
    stack = ["auth required pam_unix.so nodelay"] if password else []
    stack += ["auth required pam_oath.so usersfile=/etc/users.oath", COUNT]
    rest = ["account required pam_unix.so", "session required pam_unix.so", ""]
    node.write({"/etc/pam.d/sshd": "\n".join(stack + rest), "/tmp/attempts": ""})
    return node


def attempts(node):
    return node.file("/tmp/attempts").size


def processes(lab):
    """The command line and environment of each process here that has to do with this lab."""
    found = subprocess.run(["pgrep", "-f", str(lab.config)], capture_output=True, text=True)
    pids = found.stdout.split()
    return subprocess.run(["ps", "eww", *pids], capture_output=True).stdout if pids else b""


@pytest.mark.parametrize(
    "sshd",
    [
        "Ciphers chacha20-poly1305@openssh.com",
        "KexAlgorithms sntrup761x25519-sha512@openssh.com,curve25519-sha256",
        "MACs umac-128-etm@openssh.com\nCiphers aes128-ctr",
    ],
)
def test_algorithms_that_paramiko_lacks(lab, fleet, sshd):
    lab.start(sshd=sshd)
    assert hostname(fleet, lab.address()) == "node"


def test_a_plain_login_starts_no_ssh(lab, fleet):
    lab.start()
    assert hostname(fleet, lab.address()) == "node"
    assert not processes(lab)


def test_each_host_asks_for_its_code_once_and_by_name(lab, terminal):
    nodes = [with_codes(lab, name) for name in ("one", "two")]
    terminal.answers = [CODES[0]] * 2
    with Fleet(terminal) as fleet:
        addresses = [lab.address(node.name, "teacher") for node in nodes]
        assert hostnames(fleet, addresses) == ["one", "two"]
        assert fleet.host(addresses[0]).run(["true"]).rc == 0
    assert sorted(question[:4] for question in terminal.questions) == ["one:", "two:"]
    assert all("One-time password" in question for question in terminal.questions)


def test_without_a_terminal_no_attempt_is_spent_on_a_code(lab, fleet):
    node = with_codes(lab)
    for password in (None, lab.PASSWORD):
        with pytest.raises(Unreachable, match=r"One-time password.*no terminal.*ControlMaster"):
            hostname(fleet, lab.address(user="teacher", password=password))
    assert attempts(node) == 0


def test_the_password_is_given_and_the_code_asked_for(lab, terminal):
    node = with_codes(lab, sshd=f"{QUESTIONS}PubkeyAuthentication no", password=True)
    terminal.answers = CODES[:2]
    with Fleet(terminal) as fleet:
        assert hostname(fleet, lab.address(user="teacher", password=lab.PASSWORD)) == "node"
        assert b"ssh" in processes(lab)
        assert lab.PASSWORD.encode() not in processes(lab)
        for _ in range(2):
            with pytest.raises(Unreachable, match="refused the password"):
                hostname(fleet, lab.address(user="teacher", password="wrong"))
    assert (attempts(node), len(terminal.questions)) == (2, 2)


def test_one_code_for_all_hosts_behind_a_jump_host(lab, terminal):
    with_codes(lab, "bastion"), lab.start("one"), lab.start("two")
    terminal.answers = [CODES[0]]
    jump = ["-J", "teacher@bastion"]
    addresses = [
        lab.address("one", options=jump),
        lab.address("two", options=jump, ssh_program="ssh"),
    ]
    with Fleet(terminal) as fleet:
        assert hostnames(fleet, addresses) == ["one", "two"]


def test_ssh_takes_over_behind_a_jump_host_that_paramiko_reached(lab, fleet):
    (
        lab.start("bastion"),
        lab.start("plain"),
        lab.start(sshd="Ciphers chacha20-poly1305@openssh.com"),
    )
    for name in ("plain", "node", "plain"):
        assert hostname(fleet, lab.address(name, options=["-J", "admin@bastion"])) == name


def test_a_proxy_is_not_given_the_hosts_password(lab, fleet):
    bastion, _ = lab.start("bastion", sshd="PubkeyAuthentication no"), lab.start()
    proxy = f"-oProxyCommand=ssh -F {lab.config} -W %h:%p teacher@bastion"
    with pytest.raises(Unreachable, match="no terminal"):
        hostname(fleet, lab.address(options=[proxy], password=lab.PASSWORD, ssh_program="ssh"))
    assert logins(bastion) == 0


def test_the_users_own_askpass_answers(lab, monkeypatch):
    with_codes(lab)
    (program := lab.folder / "ask").write_text(f"#!/bin/sh\necho {CODES[0]}\n")
    program.chmod(0o755)
    monkeypatch.setenv("SSH_ASKPASS", str(program))
    monkeypatch.setenv("SSH_ASKPASS_REQUIRE", "force")
    with Fleet() as fleet:
        assert hostname(fleet, lab.address(user="teacher")) == "node"


@pytest.mark.parametrize("route", [[], ["-J", "admin@bastion"]])
def test_a_persistent_master_outlasts_the_run_and_serves_the_next(lab, terminal, route):
    node, _ = with_codes(lab), lab.start("bastion")
    sharing = ["-oControlMaster=auto", f"-oControlPath={lab.folder}/%r-%p", "-oControlPersist=60"]
    address = lab.address(user="teacher", options=sharing + route)
    terminal.answers = CODES[:2]
    try:
        for prompts in (terminal, None):
            with Fleet(prompts) as fleet:
                assert hostnames(fleet, aliases(address, 3)) == ["node"] * 3
        assert logins(node) == 1
        node.sh("usermod -aG video teacher")
        with Fleet(terminal) as fleet:
            assert "video" not in fleet.host(address).run(["id"]).stdout
            fleet.reset(address)
            assert "video" in fleet.host(address).run(["id"]).stdout
    finally:
        sh("ssh", *address.ssh_args, "-O", "exit", "teacher@node")
    wait_until(lambda: not processes(lab), 10)


@pytest.mark.parametrize("end", ["close", "kill"])
def test_no_ssh_outlives_tfprov_even_on_a_stalled_link(lab, end):
    with Relay(lab.start().port) as relay:
        options = ["-oStrictHostKeyChecking=accept-new"]
        address = lab.address(port=relay.port, options=options, ssh_program="ssh")
        program = f"""if True:
            from tfprov.hosts.fleet import *
            with Fleet() as fleet:
                fleet.host({address!r}).user
                input("in\\n")
        """
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        environment = os.environ | {"XDG_RUNTIME_DIR": str(lab.shared("run"))}
        with subprocess.Popen([sys.executable, "-c", program], env=environment, **pipes) as run:
            assert run.stdout.readline() == b"in\n"
            assert any(lab.shared("run").iterdir())
            relay.stall()
            run.kill() if end == "kill" else run.communicate(b"\n")
        wait_until(lambda: subprocess.run(["pgrep", "-f", lab.folder / "[su]"]).returncode, 10)
        assert not any(lab.shared("run").iterdir())


def test_kerberos(lab, monkeypatch):
    image = lab.image("kerberos", ["krb5-kdc", "krb5-admin-server", "krb5-user"])
    sshd = "GSSAPIAuthentication yes\nGSSAPIStrictAcceptorCheck no\nPubkeyAuthentication no"
    sshd += "\nPasswordAuthentication no"
    node = lab.start(image=image, sshd=sshd, binds={"/tickets": lab.shared("tickets")})
    (settings := lab.folder / "krb5.conf").write_text(KRB5.format(port=free_port()))
    node.write({"/etc/krb5.conf": settings, "/etc/krb5kdc/kdc.conf": settings})
    monkeypatch.setenv("KRB5_CONFIG", str(settings))
    monkeypatch.setenv("KRB5CCNAME", str(lab.shared("tickets") / "teacher"))
    options = ["-oGSSAPIAuthentication=yes", "-oGSSAPIServerIdentity=node.lab.test"]
    address = lab.address(user="teacher", options=options)
    with Fleet() as fleet, pytest.raises(Unreachable, match=r"wants Kerberos \(run kinit"):
        hostname(fleet, address)
    node.sh(REALM)
    with Fleet() as fleet:
        assert hostname(fleet, address) == "node"
    assert "Accepted gssapi-with-mic" in node.file("/var/log/sshd.log").content_string


def test_a_key_in_a_token(lab, terminal, monkeypatch):
    """SoftHSM is the token. Its PIN is asked for once for all hosts."""
    library = next(Path("/usr/lib").glob("softhsm/libsofthsm2.so"))
    (settings := lab.folder / "softhsm.conf").write_text(f"directories.tokendir={lab.shared('t')}")
    monkeypatch.setenv("SOFTHSM2_CONF", str(settings))
    key, token = lab.folder / "key.pem", ["--label", "lab", "--pin", "1234"]
    sh("openssl", "genpkey", "-algorithm", "RSA", "-out", key)
    sh("softhsm2-util", "--init-token", "--free", "--so-pin", "5678", *token)
    sh("softhsm2-util", "--import", key, "--token", "lab", "--id", "01", *token)
    for name in ("one", "two"):
        lab.start(name).write({"/etc/ssh/authorized_keys": sh("ssh-keygen", "-D", library)})
    terminal.answers = ["1234"]
    addresses = [lab.address(name, options=["-I", str(library)]) for name in lab.hosts]
    with Fleet(terminal) as fleet:
        assert hostnames(fleet, addresses) == ["one", "two"]
