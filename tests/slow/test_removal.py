"""The state `absent` of venv, cuda, cudnn and bazel, and all that stands in its way."""

import json

import pytest

from tests.gpu.environments.test_shared_folders import start_job
from tests.gpu.frameworks import wheelhouse
from tests.gpu.frameworks.wheelhouse import VENV
from tests.gpu.source.miniature import Miniature
from tests.gpu.toolkits.stand_in_releases import releases
from tests.gpu.toolkits.test_cuda import GPU, OLD, start
from tests.gpu.toolkits.test_cudnn import ARCHIVE
from tests.gpu.toolkits.toolkit_lab import HOME, play
from tests.lab.container import wait_until
from tests.support.web import serving

pytestmark = pytest.mark.slow


def absent(*roles):
    return [word for role in roles for word in ("-e", f"{role}_state=absent")]


def files(host, *folders):
    return lambda: host.sh(f"find {' '.join(folders)} ! -type d 2>/dev/null | sort").splitlines()


def old_toolkits():
    runfile = releases() / "cuda_10.0.130_410.48_linux"
    return OLD | {
        "cuda_runfile": runfile,
        "cudnn_version": "7.5",
        "cudnn_files": [releases() / ARCHIVE],
    }


def test_toolkits_go_only_with_what_needs_them_on_any_host(lab, project):
    homes = lab.shared_homes()
    one, two = (start(lab, project, name=name, binds=homes) for name in ("one", "two"))
    cuda, deep = f"{HOME}/cuda-10.0", "/srv/a/b/c/d/e/f/g/env"
    profile = one.file("/home/student/.profile").content_string
    two.sh("chown student /srv")
    one.sh("chmod go-rx ~student")
    play(project, "cuda", "cudnn", cuda_default=True, **old_toolkits())
    project.apply()
    one.sh(f"touch {cuda}/notes.ipynb; rm {cuda}/lib64/libcufft.so", "student")
    project.apply()  # a repair, which must not take the notebook for the toolkit's

    assert f"needed by {HOME}/cudnn-7.5-cuda10.0" in project.apply(*absent("cuda"), expect=2).output
    both = absent("cuda", "cudnn")
    job = two.spawn(f"LD_PRELOAD={cuda}/lib64/libcublas.so exec sleep 600", "student")
    wait_until(lambda: "libcublas" in two.sh(f"cat /proc/{job}/maps"))
    assert "on two it is in use" in project.apply(*both, "-l", "one", expect=75).output
    two.sh(f"kill {job}")

    play(project, "cuda", "cudnn", "venv", venv_path=deep, **old_toolkits())
    project.apply("-l", "two")
    play(project, "cuda", "cudnn", **old_toolkits())
    assert f"on two it is needed by {deep}" in project.apply(*both, "-l", "one", expect=2).output

    play(project, "cuda", "cudnn", "venv", venv_path=deep, **old_toolkits())
    left = project.converge(files(two, HOME, "/srv"), *both, *absent("venv"))
    assert set(left) == {f"{cuda}/notes.ipynb", f"{cuda}/.tfprov-removed-v1"}
    assert one.file("/home/student/.profile").content_string == profile

    play(project, "cuda", **old_toolkits())
    project.apply()
    assert one.file(f"{cuda}/bin/nvcc").exists
    project.apply(*absent("cuda"))
    assert files(one, HOME)() == left


def test_a_record_that_lists_peoples_files_as_installed(lab, project):
    host, cuda = start(lab, project), f"{HOME}/cuda-10.0"
    play(project, "cuda", **old_toolkits())
    project.apply()
    theirs = ["notes.ipynb", "bin/train.sh", "lib64/libmine.so", "thesis/docs/draft.tex"]
    host.sh(f"cd {cuda}; mkdir -p thesis/docs; touch {' '.join(theirs)}", "student")
    record = json.loads(host.file(f"{cuda}/.tfprov.json").content_string)
    del record["theirs"]
    record["files"] |= dict.fromkeys(theirs[:3], 0)
    host.write({"/tmp/record": json.dumps(record)})
    host.sh(f"cat /tmp/record >{cuda}/.tfprov.json")
    left = project.converge(files(host, cuda), *absent("cuda"))
    assert set(left) == {f"{cuda}/{name}" for name in [*theirs, ".tfprov-removed-v1"]}


def test_without_root_a_closed_home_may_hold_what_needs_a_toolkit(lab, project):
    host = start(lab, project)
    host.sh("chmod 755 ~student; chmod 700 ~admin")
    play(project, "cuda", **old_toolkits())
    project.apply()
    assert "in /home/admin may need it" in project.apply(*absent("cuda"), expect=2).output
    host.sh("chmod go-rx ~student")
    assert project.converge(files(host, HOME), *absent("cuda")) == []


