"""The role tf_source on the miniature tree, with real Bazel, gcc, nvcc and nginx."""

import re
import shutil

import pytest

from tests.gpu.source.miniature import FULL_CUDA, RELEASES, Miniature, commit, described, git
from tests.lab.cache import conda_environment, sh
from tests.lab.container import wait_until
from tests.lab.lab import free_port

pytestmark = [pytest.mark.slow, pytest.mark.timeout(2400)]

WORK = "/var/tmp/tfprov-*/source/*"
PATCH = """\
--- a/third_party/greeting/greeting.h
+++ b/third_party/greeting/greeting.h
@@ -1 +1 @@
-#define GREETING "hello"
+#define GREETING "patched"
"""
CACHE_SERVER = """
events {{}}
http {{
  server {{
    listen 127.0.0.1:{port};
    root /var/cache/bazel;
    dav_methods PUT;
    create_full_put_path on;
    client_max_body_size 0;
  }}
}}
"""


@pytest.fixture
def mini(lab, project):
    return Miniature(lab, project, "hermetic_cc", "2.21.0")


def test_each_changed_input_rebuilds_and_a_failure_leaves_tensorflow_alone(mini, project):
    [host] = mini.start("a")
    mini.play()
    project.converge(
        lambda: host.sh("cat /home/student/venvs/*/lib/*/*/tensorflow/*.so | md5sum"),
        drift=lambda: host.sh("~/venvs/tensorflow/bin/pip uninstall -y tensorflow", "student"),
    )
    assert (described(host), len(mini.manifests)) == ("hello abi=1 gcc=12 sse4.2", 1)
    first = dict(mini.variables)

    project.write({"files/my fix.patch": PATCH})
    mini.play(
        tf_source_flags="--copt=-DMARK=7",
        tf_source_patches=["my fix.patch"],
        tf_source_cxx11_abi=False,
        tf_source_cpu_flags=[],
        tf_source_targets=["//tensorflow:extra"],
    )
    project.apply()
    assert described(host) == "patched abi=0 gcc=12 mark=7"
    assert host.sh(f"cat {WORK}/copy/bazel-bin/tensorflow/extra.txt") == "extra"

    host.sh(f"cd {WORK}/source; sed -i 's/ mark=/ edited=/' tensorflow/cpu.cc", "student")
    project.apply()
    assert described(host) == "patched abi=0 gcc=12 edited=7"

    host.sh(f"cd {WORK}/source; echo '#include <cudnn.h>' >>tensorflow/cpu.cc", "student")
    failed = project.apply(expect=2)
    assert "cudnn.h: No such file" in failed.output
    assert "cudnn_version" in failed.output  # from explain
    assert described(host) == "patched abi=0 gcc=12 edited=7"

    host.sh(f"echo // mended >>$(echo {WORK})/copy/tensorflow/cpu.cc", "student")
    assert "copy/tensorflow/cpu.cc was edited" in project.apply(expect=2).output
    assert host.sh(f"tail -1 {WORK}/copy/tensorflow/cpu.cc") == "// mended"
    host.sh(f"rm -r {WORK}/copy")

    (mini.repo / "NEWS").touch()
    commit(mini.repo)
    git(mini.repo, "tag", "-f", "v2.21.0")
    assert "has edits, and is not at v2.21.0" in project.apply(expect=2).output
    assert host.sh(f"tail -1 {WORK}/source/tensorflow/cpu.cc") == "#include <cudnn.h>"

    # With the repository away, a new host gets the commit that was last built.
    shutil.move(mini.repo, mini.served / "away")
    [added] = mini.start("added")
    mini.variables = first
    mini.play()
    assert "taken to be the commit that was last built" in project.apply("-l", "added").output
    assert (described(added), len(mini.manifests)) == ("hello abi=1 gcc=12 sse4.2", 3)
    assert added.run(f"ls -d {WORK}").failed


