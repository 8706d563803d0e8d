import os
import signal
import socket
import subprocess

import pytest

from tests.gpu.driver.archive import put
from tests.gpu.toolkits.stand_in_releases import MULTIARCH, nvcc, releases
from tests.gpu.toolkits.stand_in_releases import toolkit as toolkit_files
from tests.gpu.toolkits.toolkit_lab import HOME, facts, listing, play, source, with_compiler
from tests.lab.cache import sh
from tests.lab.container import wait_until
from tests.support.project import TFPROV
from tests.support.web import serving

RUNFILE = "cuda_12.4.1_550.54.15_linux.run"
OLD = {"cuda_version": "10.0", "cuda_profile": "runtime"}
GPU = "/sys/bus/pci/devices/0000:01:00.0"


@pytest.fixture
def server():
    with serving(releases()) as url:
        yield url


def start(lab, project, user="student", name="node", binds=()):
    host = lab.start(name, image=with_compiler(), binds={str(nvcc()): nvcc(), **dict(binds)})
    lab.enrol(project, user)
    return host


def old_toolkit(project, **variables):
    play(project, "cuda", cuda_runfile=releases() / "cuda_10.0.130_410.48_linux", **OLD | variables)


def test_real_nvcc_from_conda_without_root(lab, project):
    host, prefix = start(lab, project), f"{HOME}/cuda-12.4"
    play(project, "cuda", cuda_version=12.4, cuda_profile="compiler", cuda_default=True)
    project.converge(
        listing(host, "/home/student/.local"),
        drift=lambda: host.sh(f"rm {prefix}/bin/ptxas; : >{prefix}/nvvm/bin/cicc"),
    )
    host.write({"/tmp/k.cu": "__global__ void k() {}\nint main() {}\n"})
    login = "cd; HOME=~student bash -lc 'nvcc /tmp/k.cu && ./a.out && echo $CUDA_HOME'"
    assert host.sh(login, "student") == prefix
    toolkit = facts(project)["cuda_toolkit"]
    assert (toolkit["nvcc"], toolkit["cxx"]) == (f"{prefix}/bin/nvcc", "/usr/bin/g++")
    assert host.file(f"{toolkit['library_dirs'][0]}/libcudart.so.12").exists

    card = {"vendor": "0x10de", "class": "0x030000", "device": "0x2204"}
    host.write({f"{GPU}/{name}": text for name, text in card.items()})
    assert "no NVIDIA driver is loaded" in project.apply().output
    host.write({"/sys/module/nvidia/version": "550.120"})  # though nothing answers for it
    for _ in range(2):
        assert "does not run: CUDA driver version is insufficient" in project.apply(expect=2).output


def test_runfile_as_root_keeps_the_default_toolkit_and_brings_no_driver(lab, project, server):
    host = start(lab, project, "admin")
    host.sh("mkdir /usr/local/cuda-11.8; ln -s cuda-11.8 /usr/local/cuda")
    checksum = source(server, releases() / RUNFILE)["checksum"]
    play(project, "cuda", cuda_version="12.4", cuda_runfile_checksum=checksum, tfprov_mirror=server)
    project.converge(
        lambda: host.sh("find /usr/local -type f ! -name '.tfprov*' -printf '%p %s\n' | sort"),
        "-b",
        drift=lambda: host.sh(": >/usr/local/cuda-12.4/lib64/libcufft.so.12.4.127"),
    )
    assert os.readlink(f"/proc/{host.pid}/root/usr/local/cuda") == "cuda-11.8"
    assert not host.file("/root/driver").exists
    assert host.sh(f"find / -xdev -name {RUNFILE}") == ""


def test_patches_are_applied_once_each_and_versions_sit_side_by_side(lab, project, server):
    host = start(lab, project)
    installer = releases() / "cuda_8.0.61_375.26_linux-run"
    old_toolkit(project)
    project.apply()
    variables = {"cuda_version": "8.0", "cuda_profile": "runtime", "cuda_runfile": installer}
    play(project, "cuda", **variables)
    project.apply()
    patch = source(server, releases() / "cuda_8.0.61.2_linux-run")
    play(project, "cuda", cuda_patches=[patch], **variables)
    assert (project.apply().changed, project.apply().changed) == (1, 0)
    assert host.file(f"{HOME}/cuda-8.0/lib64/libcublas.so.8.0.88").exists
    assert host.file(f"{HOME}/cuda-10.0/lib64/libcudart.so.10.0.130").exists
    assert host.sh("grep -c -- --silent /home/student/runfiles.log") == "3"


