"""The questions of a login, and Ctrl-C, through the real command on a terminal."""

import pexpect

from tests.hosts.test_openssh import CODES, with_codes
from tests.lab.cache import sh
from tests.lab.container import wait_until
from tests.support.project import TFPROV


def test_a_first_login_asks_each_question_once_and_ctrl_c_ends_the_command(lab, project):
    node = lab.start()
    lab.enrol(project, user="teacher")
    lab.known_hosts.unlink()
    sh("ssh-keygen", "-p", "-a", "1", "-N", "open sesame", "-f", lab.key)
    project.play({"command": "sleep 999"}, become=True)
    arguments = ["apply", "-i", "inventory", "-K", "play.yml"]
    with pexpect.spawn(TFPROV, arguments, cwd=project.folder, env=project.env, timeout=90) as run:
        shown = b""
        for question, answer in [
            ("(?i)password", lab.PASSWORD),
            ("not a known host", "yes"),
            ("Passphrase for", "open sesame"),
        ]:
            run.expect(question)
            if answer != "yes":
                run.waitnoecho()
            run.sendline(answer)
            shown += run.before
        wait_until(lambda: node.run("pgrep -u root -xf 'sleep 999'").succeeded)
        run.sendintr()
        shown += run.read()
    assert run.exitstatus
    assert not any(word.encode() in shown for word in ("Traceback", "sesame", lab.PASSWORD))
    wait_until(lambda: node.run("pgrep python || pgrep -xf 'sleep 999'").failed, 15)


def test_new_hosts_are_confirmed_together_and_then_each_asks_for_its_code(lab, project):
    with_codes(lab, "one"), with_codes(lab, "two")
    lab.enrol(project, user="teacher")
    lab.known_hosts.unlink()
    arguments = ["run", "all", "-i", "inventory", "-a", "true"]
    with pexpect.spawn(TFPROV, arguments, cwd=project.folder, env=project.env, timeout=90) as run:
        run.expect(r"2 hosts are not known:\s+one .*SHA256.*\n  two .*Trust their keys")
        run.sendline("yes")
        for _ in lab.hosts:
            run.expect("(one|two): .*One-time password")
            run.waitnoecho()
            run.sendline(CODES[0])
        assert CODES[0].encode() not in run.read()
    assert run.exitstatus == 0
