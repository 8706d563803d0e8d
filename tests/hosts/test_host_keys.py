from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.lab.cache import sh
from tests.lab.lab import keygen
from tfprov.errors import Unreachable
from tfprov.hosts.fleet import Fleet


def reach(lab, *options, prompts=None):
    with Fleet(prompts) as fleet:
        address = lab.address(options=[f"-o{option}" for option in options])
        return fleet.host(address).user.name == "admin"


def with_host_key(lab, kind, *signing):
    """Start a host that has a second key, perhaps certified. Return that key and the CA's."""
    key, authority = lab.folder / "second", keygen(lab.folder / "ca")
    public, sshd = keygen(key, kind), "HostKey /keys/second"
    if signing:
        sh("ssh-keygen", "-s", lab.folder / "ca", "-I", "node", *signing, key)
        sshd += "\nHostCertificate /keys/second-cert.pub"
    lab.start(sshd=sshd, binds={f"/keys/{file.name}": file for file in lab.folder.glob("second*")})
    return public, authority


@pytest.mark.parametrize("policy", ["ask", "yes", "accept-new", "no"])
@pytest.mark.parametrize("kind", ["ed25519", "ecdsa"])
def test_a_changed_key_is_always_refused_before_login(lab, terminal, policy, kind):
    node = lab.start()
    lab.known_hosts.write_text(f"# mine\n[127.0.0.?]:* {keygen(lab.folder / 'old', kind)}")
    with pytest.raises(Unreachable, match=r"CHANGED.*known_hosts:2.*ssh-keygen -R"):
        reach(lab, f"StrictHostKeyChecking={policy}", prompts=terminal)
    assert "admin" not in node.file("/var/log/sshd.log").content_string


@pytest.mark.parametrize("option", [None, "StrictHostKeyChecking=yes", "BatchMode=yes"])
def test_an_unknown_key_is_refused_when_nobody_may_be_asked(lab, terminal, option):
    lab.start()
    lab.known_hosts.unlink()
    with pytest.raises(Unreachable, match="is not known"):
        reach(lab, *filter(None, [option]), prompts=option and terminal)
    assert not lab.known_hosts.exists()


def test_an_unknown_key_is_asked_about_once_and_remembered(lab, terminal):
    lab.start()
    lab.known_hosts.unlink()
    terminal.answers = [False, True]
    with pytest.raises(Unreachable, match="not accepted"):
        reach(lab, prompts=terminal)
    with Fleet(terminal) as fleet, ThreadPoolExecutor() as pool:
        users = ["root", "admin", "student"]
        assert list(pool.map(lambda u: fleet.host(lab.address(user=u)).user.name, users)) == users
    assert sh("ssh-keygen", "-lf", lab.folder / "host_key").split()[1] in terminal.questions[1]
    assert reach(lab)


@pytest.mark.parametrize("hashed", ["yes", "no"])
def test_accept_new_adds_a_line_that_ssh_accepts(lab, hashed):
    lab.start()
    # OpenSSH 9.2 would itself add to an unfinished line.
    lab.known_hosts.write_text("# no newline" + "\n" * bool(lab.ssh_program))
    assert reach(lab, "StrictHostKeyChecking=accept-new", f"HashKnownHosts={hashed}")
    comment, line = lab.known_hosts.read_text().splitlines()
    assert (comment, line.startswith("|1|")) == ("# no newline", hashed == "yes")
    assert sh("ssh", "-F", lab.config, "admin@node", "echo in") == "in\n"
    assert reach(lab)


def test_an_alias_an_older_key_beside_the_new_and_a_command(lab):
    lab.start()
    lab.known_hosts.write_text(f"gpu {keygen(lab.folder / 'old')}gpu {lab.host_key}")
    assert reach(lab, "HostKeyAlias=gpu")
    command = f"KnownHostsCommand=/bin/sed s/^gpu/%H/ {lab.known_hosts}"
    assert reach(lab, "HostKeyAlias=other", command)


@pytest.mark.parametrize("kind", ["rsa", "ecdsa"])
def test_a_host_is_asked_for_the_kind_of_key_that_is_known(lab, kind):
    public, _ = with_host_key(lab, kind)
    lab.known_hosts.write_text(f"* {public}")
    assert reach(lab)


def test_a_revoked_key_is_refused(lab):
    lab.start()
    sh("ssh-keygen", "-k", "-f", lab.folder / "list", lab.folder / "host_key.pub")
    sh("ssh-keygen", "-k", "-f", lab.folder / "other", lab.folder / "user_key.pub")
    assert reach(lab, f"RevokedHostKeys={lab.folder}/other")
    for file in ("list", "host_key.pub"):
        with pytest.raises(Unreachable, match="revoked"):
            reach(lab, f"RevokedHostKeys={lab.folder}/{file}")
    lab.known_hosts.write_text(f"* {lab.host_key}@revoked * {lab.host_key}")
    with pytest.raises(Unreachable, match="revoked"):
        reach(lab, "StrictHostKeyChecking=no")


@pytest.mark.parametrize("kind", ["ed25519", "ecdsa", "rsa"])
def test_a_host_is_known_by_its_authority_alone(lab, kind):
    _, authority = with_host_key(lab, kind, "-h", "-n", "127.0.0.1")
    lab.known_hosts.write_text(f"@cert-authority * {authority}")
    assert reach(lab)
    lab.known_hosts.write_text(f"@cert-authority * {authority}@revoked * {authority}")
    with pytest.raises(Unreachable, match="revoked"):
        reach(lab)
    lab.known_hosts.write_text(f"@cert-authority * {lab.user_key}")
    with pytest.raises(Unreachable, match="is not known"):
        reach(lab)


@pytest.mark.parametrize("flaw", [["-n", "another"], ["-V", "-2d:-1d"], ["-V", "+1d:+2d"]])
def test_a_certificate_for_another_host_or_time_vouches_for_nothing(lab, flaw):
    _, authority = with_host_key(lab, "ed25519", "-h", *flaw)
    lab.known_hosts.write_text(f"@cert-authority * {authority}")
    with pytest.raises(Unreachable, match="is not known"):
        reach(lab)


@pytest.mark.parametrize("answer", [True, False])
def test_several_new_keys_are_one_question_by_inventory_name(lab, terminal, answer):
    nodes = [lab.start(name) for name in ("one", "two", "three")]
    lab.known_hosts.write_text("")
    terminal.answers = [answer]
    with Fleet(terminal) as fleet, ThreadPoolExecutor() as pool:
        hosts = [fleet.host(lab.address(f"gpu-{node.name}", host=node.name)) for node in nodes]
        calls = [pool.submit(host.stat, "/") for host in hosts]
        assert [call.exception() is None for call in calls] == [answer] * 3
    [question] = terminal.questions
    assert all(f"gpu-{node.name} ([127.0.0.1]:{node.port})" in question for node in nodes)
    assert len(lab.known_hosts.read_text().splitlines()) == 3 * answer