def test_a_runfile_is_tried_after_conda_and_a_corrupt_one_leaves_nothing(lab, project, server):
    host = start(lab, project)
    host.write({"/usr/local/bin/conda": "#!/bin/sh\nexit 1\n"}, mode=0o755)
    play(project, "cuda", cuda_version="12.4", tfprov_mirror=server)
    output = project.apply(expect=2).output  # at the checksum: this one is not NVIDIA's
    assert "conda-forge could not supply" in output and "not the expected 367d2299" in output
    assert host.sh(f"find {HOME} /var/tmp/tfprov-*/ -name 'cuda*' -o -name 'install-*'") == ""


def test_a_runfile_of_another_version_leaves_nothing(lab, project):
    host = start(lab, project)
    old_toolkit(project, cuda_version="9.2")
    assert "did not leave the nvcc of CUDA 9.2" in project.apply(expect=2).output
    assert not host.file(f"{HOME}/cuda-9.2").exists


@pytest.mark.parametrize("power_cut", [False, True])
def test_an_interrupted_install_is_joined_or_done_again(lab, project, power_cut):
    host = start(lab, project)
    old_toolkit(project)
    host.sh("touch /home/student/pause", "student")
    argv = [TFPROV, "apply", "-i", "inventory", "play.yml"]
    with subprocess.Popen(argv, cwd=project.folder, env=project.env) as first:
        wait_until(lambda: host.file("/home/student/paused").exists)
        first.send_signal(signal.SIGKILL)
    if power_cut:
        host.restart()
    assert "complete CUDA 10.0" in project.apply("--check").output  # though every file is there
    host.sh("rm /home/student/pause")
    project.apply()
    assert not project.apply().changed
    assert host.sh("wc -l </home/student/runfiles.log") == str(1 + power_cut)


def test_a_toolkit_put_where_a_run_was_stopped_before_installing_is_kept(lab, project):
    host, prefix = start(lab, project), f"{HOME}/cuda-10.0"
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        play(project, "cuda", cuda_method="runfile", tfprov_mirror=url, **OLD)
        argv = [TFPROV, "apply", "-i", "inventory", "play.yml"]
        first = subprocess.Popen(argv, cwd=project.folder, env=project.env)
        with first, silent.accept()[0]:
            first.kill()
    host.restart()
    host.sh(f"echo mine >{prefix}/notes", "student")
    old_toolkit(project)
    assert "holds other files" in project.apply(expect=2).output
    host.sh(f"rm {prefix}/notes")
    assert project.apply().changed


def test_a_shared_prefix_is_written_once_and_not_under_a_job_on_any_host(lab, project):
    homes = lab.shared_homes()
    one, two = (start(lab, project, name=name, binds=homes) for name in ("one", "two"))
    old_toolkit(project)
    assert project.apply().changed == 1
    assert one.sh("wc -l </home/student/runfiles.log") == "1"

    folder = f"{HOME}/cuda-10.0/lib64"
    job = two.spawn(f"LD_PRELOAD={folder}/libcublas.so exec sleep 600", "student")
    wait_until(lambda: "libcublas" in two.sh(f"cat /proc/{job}/maps"))
    assert not project.apply().changed
    one.sh(f"rm {folder}/libcufft.so")
    waiting = project.apply(expect=75)
    assert f"on two it is in use by student's sleep (pid {job})" in waiting.output
    assert "on two it is in use" in project.apply("-l", "one", expect=None).output
    two.power_off()
    del lab.hosts["two"]
    lab.enrol(project, user="student")
    assert "may be in use on two" in project.apply(expect=None).output
    assert not one.file(f"{folder}/libcufft.so").exists
    assert project.apply("-e", "tfprov_hosts_off=two").changed == 1


def test_a_prefix_outside_the_home_is_for_everyone_whatever_the_umask(lab, project):
    host = start(lab, project)
    host.sh("sed -i '1i umask 077' /home/student/.bashrc; chown student /srv")
    old_toolkit(project, cuda_prefix="/srv/tools/cuda")
    project.apply()
    assert host.file("/srv/tools/cuda/lib64/libcublas.so").exists
    assert host.sh("find /srv ! -perm -o=r") == ""


def test_a_toolkit_that_someone_else_installed_is_used_and_never_changed(lab, project):
    host = start(lab, project)
    host.sh("mkdir /usr/local/cuda-12.4")
    host.write({"/tmp/cuda.run": releases() / RUNFILE})
    host.sh("sh /tmp/cuda.run --silent --toolkit --installpath=/usr/local/cuda-12.4")
    play(project, "cuda", cuda_version="12.4.1")
    assert not project.apply().changed
    toolkit = facts(project)["cuda_toolkit"]
    assert (toolkit["prefix"], toolkit["method"]) == ("/usr/local/cuda-12.4", "existing")
    old_toolkit(project, cuda_prefix="/usr/local/cuda-12.4")
    assert "holds other files" in project.apply(expect=2).output


def unpack(host, project, files):
    put(project.folder / "files", files)
    sh("tar", "-C", project.folder / "files", "-cf", project.folder / "files.tar", ".")
    host.write({"/tmp/files.tar": project.folder / "files.tar"})
    host.sh("tar -C / --no-overwrite-dir --keep-directory-symlink -xf /tmp/files.tar")


