"""A task's `timeout`, on a host that is reached over SSH and sudo."""

import os
from pathlib import Path

from tests.lab.container import wait_until


def test_the_command_is_ended_and_the_host_stays_usable(lab, project):
    host = lab.start("node")
    lab.enrol(project)
    stubborn = {"shell": "trap '' TERM; echo $$ > /srv/pid; sleep 600"}
    project.play(
        {"ping": {}},
        stubborn | {"timeout": 2, "failed_when": False, "retries": 9, "ignore_errors": True},
        {"copy": {"content": "", "dest": "/srv/after"}},
        become=True,
    )
    late = project.apply("--json").results[1]
    assert (late["failed"], late["timedout"], late.get("attempts")) == (True, {"period": 2}, None)
    assert host.file("/srv/after").exists
    process = f"/proc/{host.sh('cat /srv/pid').strip()}/exe"
    wait_until(lambda: not host.file(process).exists)


def test_a_detached_job_goes_on_and_the_result_says_so(project):
    waits = "until test -e go; do sleep .1; done; touch done"
    job = {"shell": waits, "args": {"chdir": str(project.folder)}, "async": 60, "poll": 1}
    late = project.task(job | {"timeout": 3}, expect=2)
    assert "job was not stopped" in late["msg"]
    (project.folder / "go").touch()
    wait_until((project.folder / "done").exists)


def test_the_setting_holds_where_no_keyword_does_and_cuts_a_pause_short(project):
    project.env["ANSIBLE_TASK_TIMEOUT"] = "1"
    project.play({"pause": {"seconds": 2}, "timeout": 0}, {"pause": {"seconds": 600}})
    results = project.apply("--json", expect=2).results
    assert [result.get("timedout") for result in results] == [None, {"period": 1}]


def test_a_raw_command_is_ended_too(project):
    pid = project.folder / "pid"
    late = project.task({"raw": f"echo $$ > {pid}; sleep 600", "timeout": 1}, expect=2)
    assert late["timedout"] == {"period": 1}
    wait_until(lambda: not Path(f"/proc/{pid.read_text().strip()}/exe").exists())


def test_a_negative_timeout_fails_the_task(project):
    assert "`timeout` must be" in project.task({"ping": {}, "timeout": -1}, expect=2)["msg"]


def test_both_ends_of_a_synchronize_are_ended(lab, project):
    host = lab.start(image=lab.image("rsync", ["rsync"]))
    lab.enrol(project)
    project.write({"large": os.urandom(5 << 20)})
    slow = {"synchronize": {"src": "large", "dest": "/tmp/", "rsync_opts": ["--bwlimit=10"]}}
    assert project.task(slow | {"timeout": 4}, expect=2)["timedout"] == {"period": 4}
    wait_until(lambda: "rsync --server" not in host.sh("ps axww"))
