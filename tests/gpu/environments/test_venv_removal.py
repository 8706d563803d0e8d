"""`venv_state: absent`. More of its guards are tried in tests/slow/test_removal.py."""

from tests.gpu.environments.test_shared_folders import start_job
from tests.gpu.frameworks.wheelhouse import VENV, installed, start

ABSENT = ["-e", "venv_state=absent"]


def test_an_environment_goes_and_peoples_files_stay(lab, project):
    host = start(lab)
    lab.enrol(project)
    project.play(roles=["venv"], vars={"venv_packages": ["helper==1.0"]}, become=True)
    project.apply()

    job = start_job(host, user="student")
    assert "is in use by student's python" in project.apply(*ABSENT, expect=75).output
    host.sh(f"kill {job}")

    site = host.sh(f"echo {VENV}/lib/*/site-packages")
    theirs = [f"{VENV}/notes.ipynb", f"{VENV}/src/model/train.py", f"{site}/helper/mine.py"]
    host.sh(f"mkdir -p {VENV}/src/model/.git/refs ~/data; touch ~/data/set", "admin")
    host.sh(f"touch {' '.join(theirs)}; ln -s ~/data {VENV}/data", "admin")
    host.sh(f"echo patched = 1 >>{site}/helper/__init__.py", "admin")
    left = project.converge(lambda: host.sh(f"find {VENV} ! -type d").split(), *ABSENT)
    edited, link, mark = f"{site}/helper/__init__.py", f"{VENV}/data", f"{VENV}/.tfprov-removed-v1"
    assert set(left) == {*theirs, edited, link, mark}
    assert host.file(f"{VENV}/src/model/.git/refs").exists
    assert host.file("/home/admin/data/set").exists

    project.apply()
    assert installed(host) == {"helper": "1.0"}
    host.sh(f"rm -r {' '.join(theirs)} {link} {VENV}/src")
    blocks = int(
        host.sh(f"find {VENV} ! -type d -printf '%b\\n' | awk '{{n+=$1}} END {{print n}}'")
    )
    project.play(roles=["tf_source", "wheel"], vars={"tensorflow_version": "9.9"}, become=True)
    assert f"which frees {blocks * 512 / 1e6:.1f} MB" in project.apply(*ABSENT).output
    assert not host.file(VENV).exists

    host.sh(f"python3 -m venv --without-pip {VENV}; mkdir {VENV}/.tfprov", "admin")
    assert "nothing shows that tfprov has made it" in project.apply(*ABSENT, expect=2).output
    assert host.file(f"{VENV}/bin/python").exists
