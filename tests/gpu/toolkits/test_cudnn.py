import shutil

import pytest

from tests.gpu.toolkits.stand_in_releases import releases
from tests.gpu.toolkits.toolkit_lab import HOME, facts, listing, play, source, with_compiler
from tests.support.web import serving

ARCHIVE = "cudnn-10.0-linux-x64-v7.5.0.56.tgz"
DEBS = [f"libcudnn7{kind}_7.5.0.56-1+cuda10.0_amd64.deb" for kind in ("", "-dev")]
SEVEN = {"cudnn_version": "7.5", "cuda_version": "10.0"}


@pytest.fixture
def server():
    with serving(releases()) as url:
        yield url


@pytest.fixture
def host(lab, project):
    host = lab.start(image=with_compiler())
    lab.enrol(project, "student")
    return host


@pytest.mark.parametrize("names", [[ARCHIVE], DEBS], ids=["archive", "debs"])
def test_files_on_the_controller_without_root(host, project, names):
    project.write({f"files/{name}": (releases() / name).read_bytes() for name in names})
    play(project, "cudnn", cudnn_files=names, **SEVEN)
    prefix = f"{HOME}/cudnn-7.5-cuda10.0"
    project.converge(listing(host, HOME), drift=lambda: host.sh(f"rm {prefix}/include/cudnn.h"))
    assert facts(project)["cudnn_library"]["version"] == "7.5.0"
    assert host.file(f"{prefix}/lib64/libcudnn.so.7").exists


def test_a_version_beyond_our_data_comes_by_nvidias_manifest(lab, project, server):
    host = lab.start()  # with no compiler
    lab.enrol(project, "admin")
    play(project, "cudnn", cudnn_version=9.3, tfprov_mirror=server, cudnn_default=True)
    assert "cuDNN reports version 9.3.0" in project.apply("-b").output
    assert not project.apply("-b").changed
    found = host.sh("bash -lc 'ls $LD_LIBRARY_PATH/libcudnn.so.9'", "student")
    assert found == "/opt/tfprov/cudnn-9.3-cuda12/lib64/libcudnn.so.9"


def test_a_local_repositorys_deb_gives_the_build_for_our_cuda(host, project, server):
    deb = source(server, releases() / "cudnn-local-repo-debian12-9.1.0_1.0-1_amd64.deb")
    play(project, "cudnn", cudnn_version=9, cuda_version="12.4", cudnn_files=[deb])
    assert facts(project)["cudnn_library"]["version"] == "9.1.0"
    assert "9.0" not in host.sh(f"ls {HOME}/cudnn-9-cuda12.4/lib")


def test_a_later_minor_serves_for_tensorflows_but_not_for_a_pin(host, project):
    files = [releases() / ARCHIVE]
    play(project, "cudnn", tensorflow_version="1.15", cudnn_files=files)
    assert facts(project)["cudnn_library"]["version"] == "7.5.0"
    play(project, "cudnn", tensorflow_version="1.15", cudnn_version="7.4", cudnn_files=files)
    assert "the files hold cuDNN 7.5.0" in project.apply(expect=2).output
    # Up to 1.7, TensorFlow aborts with any other minor than its own.
    later = ARCHIVE.replace("10.0", "9.0")
    project.write({f"files/{later}": files[0].read_bytes()})
    play(project, "cudnn", tensorflow_version="1.7", cuda_version="9.0", cudnn_files=[later])
    assert "the files hold cuDNN 7.5.0" in project.apply(expect=2).output


def test_wrong_files_leave_nothing(host, project, server):
    project.write({"login.tgz": "<html>Log in</html>"})
    project.write({"half.tgz": (releases() / ARCHIVE).read_bytes()[:-600]})
    project.write({"half.deb": (releases() / DEBS[0]).read_bytes()[:-300]})
    for variables, message in [
        ({"cudnn_files": [releases() / DEBS[0]]}, "needs its -dev too"),
        ({"cudnn_files": ["login.tgz"]}, "login.tgz is damaged, or is no archive"),
        (
            {"cudnn_files": [releases() / ARCHIVE], "cuda_version": "10.1"},
            "not built for CUDA 10.1",
        ),
        ({"cudnn_files": ["half.tgz"]}, "half.tgz is damaged"),
        ({"cudnn_files": ["half.deb"]}, "half.deb is damaged"),
        ({"cudnn_files": [f"{server}/{ARCHIVE}"]}, "needs a checksum"),
        ({"tfprov_mirror": server}, "not the expected 701097882c"),
    ]:
        play(project, "cudnn", **SEVEN | variables)
        assert message in project.apply(expect=2).output
        assert host.sh("find /home/student /var/tmp -name '*cudnn*' -o -name 'half.*'") == ""


def test_a_library_that_differs_from_its_headers_fails_the_proof(host, project, tmp_path):
    shutil.unpack_archive(releases() / ARCHIVE, tmp_path)
    header = (tmp_path / "cuda/include/cudnn.h").read_text().replace("LEVEL 0", "LEVEL 1")
    library = tmp_path / "cuda/lib64/libcudnn.so"
    host.write({"/opt/own/include/cudnn.h": header})
    host.write({f"/opt/own/lib64/libcudnn.so{end}": library for end in ("", ".7")})
    play(project, "cudnn", cudnn_prefix="/opt/own", **SEVEN)
    assert "is 7.5.0, but its headers are 7.5.1" in project.apply(expect=2).output


@pytest.mark.parametrize(
    ("cudnn", "cuda", "package", "version"),
    [
        ("8.9", "11.8", "libcudnn8", "8.9.7.29-1+cuda11.8"),
        ("9.10", "12.4", "libcudnn9-cuda-12", "9.10.2.21-1"),
    ],
)
def test_packages_are_pinned_to_our_cuda(host, lab, project, server, cudnn, cuda, package, version):
    lab.enrol(project, "admin")
    host.sh("mv /etc/apt/sources.list /tmp; rm -r /var/lib/apt/lists/*_*")
    variables = {"cudnn_method": "packages", "cudnn_repository": f"{server}/repos"}
    play(project, "cudnn", cudnn_version=cudnn, cuda_version=cuda, **variables)
    project.converge(
        lambda: host.sh("dpkg -l | grep cudnn || true"),
        "-b",
        drift=lambda: host.sh(f"apt-mark unhold {package}"),
    )
    assert (
        host.sh(f"dpkg-query -Wf '${{Status}} ${{Version}}' {package}")
        == f"hold ok installed {version}"
    )

    other = {"8.9": "8.6", "9.10": "9.21"}[cudnn]
    play(project, "cudnn", cudnn_version=other, cuda_version=cuda, **variables)
    assert "would replace it for everyone" in project.apply("-b", expect=2).output


def test_a_mirrors_password_is_for_root_alone(host, lab, project):
    lab.enrol(project, "admin")
    host.sh("mv /etc/apt/sources.list /tmp; rm -r /var/lib/apt/lists/*_*")
    (project.folder / "locked").symlink_to(releases() / "repos")
    with serving(project.folder) as url:
        mirror = url.replace("//", "//admin:ses%61me@") + "/locked"
        versions = {"cudnn_version": 9.21, "cuda_version": 12.4}
        play(project, "cudnn", cudnn_method="packages", cudnn_repository=mirror, **versions)
        assert "sesame" not in project.apply("-b", "-v").output
    assert host.package("libcudnn9-cuda-12").is_installed
    assert host.sh("grep -rls sesame /etc /var/log /var/lib/apt || true", "student") == ""
