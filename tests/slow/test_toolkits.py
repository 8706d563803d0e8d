"""Real CUDA, cuDNN, compilers and Bazel on bare hosts. It downloads about 8 GB."""

import hashlib
import os
import shutil
from pathlib import Path

import pytest

from tests.gpu.toolkits.toolkit_lab import HOME, facts, listing, play
from tests.lab.cache import conda_environment, sh
from tests.lab.images import debian_13

pytestmark = [pytest.mark.slow, pytest.mark.timeout(3600)]

PROGRAM = """
#include <cstdio>
#include <cublas_v2.h>
#include <cudnn.h>
#include <cupti.h>
__global__ void kernel() {}
int main() {
    int cublas;
    cublasGetProperty(MAJOR_VERSION, &cublas);
    printf("%d %zu", cublas, cudnnGetVersion());
}
"""


def compile_and_run(host, found):
    """Use the toolkit as a student would, from the facts alone."""
    toolkit, cudnn = found["cuda_toolkit"], found["cudnn_library"]
    path = ":".join([cudnn["library_dir"], *toolkit["library_dirs"]])
    flags = f"-I{cudnn['include_dir']} -L{cudnn['library_dir']} -lcudnn -lcublas"
    flags += f" -ccbin {toolkit['cxx']} -Xlinker --allow-shlib-undefined"
    host.write({"/tmp/both.cu": PROGRAM})
    script = f"cd ~student; {toolkit['nvcc']} /tmp/both.cu {flags}; LD_LIBRARY_PATH={path} ./a.out"
    return host.sh(script, "student")


def test_everything_from_conda_without_root(lab, project):
    host = lab.start()
    lab.enrol(project, "student")
    versions = {"cuda_version": "12.4", "cudnn_version": "8.9", "bazel_version": "4.2.2"}
    play(project, "cuda", "cudnn", "bazel", bazel_method="conda", **versions)
    project.converge(
        listing(host, "/home/student/.local", "/usr/local", "/opt"),
        drift=lambda: host.sh(f"rm {HOME}/cudnn-8.9-cuda12.4/lib/libcudnn_ops_infer.so.8.9.7"),
    )
    found = facts(project)
    assert compile_and_run(host, found) == "12 8907"
    assert found["cuda_toolkit"]["cxx"].startswith(f"{HOME}/gcc-13")
    assert not host.exists("gcc")
    assert host.sh(f"{found['bazel_tool']['path']} --version", "student").startswith("bazel 4.2.2")


def test_a_whole_stack_for_the_system(lab, project):
    host = lab.start()
    lab.enrol(project, "admin")
    versions = {"cuda_version": "12.9", "cudnn_version": "9.10", "bazel_version": "6.5.0"}
    play(project, "cuda", "cudnn", "bazel", bazel_method="conda", **versions)
    project.converge(listing(host, "/opt", "/usr/local", "/usr/bin"), "-b")
    found = facts(project, "-b")
    assert compile_and_run(host, found) == "12 91002"
    assert found["cuda_toolkit"]["cxx"] == "/usr/bin/g++"


def test_debians_toolkit_comes_without_a_driver_or_another_default_compiler(lab, project):
    host = lab.start()
    lab.enrol(project, "admin")
    host.sh(
        "sed -i 's/ main .*/ main/' /etc/apt/sources.list; apt-get update; apt-get -y install g++"
    )
    play(project, "cuda", "cudnn", cuda_version="11.8", cuda_method="packages")
    project.converge(lambda: host.sh("dpkg -l"), "-b")
    found = facts(project, "-b")
    assert compile_and_run(host, found).startswith("11 9")
    assert (found["cuda_toolkit"]["cxx"], host.sh("gcc -dumpversion")) == ("/usr/bin/g++-11", "12")
    assert not any(host.package(name).is_installed for name in ("libcuda1", "nvidia-alternative"))
    assert "Remv" not in host.sh("apt-get --simulate install nvidia-driver libcuda1")