def test_a_build_is_joined_or_stopped_and_resumes_after_a_reboot(mini, project):
    [host] = mini.start("a", user="admin")
    mini.play(environment={"MIRROR_LOGIN": "open-sesame"})

    def bazel_users():
        return set(host.run("ps -C java -o user=").stdout.split())

    with mini.in_mid_build("-b"):
        assert bazel_users() == {"admin"}
        assert host.sh("grep -c open-sesame /proc/$(pgrep java)/environ", "admin") == "1"
        assert "open-sesame" not in host.sh("ps -eww -o args")
        refused = project.apply("-b", "-e", "tf_source_flags=--copt=-DMARK=1", expect=None)
        assert refused.code and "another build is running" in refused.output
        assert project.apply("-b", playbook="source-stop").changed
        wait_until(lambda: not bazel_users(), what="the end of Bazel's server")
        assert host.run("pgrep -f [g]ate/closed").failed
    with mini.in_mid_build("-b"):
        host.restart()
    with mini.in_mid_build("-b"):
        bazel = host.sh("pgrep java")
        with mini.in_mid_build("-b", "--json", until="building TensorFlow"):
            assert host.sh("pgrep java") == bazel
    run = project.apply("-b")
    assert not re.search(r"([2-9]|\d\d) \w+-sandbox", run.output), "the compiles were repeated"
    assert described(host, "admin") == "hello abi=1 gcc=12 sse4.2"


def test_a_second_builder_gets_remote_cache_hits(mini, project):
    first, _ = mini.start("a", "b", packages=["nginx-light"])
    port = free_port()
    first.write({"/etc/nginx/nginx.conf": CACHE_SERVER.format(port=port)})
    first.sh("install -d -o nobody /var/cache/bazel; nginx &>/dev/null")
    mini.play(roles=["tf_source"], tf_source_remote_cache=f"http://127.0.0.1:{port}")
    assert "remote cache hit" not in project.apply("-l", "a").output

    [wheel] = mini.store.glob("*/*.whl")
    wheel.write_bytes(wheel.read_bytes()[:-1])  # a damaged wheel counts as never built
    assert re.search(r"[3-9] remote cache hit", project.apply("-l", "b").output)
    assert [manifest["builder"] for manifest in mini.manifests] == ["b"]


def test_the_oldest_era_builds_for_cuda_on_a_cluster_without_root(lab, project):
    mini = Miniature(lab, project, "shell", "0.10.0")
    cuda, gcc = conda_environment(*FULL_CUDA), conda_environment("gxx=11")
    [host] = mini.start(
        "login",
        packages=["swig", "environment-modules"],
        binds={str(cuda): cuda, str(gcc): gcc},
    )
    host.write(
        {"/usr/share/modules/modulefiles/gcc/11": "#%Module\nprepend-path PATH /apps/gcc/bin"}
    )
    host.write({"/usr/bin/srun": '#!/bin/sh\necho "$1" >/scratch/asked; shift; exec "$@"'}, 0o755)
    host.sh(f"mkdir -m 1777 /apps /scratch; ln -s {gcc} /apps/gcc; ln -s {cuda} /apps/cuda")
    mini.play(
        cuda_prefix="/apps/cuda",
        cudnn_prefix="/apps/cuda",
        tf_source_capabilities="6.1,7.5",
        tf_source_modules=["gcc/11"],
        tf_source_launcher="srun --cpus-per-task=2",
        tf_source_scratch="/scratch/$USER",
    )
    project.apply()
    assert described(host) == "hello abi=1 gcc=11 sse4.2 cuda=610,750"
    assert host.file("/scratch/asked").content_string == "--cpus-per-task=2\n"
    crosstool = host.sh("cat /scratch/student/*/copy/third_party/gpus/crosstool/CROSSTOOL")
    assert f'cxx_builtin_include_directory: "{cuda}/' in crosstool
    assert f'cxx_builtin_include_directory: "{gcc}/' in crosstool
    assert '"/usr/bin/ar"' not in crosstool
    assert host.sh("git -C /scratch/student/*/source status --porcelain", "student") == ""
    again = project.apply()
    assert not again.changed, again.output


