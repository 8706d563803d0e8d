import json

import pytest

from tests.lab.container import wait_until
from tests.lab.images import PASSWORD


@pytest.mark.parametrize("program", [None, "ssh"])
def test_it_brings_python_to_a_host_without_any(lab, project, program):
    lab.ssh_program = program
    host = lab.start()
    lab.enrol(project, user="teacher")
    host.sh("mv /usr/bin/python3 /root/")
    project.write({"secret.json": json.dumps({"ansible_become_password": PASSWORD})})
    install = {
        "raw": "test -e /usr/bin/python3 || { cp -P /root/python3 /usr/bin; echo installed; }",
        "register": "python",
        "changed_when": "'installed' in python.stdout",
    }
    project.play(install, become=True)
    assert project.apply("-e@secret.json", "--check").recap["node"]["skipped"] == 1
    assert not host.file("/usr/bin/python3").exists
    project.play(install, {"ping": None}, become=True)
    assert project.apply("-e@secret.json").changed == 1
    assert project.apply("-e@secret.json").changed == 0


def test_who_runs_it_and_with_which_shell(lab, project):
    lab.start()
    lab.enrol(project)
    ask = {"raw": "echo $0 $(id -un) $ROOM", "environment": {"ROOM": "it's 12"}}
    student = {"become": True, "become_user": "student"}
    project.play(ask, ask | student, ask | student | {"remote_user": "root"})
    assert [result["stdout"] for result in project.apply("--json").results] == [
        "/bin/bash admin it's 12\n",
        *["/bin/sh student it's 12\n"] * 2,
    ]


def test_a_daemon_is_not_waited_for_but_a_command_ends_with_its_connection(lab, project):
    host = lab.start()
    lab.enrol(project)
    project.play({"raw": "sleep 1001 &"}, {"raw": "sleep 1002 & pkill -u admin sshd; wait"})
    assert project.apply(expect=None).recap["node"]["unreachable"] == 1
    wait_until(lambda: host.run("pgrep -xf 'sleep 1002'").rc == 1)
    assert host.run("pgrep -xf 'sleep 1001'").rc == 0