def test_an_older_compiler_from_apt_leaves_the_default_alone(lab, project):
    host = lab.start(image=lab.image("toolkits", ["g++", "libxml2", "unzip", "zip"]))
    lab.enrol(project, "admin")
    play(project, "cuda", cuda_version="12.2", cuda_profile="compiler", cuda_gcc_version=11)
    project.converge(listing(host, "/opt", "/usr/bin"), "-b", "-e", "cuda_default=true")
    host.write({"/tmp/k.cu": "static_assert(__GNUC__ == 11);\nint main() {}\n"})
    host.sh("cd ~student; bash -lc 'nvcc /tmp/k.cu'", "student")
    assert host.sh("g++ -dumpversion") == "12"


def test_debian_13_gets_a_compiler_whose_headers_suit_cuda_12(lab, project):
    host = lab.start(image=debian_13())
    lab.enrol(project, "admin")
    play(project, "cuda", cuda_version="12.4", cuda_method="conda", cuda_profile="compiler")
    assert "nvcc 12.4 compiled a kernel" in project.apply("-b").output
    assert facts(project, "-b")["cuda_toolkit"]["cxx"] == "/opt/tfprov/gcc-13-glibc-2.17/bin/g++"
    assert not host.exists("gcc")


def test_the_libraries_of_tensorflow_1_15_through_the_hosts_own_conda(lab, project):
    conda = conda_environment("conda")
    host = lab.start(binds={str(conda): conda})
    host.sh(f"ln -s {conda} /opt/conda")
    lab.enrol(project, "student")
    host.write({"/home/student/.condarc": "ssl_verify: /etc/ssl/certs/ca-certificates.crt\n"})
    play(project, "cuda", "cudnn", tensorflow_version="1.15", cuda_profile="runtime")
    project.converge(
        listing(host, HOME), drift=lambda: host.sh(f"rm {HOME}/cudatoolkit-10.0/lib/libcufft.so")
    )
    found = facts(project)
    assert (found["cuda_toolkit"]["nvcc"], found["cudnn_library"]["version"]) == (None, "7.6.5")
    assert host.file(f"{HOME}/cudatoolkit-10.0/nvvm/libdevice/libdevice.10.bc").size
    assert not host.file(f"{HOME}/micromamba").exists


def test_real_cudnn_in_an_archive_of_nvidias_layout(lab, project):
    real = conda_environment("cudnn=7.6", "cudatoolkit=10.0")
    names = [path.relative_to(real) for path in real.glob("[il][ni][cb]*/*cudnn*")]
    archive = project.folder / "cudnn-10.0-linux-x64-v7.6.5.32.tgz"
    layout = ["--transform", "flags=r;s,^lib/,lib64/,;s,^,cuda/,"]
    sh("tar", "-C", real, "-I", "gzip -1", *layout, "-cf", archive, *names)
    lab.start()
    lab.enrol(project, "student")
    play(project, "cudnn", cudnn_version="7.6", cuda_version="10.0", cudnn_files=[archive])
    assert "cuDNN reports version 7.6.5" in project.apply().output


def test_micromamba_from_its_makers_release_when_no_one_has_it(lab, project):
    binary = Path(shutil.which("micromamba")).read_bytes()
    project.write({"mirror/micromamba-linux-64": binary})
    project.write({"mirror/micromamba-linux-64.sha256": hashlib.sha256(binary).hexdigest()})
    folders = project.env["PATH"].split(os.pathsep)
    project.env["PATH"] = os.pathsep.join(
        folder for folder in folders if not shutil.which("micromamba", path=folder)
    )
    host = lab.start()
    lab.enrol(project, "student")
    play(project, "cuda", cuda_version="13.0", cuda_profile="compiler", tfprov_mirror="mirror")
    assert "nvcc 13.0 compiled a kernel" in project.apply().output
    assert host.file(f"{HOME}/micromamba/bin/micromamba").size == len(binary)
