"""Requirements files and locks on fleets and under frameworks, with the real pip."""

import hashlib

import pytest

from tests.cli.starter_lab import enrol_starter
from tests.gpu.environments.test_lists import LATER, PUBLISHED, pins, publish
from tests.gpu.frameworks.indexes import JAX, STAND_IN, TORCH, index, requests, start_host
from tests.gpu.frameworks.wheelhouse import (
    AMPERE,
    PASCAL,
    VENV,
    build_wheel,
    installed,
    start,
    wheelhouse,
)
from tests.gpu.frameworks.wheelhouse import STAND_IN as TENSORFLOW_STAND_IN
from tests.lab.lab import keygen
from tests.support.web import serving
from tfprov.gpu.releases.model import Request
from tfprov.gpu.releases.resolver import resolve

__all__ = ["index", "requests", "start_host"]
pytestmark = pytest.mark.slow
NEWEST_TENSORFLOW = resolve(Request(route="wheel", python="3.11", gpus=("8.6",))).stack.version
BACKEND = """
import glob, shutil
def build_wheel(folder, *args, **options):
    return shutil.copy(glob.glob("*.whl")[0], folder).rpartition("/")[2]
"""
PYPROJECT = "[build-system]\nrequires = []\nbuild-backend = 'backend'\nbackend-path = ['.']\n"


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


def test_options_hashes_and_urls(lab, project):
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


def test_a_branch_stays_at_its_commit(lab, project):
    host = start(lab, image=lab.image("wheelhouse-git", ["git"], parent=wheelhouse()))
    lab.enrol(project)
    host.write({"/srv/tools/backend.py": BACKEND, "/srv/tools/pyproject.toml": PYPROJECT})

    def commit(version):
        host.sh("rm -f /srv/tools/*.whl")
        publish(lab, [("tools", version, [])], "/srv/tools")
        host.sh("chown -R admin /srv/tools")
        git = "git -c user.name=test -c user.email=test@lab.example"
        host.sh(f"cd /srv/tools; git init -qb main; git add -A; {git} commit -qm more", "admin")

    commit("1.0")
    listed = ["tools @ git+file://localhost/srv/tools@main"]
    project.play(roles=["venv"], vars={"venv_packages": listed, "venv_lock": "list.lock"})
    project.apply()
    assert not project.apply().changed
    commit("2.0")
    host.sh(f"{VENV}/bin/pip uninstall -y tools", "admin")
    project.apply()
    assert installed(host) == {"tools": "1.0"}
    project.apply("-e", "venv_lock_update=tools")
    assert installed(host) == {"tools": "2.0"}


def test_without_its_role_torch_still_has_code_for_the_card(lab, project):
    old, new = start(lab, "old", [PASCAL]), start(lab, "new", [AMPERE])
    lab.enrol(project)
    publish(lab, [("torch", "2.7.1", []), ("torch", "2.14.1", []), ("trainer", "1.0", ["torch"])])
    project.play(roles=["venv"], vars={"venv_requirements": "list.txt"})
    project.write({"list.txt": "trainer"})
    project.apply()
    assert (installed(old)["torch"], installed(new)["torch"]) == ("2.7.1", "2.14.1")
    project.write({"list.txt": "trainer\ntorch==2.14.1"})
    assert "list.txt:2: no build of torch==2.14.1" in project.apply(expect=2).output


def test_students_of_pytorch_and_jax_on_different_cards(lab, project, start_host, index):
    old, new = start_host("old", [PASCAL]), start_host("new", [AMPERE])
    enrol_starter(lab, project)
    site = project.folder / "site.yml"
    site.write_text(site.read_text().replace("[wheel, lab_notes]", "[]"))
    key = keygen(lab.folder / "student")
    students = [
        {"name": "student1", "framework": "pytorch", "version": "2.14", "requirements": "one.txt"},
        {"name": "student2", "framework": "jax", "version": "0.10.2", "requirements": "two.txt"},
    ]
    variables = {
        "students": [student | {"key": key} for student in students],
        "pytorch_index": index.replace("//", "//admin:sesame@") + "/locked",
    }
    project.write({f"host_vars/{name}.yml": variables for name in lab.hosts})
    project.write({"files/one.txt": "torch\nlightning\nhelper", "files/two.txt": "jax"})
    one, two = "/home/student1/venvs/lab", "/home/student2/venvs/lab"
    project.tfprov("apply", "site.yml", "--check")
    project.tfprov("apply", "site.yml", "--limit", "new")
    publish(lab, [("helper", "3.0", [])])
    project.tfprov("apply", "site.yml")

    assert installed(new, one)["torchvision"] == "0.29.1"
    assert installed(old, one)["torchvision"] == "0.29.1+cu126"
    assert installed(old, one)["helper"] == installed(new, one)["helper"] == "2.0"
    lock = (project.folder / "locks/student1.txt").read_text()
    assert "torch==2.14.1+cu126" in lock and "://" not in lock
    assert "nvidia-cudnn-cu13==9.24.0" in (project.folder / "locks/student2.txt").read_text()
    assert installed(old, two)["nvidia_cudnn_cu12"] == "9.10.2"
    assert not project.tfprov("apply", "site.yml").changed


