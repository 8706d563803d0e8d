import json
import os

import pytest

from tests.lab.images import PASSWORD

LISTING = (
    "cd {} 2>/dev/null && find . -type f -printf '%p %u ' -exec md5sum {{}} ';' | sort || true"
)


@pytest.fixture
def image(lab):
    return lab.image("rsync", ["rsync"])


@pytest.mark.parametrize("program", [None, "ssh"])
def test_a_push_through_sudo_with_a_password(lab, image, project, program):
    lab.ssh_program = program
    host = lab.start(image=image)
    lab.enrol(project, user="teacher")
    project.write({"files/my data/a b": "one\n", "files/my data/large": os.urandom(5 << 20)})
    project.write({"secret.json": json.dumps({"ansible_become_password": PASSWORD})})
    arguments = {"src": "my data/", "dest": "~/it's $(here)", "delete": True, "rsync_opts": ["-q"]}
    project.play({"ansible.posix.synchronize": arguments}, become=True)
    files = project.converge(
        lambda: host.sh(LISTING.format("/root/it*")),
        "-e@secret.json",
        drift=lambda: host.sh("cd /root/it*; echo spoilt >large; touch stray"),
    )
    assert "./a b root" in files
    assert host.file("/root/it's $(here)/large").size == 5 << 20
    assert host.sh("ls -A /tmp") == ""


def test_a_pull(lab, image, project):
    host = lab.start(image=image)
    lab.enrol(project)
    host.write({"/srv/runs/1.log": "loss 0.1\n", "/srv/runs/other": ""}, mode=0o600)
    pull = {"src": "/srv/runs/*.log", "dest": "logs/", "mode": "pull"}
    project.play({"synchronize": pull}, become=True)
    logs = project.folder / "logs"
    assert project.converge(
        lambda: {path.name: path.read_text() for path in logs.glob("*")},
        drift=(logs / "1.log").unlink,
    ) == {"1.log": "loss 0.1\n"}


@pytest.mark.parametrize("delegate", ["store", "node"])
def test_from_a_delegate_that_has_no_login_to_the_host(lab, image, project, delegate):
    hosts = {name: lab.start(name, image) for name in ("node", "store")}
    lab.enrol(project)
    hosts[delegate].write({"/srv/set/a": "data\n"})
    task = {"synchronize": {"src": "/srv/set", "dest": "/home/student"}, "delegate_to": delegate}
    project.play(task, hosts="node", become=True, become_user="student")
    files = project.converge(lambda: hosts["node"].sh(LISTING.format("/home/student/set")))
    assert files.startswith("./a student")


def test_what_goes_wrong_at_either_end_is_told(lab, image, project):
    host = lab.start(image=image)
    lab.enrol(project)
    host.sh("ln -s /etc /home/student/data; chown -h student /home/student/data")
    project.write({"a": "a\n"})
    cases = {
        "Permission denied": {"dest": "/etc/a"},
        "install rsync": {"dest": "/tmp/a", "rsync_path": "/opt/rsync"},
        "unknown option": {"dest": "/tmp/a", "rsync_opts": ["--sideways"]},
        "root does not follow": {"dest": "/home/student/data/"},
    }
    tasks = [{"synchronize": {"src": "a", **each}} for each in cases.values()]
    tasks[-1]["become"] = True
    project.play(*tasks, ignore_errors=True)
    for words, result in zip(cases, project.apply("--json").results, strict=True):
        assert words in result["msg"]
    assert not host.file("/etc/a").exists


def test_from_a_delegate_to_the_controller(lab, image, project):
    lab.start("store", image).write({"/srv/set/a": "data\n"})
    lab.enrol(project)
    copy = project.folder / "copy"
    task = {"synchronize": {"src": "/srv/set/a", "dest": copy}, "delegate_to": "store"}
    project.play(task, hosts="localhost")
    assert project.converge(lambda: copy.exists() and copy.read_text()) == "data\n"
