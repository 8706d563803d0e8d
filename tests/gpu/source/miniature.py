"""A lab whose hosts can build the miniature TensorFlow, with real Bazel, gcc and nvcc."""

import json
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

from tests.lab.cache import conda_environment, sh
from tests.lab.container import wait_until
from tests.support.project import TFPROV

TREES = Path(__file__).with_name("trees")
TOOLS = ["g++", "git", "patch", "unzip", "zip", "rsync", "patchelf", "xxd", "python3-dev"]
BAZEL = "7.4.1"
NVCC = ["cuda-nvcc-tools", "cuda-nvcc-impl", "cuda-cudart-dev", "cuda-version=12.4"]
FULL_CUDA = [*NVCC, "cudnn=8.9.7.29", "cuda-cupti-dev"]
FULL_CUDA += [f"libcu{name}-dev" for name in ("blas", "solver", "rand", "fft", "sparse")]
# conda-forge's Bazel runs only beside its own libraries, so this stands for the release binary.
LAUNCHER = """#!/bin/sh
[ "$1" = --version ] && exec {0}/bin/bazel-real --version
JAVA_HOME={0}/lib/jvm exec {0}/bin/bazel-real --install_base={1} "$@"
"""
# What the miniature is really built with.
RELEASES = [
    {"version": version, "python": ["3.11"], "pins": [], "gcc_min": "4.8", "gcc_max": "14"}
    | {"bazel": BAZEL, "bazel_min": None, "bazel_max": None}
    | {"cuda": "12.4", "cuda_min": None, "cuda_max": None}
    | {"cudnn": "8.9", "cudnn_min": None, "cudnn_max": None}
    for version in ("0.10", "2.14", "2.21")
]
RELEASES[-1] |= {"hermetic_cuda": "12.4.1", "hermetic_cudnn": "8.9.7.29"}


def git(folder, *arguments):
    settings = ["user.name=admin", "user.email=admin@lab.example", "protocol.file.allow=always"]
    options = [word for setting in settings for word in ("-c", setting)]
    return sh("git", "-C", folder, *options, *arguments)


def commit(folder):
    if not (folder / ".git").exists():
        git(folder, "init", "-q", "-b", "main")
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", "Change")
    return git(folder, "rev-parse", "HEAD").strip()


class Miniature:
    """The repository is /srv/git/tensorflow on every host, and has a submodule."""

    def __init__(self, lab, project, era, version, bazel=BAZEL):
        self.lab, self.project = lab, project
        self.served, self.gate = lab.shared("git"), lab.shared("gate")
        self.gate.chmod(0o777)
        self.repo, self.store = self.served / "tensorflow", project.folder / "wheels"
        for layer in ("common", era):
            shutil.copytree(TREES / layer, self.repo, dirs_exist_ok=True)
        commit((self.repo / "third_party/greeting").rename(self.served / "greeting"))
        git(self.repo, "init", "-q", "-b", "main")
        git(self.repo, "submodule", "add", "-q", "../greeting", "third_party/greeting")
        commit(self.repo)
        git(self.repo, "tag", f"v{version}")

        self.bazel = conda_environment(f"bazel={bazel}")
        [install] = (self.bazel / "share/bazel/install").iterdir()
        # Bazel takes an earlier date for a sign of tampering.
        sh("find", install, "-type", "f", "-exec", "touch", "-d", "+10 years", "{}", "+")
        project.write({"files/bazel": LAUNCHER.format(self.bazel, install)})
        self.variables = {
            "tensorflow_version": version,
            "tensorflow_releases": RELEASES,
            "bazel_file": "bazel",
            "tf_source_repo": "/srv/git/tensorflow",
            "tf_source_store": "wheels",
            "tf_source_disk_gb": 1,
            "tf_source_jobs": 2,
        }

    def start(self, *names, user="student", packages=(), binds=None, **options):
        image = self.lab.image("builder", TOOLS)
        if packages:
            image = self.lab.image("builder-more", packages, parent=image)
        binds = {"/srv/git": self.served, "/gate": self.gate, str(self.bazel): self.bazel} | (
            binds or {}
        )
        hosts = [self.lab.start(name, image, binds, **options) for name in names]
        for host in hosts:
            host.write({"/etc/gitconfig": "[safe]\ndirectory = *\n[protocol]\nallow = always\n"})
        self.lab.enrol(self.project, user)
        return hosts

    def play(self, roles=("tf_source", "wheel"), environment=None, **variables):
        self.variables |= variables
        play = {
            "hosts": "all",
            "gather_facts": False,
            "roles": roles,
            "environment": environment or {},
        }
        self.project.write({"play.yml": [play], "group_vars/all.yml": self.variables})

    @property
    def manifests(self):
        found = [json.loads(path.read_text()) for path in self.store.glob("*/manifest.json")]
        return sorted(found, key=lambda manifest: manifest["built"])

    @contextmanager
    def in_mid_build(self, *arguments, until=""):
        """Kill a controller once the build waits at the gate, and `until` has been printed."""
        reached = self.gate / "reached"
        reached.unlink(missing_ok=True)
        (self.gate / "closed").touch()
        log = self.project.folder / "controller.log"
        with log.open("w") as output:
            controller = subprocess.Popen(
                [TFPROV, "apply", "-i", "inventory", "play.yml", *arguments],
                cwd=self.project.folder,
                env=self.project.env,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        try:
            wait_until(
                lambda: (
                    controller.poll() is not None or (reached.exists() and until in log.read_text())
                ),
                seconds=800,
                what="the gate",
            )
            assert controller.poll() is None, log.read_text()
        finally:
            controller.kill()
            controller.wait()
        yield
        (self.gate / "closed").unlink(missing_ok=True)


def described(host, user="student"):
    """Return how the host's installed TensorFlow was compiled."""
    code = "import tensorflow; print(tensorflow.describe())"
    return host.sh(f"cd; venvs/tensorflow/bin/python -c '{code}'", user)
