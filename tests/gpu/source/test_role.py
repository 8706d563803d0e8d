"""The role's main path, on the newest era. The rest is in tests/slow/test_source.py."""

import json
import re

import yaml

from tests.gpu.source.miniature import NVCC, RELEASES, Miniature, described
from tests.lab.cache import conda_environment
from tfprov.hosts.fleet import Fleet


def test_three_hosts_get_a_cuda_wheel_from_one_build_that_outlives_the_controller(lab, project):
    mini = Miniature(lab, project, "hermetic_cc", "2.21.0")
    hosts = mini.start("a", "b", "c", binds={"/redist/cuda-12.4.1": conda_environment(*NVCC)})
    mini.play(wheel_gpus=["8.6"])
    project.write({"host_vars/c.yml": {"wheel_gpus": ["6.1"]}})

    assert project.apply("--check").changed
    assert not any(host.file("/home/student/venvs").exists for host in hosts)
    assert not mini.store.exists()

    with mini.in_mid_build():
        builds = [host.run("pgrep -fc [b]uild.log").stdout.strip() for host in hosts]
        assert [count != "0" for count in builds] == [True, False, False]
    run = project.apply("-l", "a,b")
    # A second Bazel run would have found the compiles done, and not counted them.
    assert re.search(r"\b4 \w+-sandbox", run.output), run.output

    assert project.apply().recap["a"]["changed"] == 0
    [manifest] = mini.manifests
    assert manifest["runs_on"]["capabilities"] == ["6.1", "8.6"]
    assert [described(host) for host in hosts] == ["hello abi=1 gcc=12 sse4.2 cuda=610,860"] * 3
    [used] = mini.store.glob("*/used-v1")
    used.unlink()
    assert not project.apply("--check").changed
    assert not used.exists()
    assert not project.apply().changed
    assert used.exists()


def test_a_build_that_cannot_work_is_refused_before_any_change(lab, project):
    mini = Miniature(lab, project, "hermetic_cc", "2.21.0")
    [host] = mini.start("a", disks={"/small": "10m"})
    mini.play()

    def refusal(variables):
        return project.apply("-e", json.dumps(variables), expect=2).output

    assert "no branch or tag called 'mian'" in refusal({"tf_source_ref": "mian"})
    assert "GB free, and a build needs 1" in refusal({"tf_source_scratch": "/small"})
    releases = [{**RELEASES[-1], "gcc_min": "13"}]
    too_old = refusal({"tf_source_compiler": "/usr/bin/gcc", "tensorflow_releases": releases})
    assert "this build needs 13 to 14" in too_old
    assert not host.file("/home/student/venvs").exists

    make = {"file": {"path": "/srv/scratch", "state": "directory", "owner": "student"}}
    project.write({"roles/disk/tasks/main.yml": [make, {"meta": "end_play"}]})
    lab.enrol(project, "admin")
    mini.play(roles=["disk", "tf_source"], venv_user="student", tf_source_scratch="/srv/scratch")
    assert project.apply("-b").changed
    assert not project.apply("-b", "-e", "tf_source_modules=gcc/12").changed


def test_a_host_waits_with_its_builder(lab, project):
    mini = Miniature(lab, project, "hermetic_cc", "2.21.0")
    mini.start("a", "b")
    mini.play(roles=["venv"])
    project.apply()
    mini.play(roles=["tf_source"])
    with Fleet() as other_run:
        other_run.host(lab.address("a", "student")).lock()
        waiting = project.apply("--json", expect=75).events[-1]["waiting"]
    assert "its builder a is waiting" in waiting["b"]


def test_wheel_knows_of_a_build_by_an_included_role_in_its_own_play_only(lab, project):
    mini = Miniature(lab, project, "hermetic_cc", "2.21.0")
    mini.start("a")
    mini.play()
    [play] = yaml.safe_load((project.folder / "play.yml").read_text())

    def including(name, *roles, source):
        tasks = [{"include_role": {"name": role}} for role in roles]
        tasks.append({"assert": {"that": f"tensorflow_stack.source == {source}"}})
        return play | {"name": name, "roles": [], "tasks": tasks}

    plays = [
        including("one", "tf_source", "wheel", source=True),
        including("two", "wheel", source=False),
    ]
    project.write({"play.yml": plays})
    assert project.apply("--check").changed


def test_edits_outlive_the_cleaning_of_var_tmp_and_a_wheel_for_other_gpus_is_refused(lab, project):
    mini = Miniature(lab, project, "hermetic_cc", "2.21.0")
    [host] = mini.start("a", binds={"/redist/cuda-12.4.1": conda_environment(*NVCC)})
    work = host.sh("echo /var/tmp/tfprov-$(id -u)/source/v2.21.0", "student")
    edit = "sed -i 's/listed = .*/listed = \"7.5\"/' third_party/repositories.bzl"
    host.sh(f"umask 077; mkdir -p {work}/tmp", "student")
    host.sh(f"git clone -q --recursive /srv/git/tensorflow {work}/source", "student")
    host.sh(f"cd {work}/source; {edit}", "student")
    mini.play(roles=["tf_source"], wheel_gpus=["8.6"])

    assert "to the home folder" in project.apply("--check").output
    assert not host.file(f"{work}/source").is_symlink
    assert "it is for the capabilities 7.5, not 8.6" in project.apply(expect=2).output
    assert not mini.manifests

    host.sh("rm -r /var/tmp/*")
    run = project.apply("--skip-tags", "compile")
    assert "the edits in /home/student/.local/share/tfprov/source/a/v2.21.0" in run.output
    for folder in ("source", "copy"):
        assert host.file(f"{work}/{folder}/third_party/repositories.bzl").contains('= "7.5"')