def test_the_distributions_toolkit_serves_all_but_a_build(lab, project):
    host = start(lab, project, "admin")
    unpack(host, project, toolkit_files("11.8.89", "usr/stand-in"))
    host.sh(f"cd /usr/stand-in; mv bin/* /usr/bin; mv lib64/* extras/*/*/* /{MULTIARCH}")

    def check(*roles, expect=0, **variables):
        play(project, *roles, tensorflow_version="2.14", wheel_gpus=["8.6"], **variables)
        return project.apply("-b", "--check", expect=expect).output

    assert "CUDA 11.8 in" not in check("cuda", "wheel")
    assert facts(project, "-b", "--check")["cuda_toolkit"]["prefix"] == "/usr"
    assert "CUDA 11.8 in /usr/local/cuda-11.8 (runfile)" in check("tf_source")
    for asked in ({"cuda_repository": "distribution"}, {"cuda_prefix": "/usr"}):
        assert "cannot be built against the distribution's" in check("tf_source", expect=2, **asked)


def test_cublas_of_the_packages_of_10_1_is_found_in_usr(lab, project):
    host = start(lab, project)
    unpack(host, project, toolkit_files("10.1.243", "usr/local/cuda-10.1"))
    host.sh(f"mv /usr/local/cuda-10.1/lib64/libcublas* /{MULTIARCH}")
    play(project, "cuda", cuda_version="10.1", cuda_profile="runtime")
    assert facts(project)["cuda_toolkit"]["search_paths"] == ["/usr/local/cuda-10.1", "/usr"]


def test_a_runfile_gets_the_old_libxml2_that_no_package_has(lab, project):
    host = start(lab, project, "admin")
    host.sh("dpkg --purge --force-depends libxml2; rm /etc/apt/sources.list /var/lib/apt/lists/*_*")
    runfile = releases() / "cuda_11.8.0_520.61.05_linux.run"
    play(project, "cuda", cuda_version="11.8", cuda_profile="runtime", cuda_runfile=runfile)
    project.apply("-b")
    assert host.file("/usr/local/cuda-11.8/bin/nvcc").exists
    assert host.sh("find /usr /var/lib/tfprov -name 'libxml2.so*'") == ""


def test_nvidias_packages_change_neither_the_driver_nor_the_default(lab, project, server):
    host = start(lab, project, "admin")
    variables = {"cuda_method": "packages", "cuda_repository": f"{server}/repos"}
    host.sh("mv /etc/apt/sources.list /tmp; rm -r /var/lib/apt/lists/*_*")
    play(project, "cuda", cuda_version="12.4", **variables)
    project.converge(
        listing(host, "/usr/local", "/etc/apt"),
        "-b",
        drift=lambda: host.sh("dpkg --purge cuda-toolkit-12-4"),
    )
    assert " 990.10.01-1 1\n" in host.sh("apt-cache policy nvidia-driver")

    host.sh("dpkg --purge cuda-toolkit-12-4; update-alternatives --remove-all cuda")
    host.sh("apt-get install -y cuda-toolkit-12-2")
    project.apply("-b")
    assert host.sh("readlink -e /usr/local/cuda") == "/usr/local/cuda-12.2"

    play(project, "cuda", cuda_version="12.6", **variables)
    assert "would install libcuda1 990" in project.apply("-b", expect=2).output
    assert not host.package("libcuda1").is_installed


def test_mistakes_are_named_before_any_change(lab, project):
    host = lab.start(disks={"/small": "1m"})
    lab.enrol(project, "student")
    host.sh("chown student /small")
    for variables, message in [
        ({"cuda_version": "11.2", "cuda_method": "conda", "cuda_profile": "full"}, "nvcc from 12"),
        ({"cuda_method": "packages"}, "needs root"),
        ({"cuda_runfile": "https://lab.example/cuda.run"}, "cuda.run needs a checksum"),
        ({"cuda_prefix": "/opt/cuda"}, "student cannot write to /opt/cuda"),
        ({"cuda_prefix": "/small/cuda"}, "GB are free"),
        ({"cuda_prefix": "~/cuda$(touch x)"}, "for shell code"),
        ({"cuda_prefix": "~/cuda:12"}, "has a colon"),
        ({"cuda_version": "9.0"}, "needs gcc 6 or earlier"),
    ]:
        play(project, "cuda", **{"cuda_version": "12.4"} | variables)
        assert message in project.apply(expect=2).output
    lab.enrol(project, "admin")
    play(project, "cuda", cuda_version="12.4", cuda_prefix="/home/student/cuda")
    assert "student could replace what is there" in project.apply("-b", expect=2).output
    assert host.sh("find /home /opt /small -name '*cuda*' -o -name tfprov") == ""