def test_nothing_is_guessed_and_nothing_of_others_goes(lab, project):
    host = start(lab, project, "admin")
    for prefix in (None, "/opt/second"):
        play(project, "cudnn", cudnn_prefix=prefix, **old_toolkits())
        project.apply("-b")
    play(project, "cudnn", **old_toolkits() | {"cudnn_version": "7.5.0"})
    project.apply("-b")
    host.write({"/usr/local/cuda-9.0/bin/nvcc": "", "/srv/env/pyvenv.cfg": ""})
    host.write({"/srv/env/.tfprov/cuda.json": "{"})
    before = files(host, "/opt", "/usr/local")()
    for role, variables, message in [
        ("cuda", {"tensorflow_version": "2.14"}, "set cuda_version"),
        ("bazel", {}, "set bazel_version"),
        ("cuda", {"cuda_version": "9.0"}, "nothing shows that tfprov has installed it"),
        ("cuda", {"cuda_version": "10.0", "cuda_prefix": "/opt/second"}, "it holds cuDNN 7.5"),
        ("cudnn", {"cudnn_version": "7"}, "could mean"),
        ("cudnn", {"cudnn_version": "7.5", "cudnn_prefix": "/opt/second"}, "needed by /srv/env"),
    ]:
        play(project, role, **variables)
        assert message in project.apply("-b", *absent(role), expect=2).output
    assert files(host, "/opt", "/usr/local")() == before


def test_packages_go_if_tfprov_has_installed_them(lab, project):
    host = start(lab, project, "admin")
    host.sh("mv /etc/apt/sources.list /tmp; rm -r /var/lib/apt/lists/*_*")
    with serving(releases()) as url:
        variables = {"cuda_version": "12.4", "cudnn_version": "9.10", "cuda_default": True}
        for role in ("cuda", "cudnn"):
            variables |= {f"{role}_method": "packages", f"{role}_repository": f"{url}/repos"}
        play(project, "cuda", "cudnn", **variables)
        project.apply("-b")
        host.sh("apt-get install -y cuda-toolkit-12-2 nvidia-driver")
        assert "for CUDA 12.4 needs it" in project.apply("-b", *absent("cuda"), expect=2).output
        job = host.spawn("LD_PRELOAD=libcudnn.so.9 exec sleep 600", "student")
        wait_until(lambda: "libcudnn" in host.sh(f"cat /proc/{job}/maps"))
        assert "in use by student's" in project.apply("-b", *absent("cudnn"), expect=75).output
        host.sh(f"kill {job}")

        def packages():
            return host.sh("dpkg -l | awk '/cud[an]|nvidia/ {print $2}'").split()

        left = project.converge(packages, "-b", *absent("cuda", "cudnn"))
        assert left == ["cuda-keyring", "cuda-toolkit-12-2", "nvidia-driver"]
        assert not host.file("/etc/profile.d/tfprov-cuda.sh").exists
        assert project.apply("-b").changed
    play(project, "cuda", cuda_version="12.2")
    assert "nothing shows that tfprov" in project.apply("-b", *absent("cuda"), expect=2).output


def test_real_bazel_and_nvcc_from_conda_leave_nothing(lab, project):
    host = start(lab, project, "admin")
    variables = {"bazel_version": "7.4.1", "bazel_method": "conda", "cuda_version": "12.4"}
    play(project, "cuda", "bazel", cuda_profile="compiler", cuda_default=True, **variables)
    state = files(host, "/opt/tfprov/[bc]*", "/usr/local", "/etc/profile.d")
    before = state()
    project.apply("-b")
    assert "conda's package cache" in project.apply("-b", "--check", *absent("cuda")).output
    assert project.converge(state, "-b", *absent("cuda", "bazel")) == before
    assert host.sh("ls /opt/tfprov") == "micromamba"


@pytest.mark.parametrize("method", ["venv", "conda"])
def test_a_python_from_conda_stays_while_another_environment_is_made_on_it(lab, project, method):
    host = lab.start()
    lab.enrol(project)
    project.play(roles=["venv"], vars={"venv_python": "3.10", "venv_method": method}, become=True)
    project.apply()
    host.sh(f"rm {VENV}/.tfprov/made_by.json; {VENV}/bin/python -Bm venv --without-pip /srv/other")
    assert "needed by /srv/other" in project.apply(*absent("venv"), expect=2).output
    host.sh("rm -r /srv/other")
    assert project.converge(files(host, VENV), *absent("venv")) == []
    assert not host.file(VENV).exists


@pytest.fixture
def host(lab, project):
    host = wheelhouse.start(lab, may_mount=True)
    lab.enrol(project)
    return host


