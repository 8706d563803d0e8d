"""What a source tree says of itself. It is asked, since a ref may lie between or past releases."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import get_args

from tfprov.gpu.releases.tables import Era

ERAS: tuple[Era, ...] = get_args(Era)
RC_FILES = (".bazelrc", "tools/bazel.rc", ".tf_configure.bazelrc")
PACKAGE = "tensorflow/tools/pip_package"
FIXES_FILE = ".tfprov-fixes-v1"
TELLING_FILES = (
    FIXES_FILE,
    *RC_FILES,
    ".bazelversion",
    "WORKSPACE",
    "configure",
    "configure.py",
    "tensorflow/core/public/version.h",
    "tensorflow/tf_version.bzl",
    f"{PACKAGE}/BUILD",
)
Files = Mapping[str, str]


@dataclass(frozen=True)
class Tree:
    version: str
    era: Era
    bazel: str | None
    """The version that it pins, or else the newest that it accepts."""
    configs: frozenset[str]
    """What may follow --config=."""
    fixes: tuple[str, ...] = ()
    """The names of those that tfprov has made in it."""

    def since(self, era: Era) -> bool:
        return ERAS.index(self.era) >= ERAS.index(era)


def read_tree(files: Files, expected_version: str) -> Tree:
    """`files` has the text of those TELLING_FILES that exist."""
    rc = "\n".join(files.get(name, "") for name in RC_FILES)
    configs = frozenset(re.findall(r"^(?:build|common):(\w+)", rc, re.M))
    version, fixes = _version(files) or expected_version, files.get(FIXES_FILE, "").split()
    return Tree(version, _era(files, configs), _bazel(files), configs, tuple(fixes))


def _version(files: Files) -> str | None:
    if found := re.search(
        r'^TF_VERSION = "([\d.]+)', files.get("tensorflow/tf_version.bzl", ""), re.M
    ):
        return found[1]
    header = files.get("tensorflow/core/public/version.h", "")
    return ".".join(re.findall(r"#define TF_(?:MAJOR|MINOR|PATCH)_VERSION (\d+)", header)) or None


def _era(files: Files, configs: frozenset[str]) -> Era:
    if "configure.py" not in files:
        return "shell"
    if "clang_local" in configs:
        return "hermetic_cc"
    if "HERMETIC_CUDA_VERSION" in files["configure.py"]:
        return "hermetic_cuda"
    if re.search(r'name = "wheel"', files.get(f"{PACKAGE}/BUILD", "")):
        return "wheel_target"
    if re.search(r"python_repository|python_init_", files.get("WORKSPACE", "")):
        return "hermetic_python"
    return "cuda_paths" if "TF_CUDA_PATHS" in files["configure.py"] else "configure_py"


def _bazel(files: Files) -> str | None:
    if pinned := re.match(r"\s*(\d+\.\d+\.\d+\w*)", files.get(".bazelversion", "")):
        return pinned[1]
    highest = r"(?:_TF_MAX_BAZEL_VERSION = |check_bazel_version\('[\d.]+', )'([\d.]+)'"
    found = re.search(highest, files.get("configure.py", ""))
    return found[1] if found else None