def test_a_cpu_build_without_root_gets_conda_forges_gcc(lab, project):
    mini = Miniature(lab, project, "shell", "0.10.0")
    (mini.repo / "tensorflow/workspace.bzl").write_text('url = "http://zlib.net/zlib-1.2.8.tar.gz"')
    commit(mini.repo)
    git(mini.repo, "tag", "-f", "v0.10.0")
    [host] = mini.start("a", packages=["swig", "environment-modules"])
    mini.play(tensorflow_releases=[{**RELEASES[0], "gcc_max": "11"}])
    assert project.apply("--check").changed
    project.apply()
    assert described(host) == "hello abi=1 gcc=11 sse4.2"
    assert mini.manifests[0]["fixes"] == ["zlib-download"]
    assert not project.apply().changed


def test_a_ref_past_our_data_names_its_own_bazel(mini, project):
    [host] = mini.start("a")
    (mini.repo / "tensorflow/tf_version.bzl").write_text('TF_VERSION = "2.99.0"\n')
    short = commit(mini.repo)[:9]
    own = "git -C /home/student/fork"
    host.sh("git clone /srv/git/tensorflow ~/fork", "student")
    host.sh(f"{own} remote set-url origin /srv/git/mine", "student")
    mini.play(
        roles=["tf_source"],
        tf_source_ref=short,
        tf_source_path="~/fork",
        tensorflow_releases=[],  # by which this would be Bazel 7.7.0
    )
    project.apply()
    [manifest] = mini.manifests
    assert (manifest["bazel"], manifest["wheel"][:17]) == ("7.4.1", "tensorflow-2.99.0")
    assert host.sh(f"{own} remote get-url origin", "student") == "/srv/git/mine"


def test_what_would_fail_after_hours_fails_before_the_compile(mini, project):
    [host] = mini.start("a", disks={"/small": "10m"})
    project.write({"files/stale.patch": PATCH.replace('"hello"', '"other"')})
    sh(
        "tar",
        "-C",
        mini.served,
        "--exclude=.git",
        "-czf",
        project.folder / "source.tgz",
        "tensorflow",
    )
    mini.play(tf_source_archive="source.tgz")

    def refusal(*variables):
        return project.apply(*(word for one in variables for word in ("-e", one)), expect=2).output

    assert "absent.patch" in refusal('{"tf_source_patches": ["absent.patch"]}')
    assert not host.file("/home/student/venvs").exists
    assert "GB free, and a build needs 1" in refusal("tf_source_scratch=/small")
    assert "-mnonsense" in refusal("tf_source_cpu_flags=-mnonsense")
    assert "stale.patch does not fit" in refusal('{"tf_source_patches": ["stale.patch"]}')
    assert "no MKL build" in refusal("tf_source_mkl=true")
    dropped = refusal('{"tf_source_answers": {"PYTHON_BIN_PATH": "python3"}}')
    assert "python3, instead of python3" in dropped
    host.sh("apt-get remove -y patchelf")
    assert "the build needs patchelf" in refusal()
    assert host.run(f"ls {WORK}/build.log").failed

    mini.lab.enrol(project, "admin")
    mini.play(roles=["tf_source"], venv_user="student")
    project.apply("-b", "--skip-tags", "compile")
    assert host.package("patchelf").is_installed


def test_the_bundled_playbook_lists_its_work_on_a_bare_host(lab, project):
    host = lab.start()
    lab.enrol(project)
    run = project.apply("-b", "--check", "-e", "tensorflow_version=2.15", playbook="source")
    assert "install git" in run.output and "install g++" in run.output
    assert not host.exists("git")
