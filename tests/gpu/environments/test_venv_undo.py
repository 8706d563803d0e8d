"""Undoing an install takes back all that it did, and nothing that people have done since."""

import zipfile

import pytest

from tests.gpu.frameworks.wheelhouse import VENV, build_wheel, installed
from tests.gpu.frameworks.wheelhouse import start as start_host
from tests.lab.container import wait_until
from tfprov.gpu.environments.remote import install_job as venv_install
from tfprov.hosts import sources

SITE = f"{VENV}/lib/python3.11/site-packages"
PIP = f"{VENV}/bin/pip -q"
FAIL = ["-c", "raise SystemExit(3)"]
HANG = ["-c", "import signal; open('/tmp/proving', 'w'); signal.pause()"]
DATA = ("data/share/kern", "data/elsewhere", "scripts", "headers", "purelib/kern")


@pytest.fixture
def host(lab):
    host = start_host(lab)
    for version in ("1.0", "2.0"):
        wheel = build_wheel(lab.folder, "kern", version)
        with zipfile.ZipFile(wheel, "a") as archive:
            for folder in DATA:
                for name in ("both", version):
                    archive.writestr(f"kern-{version}.data/{folder}/{name}", version)
        host.write({f"/wheels/{wheel.name}": wheel})
    wheel = build_wheel(lab.folder, "thesis", "1.0", requires=["helper"])
    host.write({f"/wheels/{wheel.name}": wheel})
    host.sh(f"python3 -m venv {VENV}; {PIP} install kern==1.0", "admin")
    return host


def job(host, *requirements, finish=()):
    """Return the command that does what an `Install` has a host do."""
    work = {"requirements": list(requirements), "finish": list(finish)}
    work |= {"remove": [], "constraints": [], "options": [], "upgrade": False}
    call = f"main({VENV!r}, {SITE!r}, {work!r}, False)"
    host.write({"/opt/job.py": sources.source(venv_install.__name__) + call})
    return "python3 /opt/job.py"


def status(host, command):
    return int(host.sh(f"({command}) >&2 || echo $?", "admin"))


def contents(host):
    names = r"find . \( -name .tfprov -o -name __pycache__ \) -prune -o"
    return host.sh(
        f"cd {VENV}; {names} -type d -printf '%p %m\\n' -o -printf '%p %m %T@\\n' | sort"
    )


def set_aside(host):
    return host.sh(
        f"find {VENV}/.tfprov -path '*/set-aside/*' -type f -printf '%f\\n' | sort"
    ).split()


def test_a_failed_install_leaves_scripts_data_files_and_headers_as_they_were(host):
    before = contents(host)
    assert status(host, "umask 077; " + job(host, "kern==2.0", "helper", finish=FAIL)) == 3
    assert contents(host) == before
    assert set_aside(host) == []


def test_what_was_added_after_a_power_cut_stays(host):
    host.spawn(job(host, "kern==2.0", "helper==1.0", "nvidia-cudnn-cu12", finish=HANG), "admin")
    wait_until(lambda: host.file("/tmp/proving").exists)
    host.restart()
    mine = [f"{SITE}/patch.py", f"{SITE}/kern/mine.py", f"{VENV}/bin/train", f"{VENV}/share/notes"]
    host.sh(f"{PIP} install thesis; touch {' '.join(mine)}; echo edit >{SITE}/kern/both", "admin")
    host.sh(job(host), "admin")
    assert installed(host) == {"kern": "1.0", "thesis": "1.0", "helper": "1.0"}
    assert [path for path in mine if not host.file(path).exists] == []
    assert host.sh(f"ls {VENV}/elsewhere; cat {SITE}/kern/both").split() == ["1.0", "both", "1.0"]
    assert host.sh(f"find {VENV}/.tfprov/set-aside -type f -exec cat {{}} +") == "edit"


def test_a_version_that_the_user_chose_since_stays(host):
    host.sh(f"{PIP} install helper==1.0", "admin")
    host.spawn(job(host, "kern==2.0", finish=HANG), "admin")
    wait_until(lambda: host.file("/tmp/proving").exists)
    host.restart()
    host.sh(f"{PIP} install helper==2.0", "admin")
    host.sh(job(host), "admin")
    assert host.sh(f"cd {SITE}; echo [hk]*.dist-info") == "helper-2.0.dist-info kern-1.0.dist-info"


def test_half_a_package_is_taken_away(host):
    """pip is killed as it comes to write the list of the new version's files."""
    hook = "lambda event, args: event == 'open' and '2.0.dist-info/INSTALLER' in str(args[0])"
    code = f"import os, sys; sys.addaudithook({hook} and __import__('os')._exit(9))"
    host.sh(f'echo "{code}" >{SITE}/die.pth', "admin")
    before = contents(host)
    assert status(host, job(host, "kern==2.0")) == 9
    host.sh(f"rm {VENV}/elsewhere/2.0")  # Nothing tells it from a file of the user's.
    assert contents(host) == before
    assert "2.0" in set_aside(host)


def test_a_snapshot_of_the_first_format_mends_what_is_broken_and_deletes_nothing(host):
    host.sh(
        f"cd {VENV}; mkdir -p .tfprov/before; cp -al bin {SITE} .tfprov/before; cd {SITE};"
        "mv kern '~ern'; mv kern-1.0.dist-info '~ern-1.0.dist-info'; mkdir kern kern-2.0.dist-info;"
        f"touch kern/half kern-2.0.dist-info/METADATA patch.py; {PIP} install helper",
        "admin",
    )
    host.sh(job(host), "admin")
    assert installed(host) == {"kern": "1.0", "helper": "2.0"}
    assert host.sh(f"cd {SITE}; ls patch.py kern/1.0").split() == ["kern/1.0", "patch.py"]
    assert set_aside(host) == ["METADATA", "half"]