@pytest.mark.parametrize(
    ("role", "package", "venv", "old", "new"),
    [
        ("pytorch", "torch", TORCH, "2.14.1", "2.16.0"),
        ("jax", "jax", JAX, "0.10.0", "0.10.2"),
        ("wheel", "tensorflow", VENV, "2.20.0", NEWEST_TENSORFLOW),
    ],
    ids=["pytorch", "jax", "wheel"],
)
def test_a_lock_holds_the_release(lab, project, role, package, venv, old, new):
    first, late = start(lab, "first", [AMPERE]), start(lab, "late", [AMPERE])
    lab.enrol(project)
    code = TENSORFLOW_STAND_IN if role == "wheel" else STAND_IN
    for version in (old, new):
        wheel = build_wheel(lab.folder / "more", package, version, code, ["numpy", "helper"])
        for host in (first, late):
            host.write({f"/wheels/{wheel.name}": wheel})

    project.play(roles=[{"role": role, "venv_lock": "list.lock"}])
    project.apply("--limit", "first", "-e", f"{package if role == 'wheel' else role}_version={old}")
    publish(lab, [("helper", "3.0", ["base"]), ("base", "1.0", [])])
    project.apply()
    assert installed(late, venv) == installed(first, venv)
    assert installed(late, venv)[package] == old

    project.apply("--limit", "first", "-e", f"venv_lock_update={package}")
    project.apply()
    assert installed(late, venv) == installed(first, venv)
    assert installed(late, venv)[package] == new


def test_a_card_that_the_locked_release_lacks_gets_its_own(lab, project, start_host):
    new, old = start_host("new", [AMPERE]), start_host("old", [PASCAL])
    wheel = build_wheel(lab.folder / "more", "torch", "2.16.0", STAND_IN, ["numpy"])
    new.write({f"/wheels/{wheel.name}": wheel})
    project.play(roles=[{"role": "pytorch", "venv_lock": "list.lock", "pytorch_version": None}])
    project.apply("--limit", "new")
    assert "2.16.0, which does not fit" in project.apply().output
    assert not project.apply().changed
    assert installed(new, TORCH)["torch"] == "2.16.0"
    assert installed(old, TORCH)["torch"] == "2.14.1+cu126"


def test_venv_packages_come_from_the_index_of_the_list(lab, project, start_host, index):
    host = start_host(cards=[AMPERE])
    build_wheel(lab.folder / "site/own/private", "private", "1.0")
    project.write({"list.txt": f"--index-url {index}/own"})
    variables = {"venv_requirements": "list.txt", "venv_packages": ["private"]}
    project.play(roles=["pytorch"], vars=variables)
    project.apply()
    assert installed(host, TORCH)["private"] == "1.0"


def test_without_its_role_jax_still_has_code_for_the_card(project, start_host):
    host = start_host(cards=[PASCAL])
    project.play(roles=["venv"], vars={"venv_requirements": "list.txt"})
    project.write({"list.txt": "jax[cuda12]"})
    project.apply()
    assert installed(host)["nvidia_cudnn_cu12"] == "9.10.2"
    project.write({"list.txt": "jax[cuda13]"})
    assert "list.txt:1: no build of jax[cuda13]" in project.apply(expect=2).output


def test_pytorchs_index_is_out_of_reach(lab, project, start_host):
    host = start_host()
    with serving(lab.folder) as closed:
        with_login = closed.replace("//", "//admin:sesame@")
    project.play(roles=[{"role": "pytorch", "pytorch_index": with_login}])
    output = project.apply("-vvvbe", "venv_user=student", expect=2).output
    assert f"cannot reach {closed}/cpu" in output and 'pytorch_cuda: "13.0"' in output
    assert "Retrying" not in output and "sesame" not in output
    project.apply("-e", "pytorch_cuda=13.0 venv_path=~/other")

    wheel = build_wheel(lab.folder / "more", "torch", "2.14.1+cpu", STAND_IN, ["numpy"])
    host.write({f"/wheels/{wheel.name}": wheel})
    project.apply()
    assert installed(host, TORCH)["torch"] == "2.14.1+cpu"
