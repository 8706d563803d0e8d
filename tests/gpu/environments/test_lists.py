"""Requirements files and locks, with the real pip."""

from tests.gpu.frameworks.wheelhouse import VENV, build_wheel, installed, start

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
    assert "venv_lock names a file" in project.apply("-Ce", "venv_lock=true", expect=2).output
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