@pytest.mark.parametrize("playbook", ["workstation", "source"])
def test_a_playbook_that_is_asked_for_a_removal_installs_nothing(lab, project, playbook):
    host = wheelhouse.start(lab)
    lab.enrol(project)
    play(project, "cuda", "cudnn", "venv", **old_toolkits())
    project.apply("-b")
    card = {"vendor": "0x10de", "class": "0x030000", "device": wheelhouse.PASCAL}
    host.write({f"{GPU}/{name}": text for name, text in card.items()})  # which has no driver
    pins = ["-b", "-e", "cuda_version=10.0 cudnn_version=7.5"]
    state = files(host, VENV, "/opt", "/usr/local", "/etc/apt")
    before = state()
    refusal = project.apply(*pins, *absent("cuda", "cudnn"), playbook=playbook, expect=2)
    assert "venv_state=absent" in refusal.output
    left = project.converge(state, *pins, *absent("venv"), playbook=playbook)
    assert left == [name for name in before if not name.startswith(VENV)]
    everything = absent("venv", "cuda", "cudnn")
    left = project.converge(state, *pins, *everything, playbook=playbook)
    assert not [name for name in left if "cud" in name]


def test_tf_source_removes_bazel_too(lab, project):
    host = start(lab, project, "admin")
    variables = {"bazel_version": "6.1.0", "bazel_file": releases() / "bazel-6.1.0-linux-x86_64"}
    play(project, "bazel", **variables)
    project.apply("-b")
    play(project, "tf_source", **variables)
    assert "This play installs" in project.apply("-b", *absent("bazel"), expect=2).output
    state = files(host, "/opt/tfprov", "/usr/local/bin")
    assert project.converge(state, "-b", *absent("venv", "bazel")) == []


@pytest.mark.parametrize("role", ["pytorch", "jax"])
def test_a_frameworks_role_only_removes(project, host, role):
    project.play(roles=["venv"], become=True)
    project.apply()
    project.play(roles=[role], vars={"venv_path": VENV}, become=True)
    assert project.converge(files(host, "/home/admin/venvs"), *absent("venv")) == []


def test_an_owner_whose_account_is_locked_or_gone(project, host):
    for path in ("~/one", "~/two"):
        project.play(roles=["venv"], vars={"venv_path": path, "venv_user": "student"}, become=True)
        project.apply()
    host.sh("ln -s ~student/two ~admin/link", "admin")
    project.write({"link.yml": {"venv_path": "/home/admin/link", "venv_user": None}})
    project.apply(*absent("venv"), "-e", "@link.yml", expect=2)
    host.sh("usermod --lock --expiredate 1 --shell /usr/sbin/nologin student")
    assert project.apply(*absent("venv")).changed
    host.sh("userdel student")
    home = [*absent("venv"), "-e", "venv_path=~/one"]
    assert "write venv_path in full" in project.apply(*home).output
    project.converge(files(host, "/home/student/one"), *home, "-e", "venv_path=/home/student/one")
    assert host.sh("ls /home/student") == ""


def test_an_unmarked_environment_a_mount_and_a_removal_that_is_cut_short(project, host):
    project.play(roles=["venv"], vars={"venv_packages": ["helper==1.0"]}, become=True)
    project.apply()
    host.sh(f"rm {VENV}/.tfprov/made_by.json")
    package = host.sh(f"echo {VENV}/lib/*/site-packages/helper")
    host.sh(f"cp -a {package} /srv/mine; mount --bind /srv/mine {package}")
    # A file that cannot be deleted stops it halfway.
    host.sh(f"chown root {VENV}/bin")
    project.apply(*absent("venv"), expect=2)
    host.sh(f"chown admin {VENV}/bin; rm {VENV}/bin/python* {VENV}/bin/?ctivate* {VENV}/pyvenv.cfg")
    assert "is half removed" in project.apply(expect=2).output
    left = project.converge(files(host, VENV), *absent("venv"))
    assert set(left) == {f"{package}/__init__.py", f"{VENV}/.tfprov-removed-v1"}


def test_a_build_of_the_owner_is_waited_for(lab, project):
    mini = Miniature(lab, project, "hermetic_cc", "2.21.0")
    [host] = mini.start("a")
    mini.play()
    with mini.in_mid_build():
        assert "TensorFlow build in" in project.apply(*absent("venv"), expect=75).output
        assert host.file("/home/student/venvs/tensorflow/bin/python").exists


def test_an_install_or_a_job_on_another_host_is_waited_for(lab, project):
    homes = lab.shared_homes()
    one, two = (wheelhouse.start(lab, name, binds=homes) for name in ("one", "two"))
    lab.enrol(project)
    project.play(roles=["venv"], become=True)
    project.apply()
    job = start_job(two)
    assert "on two it is in use" in project.apply(*absent("venv"), "-l", "one", expect=75).output
    two.sh(f"kill {job}")
    hold = (
        f"f = open('{VENV}/.tfprov/lock', 'w'); fcntl.lockf(f, fcntl.LOCK_EX); open('/tmp/on', 'w')"
    )
    job = two.spawn(f'exec python3 -c "import fcntl, signal; {hold}; signal.pause()"', "admin")
    wait_until(lambda: two.file("/tmp/on").exists)
    assert "an install is at work" in project.apply(*absent("venv"), expect=75).output
    two.sh(f"kill {job}")
    assert project.apply(*absent("venv")).changed == 1
    assert not one.file(VENV).exists
