"""The role on the real source of TensorFlow 2.14.1, from Debian's archive."""

import runpy
import subprocess
import zipfile

import pytest

from tests.gpu.source.miniature import FULL_CUDA, TREES, Miniature
from tests.lab.cache import cached, conda_environment, sh

pytestmark = [pytest.mark.slow, pytest.mark.timeout(2400)]
BAZEL = "6.5.0"
CUDA = [*(spec.replace("=12.4", "=12.2") for spec in FULL_CUDA), "cuda-driver-dev"]
RULES = ("bazel-skylib", "bazel-rules-cc", "bazel-rules-java")


def download(folder):
    query = ["apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian"]
    archive = sh(*query).split()[0]
    (folder / "lists/partial").mkdir(parents=True)
    keyring = "[signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]"
    (folder / "sid.list").write_text(f"deb-src {keyring} {archive} sid main\n")
    state = [
        f"Etc::sourcelist={folder}/sid.list",
        "Etc::sourceparts=-",
        f"State::lists={folder}/lists",
    ]
    apt = ["apt-get", *(f"-oDir::{setting}" for setting in [*state, f"Cache={folder}"])]
    sh(*apt, "update")
    # Only the upstream archive matters, and a mirror may lack the package's other files.
    subprocess.run([*apt, "source", "--download-only", "tensorflow"], cwd=folder, check=False)
    assert list(folder.glob("tensorflow_2.14.1*.orig.tar.xz")), "sid no longer has 2.14.1"


def source_archive():
    [archive] = cached("tensorflow-source", "2.14.1", download).glob("*.orig.tar.xz")
    return archive


def unpack_with_rules(folder):
    folder.mkdir()
    sh("tar", "-xf", source_archive(), "-C", folder, "--strip-components=1")
    sh("apt-get", "download", *RULES, cwd=folder)
    for package in folder.glob("*.deb"):
        sh("dpkg-deb", "-x", package, folder / "debian_rules")


def start(lab, project, archive):
    """Return a builder with Bazel, CUDA and cuDNN that tfprov's own table allows for 2.14.1."""
    cuda = conda_environment(*CUDA)
    mini = Miniature(lab, project, "hermetic_cc", "2.14.1", BAZEL)  # for its hosts and its Bazel
    [host] = mini.start("a", packages=["xz-utils"], binds={str(cuda): cuda})
    mini.variables |= {
        "tensorflow_releases": [],
        "bazel_version": BAZEL,
        "tf_source_archive": str(archive),
        "tf_source_scratch": "/tmp/scratch",
        "tf_source_cpu_flags": "-march=x86-64-v2",
    }
    for_gpus = {"tf_source_capabilities": ["6.1", "8.6"], "cuda_version": "12.2"}
    for_gpus |= {"cuda_prefix": str(cuda), "cudnn_prefix": str(cuda), "cudnn_version": "8.9"}
    return mini, host, for_gpus


def test_the_real_configure_script_records_what_was_asked(lab, project):
    mini, host, for_gpus = start(lab, project, source_archive())

    def configure(**variables):
        mini.play(roles=["tf_source"], **variables)
        assert project.apply("--skip-tags", "compile").changed
        assert not project.apply("--skip-tags", "compile").changed
        return host.sh("cat /tmp/scratch/*/copy/.tf_configure.bazelrc").splitlines()

    recorded = configure(tf_source_xla=False)
    work = host.sh("echo /tmp/scratch/*")
    assert f'build --action_env PYTHON_BIN_PATH="{work}/python3.11/bin/python"' in recorded
    assert "build:opt --copt=-march=x86-64-v2" in recorded
    assert "build --define=with_xla_support=false" in recorded
    assert "build --config=cuda" not in recorded

    recorded = configure(**for_gpus)
    assert set(recorded) >= {
        "build --config=cuda",
        'build --action_env TF_CUDA_VERSION="12.2"',
        'build --action_env TF_CUDNN_VERSION="8"',
        'build --action_env TF_CUDA_COMPUTE_CAPABILITIES="6.1,8.6"',
        'build --action_env GCC_HOST_COMPILER_PATH="/usr/bin/x86_64-linux-gnu-gcc-12"',
    }


def test_bazel_builds_a_kernel_with_the_real_bazelrc_cuda_rules_and_nvcc_wrapper(lab, project):
    archive = project.folder / "tensorflow-2.14.1.tar"
    real = cached("tensorflow-tree", ("2.14.1", RULES), unpack_with_rules)
    sh("tar", "-cf", archive, "-C", real, ".", "-C", TREES / "real_2_14", ".")  # the later wins
    mini, host, for_gpus = start(lab, project, archive)
    offline = "--experimental_repository_disable_download"
    mini.play(roles=["tf_source"], tf_source_flags=offline, **for_gpus)
    assert project.apply().changed
    assert not project.apply().changed

    compiled = host.sh("/tmp/scratch/*/copy/bazel-bin/probe/probe")
    assert compiled == "gcc=12 sse4.2 cuda=12020 cudnn=8.9 sm_61 sm_86"
    [manifest], [wheel] = mini.manifests, mini.store.glob("*/*.whl")
    assert wheel.name == "tensorflow-2.14.1-cp311-cp311-linux_x86_64.whl"
    assert (manifest["bazel"], manifest["runs_on"]["capabilities"]) == (BAZEL, ["6.1", "8.6"])
    with zipfile.ZipFile(wheel) as contents:
        module = contents.extract("tensorflow/python/platform/build_info.py", project.folder)
    told = runpy.run_path(module)["build_info"]
    assert (told["cuda_version"], told["cudnn_version"]) == ("12.2", "8")
    assert told["cuda_compute_capabilities"] == ["sm_61", "compute_86"]
