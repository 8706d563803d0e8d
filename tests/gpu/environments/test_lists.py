"""Requirements files and locks, with the real pip."""

import hashlib

import pytest

from tests.gpu.frameworks.wheelhouse import AMPERE, PASCAL, VENV, build_wheel, installed, start

PUBLISHED = [("app", "1.0", ["helper", "base"]), ("base", "1.0", []), ("extra", "1.0", [])]
LATER = [("app", "2.0", ["helper", "base>=2"]), ("base", "2.0", []), ("helper", "3.0", [])]


def publish(lab, releases, folder="/wheels"):
    wheels = [build_wheel(lab.folder / "more", n, v, requires=needs) for n, v, needs in releases]
    for host in lab.hosts.values():
        host.write({f"{folder}/{wheel.name}": wheel for wheel in wheels})
    return wheels


def pins(lock):
    return dict(line.split("==") for line in lock.read_text().splitlines() if line[:1].isalpha())


def test_a_later_host_gets_the_recorded_versions(lab, project):
    one, two = start(lab, "one"), start(lab, "two")
    lab.enrol(project)
    publish(lab, PUBLISHED)
    listed, lock = project.folder / "files/list.txt", project.folder / "locks/list.lock"
    listed.parent.mkdir()
    listed.write_text("# mine\r\nApp\r\ncolorama; os_name == 'nt'\r\n", encoding="utf-16")
    variables = {"venv_requirements": "list.txt", "venv_lock": "locks/list.lock"}
    project.play(roles=["venv"], vars=variables)
    project.apply("--limit", "one")
    first = {"app": "1.0", "base": "1.0", "helper": "2.0"}
    assert pins(lock) == installed(one) == first

    publish(lab, LATER)
    written = lock.stat().st_mtime_ns
    one.sh(f"{VENV}/bin/pip install base==2.0", "admin")
    project.apply()
    assert installed(one) == installed(two) == first
    two.sh(f"rm -r {VENV}/lib/*/site-packages/pip")  # a converged run has no use for it
    assert not project.apply().changed

    listed.write_text("app>=2\n")
    assert "record the versions in" in project.apply("--check").output
    assert lock.stat().st_mtime_ns == written
    assert "base 2.0 for 1.0" in project.apply("--limit", "one").output
    assert pins(lock) == installed(one) == {"app": "2.0", "base": "2.0", "helper": "2.0"}


@pytest.mark.slow
def test_hosts_of_a_first_run_agree_and_are_updated_together(lab, project):
    one, two = start(lab, "one"), start(lab, "two")
    lab.enrol(project)
    publish(lab, PUBLISHED)
    two.sh(f"python3 -m venv {VENV}; {VENV}/bin/pip install helper==1.0", "admin")
    project.play(roles=["venv"], vars={"venv_packages": ["app"], "venv_lock": "list.lock"})
    lock = project.folder / "list.lock"
    project.apply("--check")
    assert not lock.exists()
    project.apply()
    assert pins(lock) == installed(one) == installed(two)

    publish(lab, LATER)
    project.apply("-e", "venv_lock_update=Helper")
    assert pins(lock) == installed(two) == {"app": "1.0", "base": "1.0", "helper": "3.0"}
    project.apply("-e", "venv_lock_update=true")
    assert installed(one) == installed(two) == {"app": "2.0", "base": "2.0", "helper": "3.0"}
    assert not project.apply("-e", "venv_lock_update=true").changed
    one.sh(f"{VENV}/bin/pip uninstall -y app base helper", "admin")
    one.write({"/tmp/list.lock": lock})
    one.sh(f"{VENV}/bin/pip install -r /tmp/list.lock", "admin")
    assert installed(one) == installed(two)

    project.write({"host_vars/two.yml": {"own": ["extra"]}})
    variables = {"venv_packages": "{{ own | default(['app']) }}", "venv_lock": "list.lock"}
    project.play(roles=["venv"], vars=variables)
    assert "its own venv_lock" in project.apply("--check", expect=2).output


@pytest.mark.slow
def test_a_lock_covers_tensorflow_on_different_cards(lab, project):
    old, new, late = (
        start(lab, n, [c]) for n, c in [("old", PASCAL), ("new", AMPERE), ("late", AMPERE)]
    )
    lab.enrol(project)
    publish(lab, PUBLISHED)
    project.write({"list.txt": "extra\n"})
    variables = {"venv_requirements": "list.txt", "venv_lock": "list.lock"}
    project.play(roles=[{"role": "wheel", "tensorflow_version": "2.21", **variables}])
    project.apply("--limit", "new")
    publish(lab, [*LATER, ("nvidia-cudnn-cu12", "9.21.0", [])])
    project.apply()
    assert installed(late) == installed(new)
    assert installed(late)["nvidia_cudnn_cu12"] == "9.20.0"
    assert installed(old) == installed(new) | {"nvidia_cudnn_cu12": "9.10.2"}
    assert not project.apply().changed


@pytest.mark.slow
def test_options_hashes_and_repositories(lab, project):
    host = start(lab)
    lab.enrol(project)
    [wheel] = publish(lab, [("private", "1.0", [])], "/srv/private")
    project.play(roles=["venv"], vars={"venv_requirements": "list.txt", "venv_lock": "list.lock"})
    lock, text = project.folder / "list.lock", "-f /srv/private\nprivate==1.0 \\\n --hash=sha256:"
    project.write({"list.txt": text + "0" * 64})
    assert "DO NOT MATCH THE HASHES" in project.apply(expect=2).output
    assert not lock.exists()
    project.write({"list.txt": text + hashlib.sha256(wheel.read_bytes()).hexdigest()})
    project.apply()
    assert pins(lock) == installed(host) == {"private": "1.0"}

    [wheel] = publish(lab, [("private", "2.0+lab", [])], "/srv/private")
    project.write({"list.txt": f"file:///srv/private/{wheel.name}\n-c limits.txt\nhelper"})
    project.write({"limits.txt": "helper<2"})
    project.apply()
    assert installed(host) == {"private": "2.0+lab", "helper": "1.0"}
    assert "/srv" not in lock.read_text()
    assert not project.apply().changed
