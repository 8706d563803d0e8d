"""The fixes, on files that are written here in the form of the real ones."""

import re
from dataclasses import replace

import pytest

from tests.gpu.source.miniature import Miniature, commit, git
from tests.gpu.source.samples import CUDA, recipe
from tests.lab.cache import sh
from tfprov.gpu.source.rules import configure, fixes
from tfprov.gpu.source.rules.tree import FIXES_FILE, read_tree

MIRROR = "https://mirror.bazel.build"
WORKSPACE, ICU = "tensorflow/workspace.bzl", "third_party/icu/workspace.bzl"
ICU_SUM = "e15ffd84606323cbad5515bf9ecdf8061cc3bf80fb883b9e6aa162e485aa9761"
ICU_SUM_NOW = "86b85fbf1b251d7a658de86ce5a0c8f34151027cc60b01e1b76f167379acf181"
EIGEN = 'url = "https://bitbucket.org/eigen/eigen/get/" + revision\n'
ZLIB = 'url = "http://zlib.net/zlib-1.2.8.tar.gz"\n'
DOWNLOAD_RULE = """\
def download(ctx):
    if ctx.attr.patch_file != None:
        _apply_patch(ctx, ctx.attr.patch_file)
    if ctx.attr.build_file != None:
        pass
"""
OWN_GETTID = "static long gettid(void) { return 1; }\n"


def fixed(version, files, glibc="2.36"):
    """Return the files as they then are, having checked that a second pass changes nothing."""
    needed = fixes.needed(version, glibc)
    files = files | fixes.changes(needed, files)
    assert not fixes.changes(needed, files)
    return files


def icu(checksum, mirror):
    return f'sha256 = "{checksum}",\nurls = ["{mirror}/github.com/unicode-org/icu.tar.gz"]'


@pytest.mark.parametrize(
    ("version", "name", "before", "after", "fix"),
    [
        ("0.10.0", WORKSPACE, EIGEN, EIGEN.replace("https:/", MIRROR), "eigen-download"),
        (
            "0.12.1", WORKSPACE, 'url = "http://gone.example/a/giflib-5.1.4.tar.gz"',
            f'url = "{MIRROR}/ufpr.dl.sourceforge.net/project/giflib/giflib-5.1.4.tar.gz"',
            "mirrored-downloads",
        ),
        (
            "2.9.3", "tensorflow/workspace2.bzl", 'urls("https://zlib.net/zlib-1.2.12.tar.gz")',
            'urls("https://zlib.net/fossils/zlib-1.2.12.tar.gz")', "zlib-download",
        ),
        (
            "1.3.0", WORKSPACE,
            '  "https://github.com/p",\n  "http://mirror.bazel.build/github.com/p",\n',
            '  "http://mirror.bazel.build/github.com/p",\n', "protobuf-download",
        ),
        ("2.0.0", ICU, icu(ICU_SUM, MIRROR), icu(ICU_SUM_NOW, MIRROR), "icu-checksum"),
        ("2.1.0", ".bazelversion", "0.26.1\n", "0.29.1\n", "bazel-version"),
        (
            "2.20.0", "tensorflow/core/kernels/split_lib_gpu.cu.cc",
            "GPU_DYNAMIC_SHARED_MEM_DECL(sizeof(T), char, smem);",
            "GPU_DYNAMIC_SHARED_MEM_DECL(16, char, smem);", "shared-memory-alignment",
        ),
        (
            "2.20.0", "third_party/xla/third_party/nccl/archive.BUILD",
            '    name = "nccl_headers",\n    name = "nccl",\n',
            '    name = "nccl_headers",\n    name = "nccl",\n    alwayslink = True,\n',
            "gcc-nccl-link-order",
        ),
    ],
)  # fmt: skip
def test_a_fix_mends_its_releases_and_no_others(version, name, before, after, fix):
    files = fixed(version, {name: before})
    assert (files[name], read_tree(files, version).fixes) == (after, (fix,))
    assert fixed(version, {name: after}) == {name: after}  # the user's patch came first
    assert fixed("2.14.1", {name: before}) == {name: before}


def test_icu_keeps_its_checksum_where_another_mirror_is_named():
    files = {ICU: icu(ICU_SUM, "https://mirror.tensorflow.org")}
    assert fixed("2.0.4", files) == files


def test_rules_docker_is_declared_first_unless_the_user_has_declared_it():
    closure = 'http_archive(\n    name = "io_bazel_rules_closure",\n)\n'
    text = fixed("1.15.5", {"WORKSPACE": closure})["WORKSPACE"]
    assert re.findall(r'name = "io_bazel_rules_(\w+)', text) == ["docker", "closure"]
    own = {"WORKSPACE": closure + closure.replace("closure", "docker")}
    assert fixed("1.15.5", own) == own


def in_download_rule(folder):
    """Starlark is close enough to Python for this rule."""
    text = fixed("2.1.4", {"third_party/repo.bzl": DOWNLOAD_RULE})["third_party/repo.bzl"]
    attributes = type("Attributes", (), {"name": "grpc", "patch_file": None, "build_file": None})
    names = {"_execute_and_check_ret_code": lambda _, argv: sh(*argv, cwd=folder)}
    exec(text, names)
    names["download"](type("Context", (), {"attr": attributes}))
    return "src/core/lib/support/log_linux.c"


def in_build_file(folder):
    rules = {}
    text = 'library(srcs = [\n  "src/core/lib/support/log_linux.c",\n])\n'
    names = {"library": rules.update, "genrule": lambda **rule: rules.update(rule=rule)}
    exec(fixed("0.12.1", {"grpc.BUILD": text})["grpc.BUILD"], names)
    [source], [made] = rules["rule"]["srcs"], rules["rule"]["outs"]
    (folder / made).parent.mkdir()
    sh("sh", "-c", rules["rule"]["cmd"].replace("$<", source).replace("$@", made), cwd=folder)
    return rules["srcs"][0]


@pytest.mark.parametrize("mend", [in_download_rule, in_build_file])
@pytest.mark.parametrize(
    "definition",
    [OWN_GETTID, f"#if __GLIBC_MINOR__ < 30\n{OWN_GETTID}#endif\n"],
    ids=["as released", "patched by the user"],
)
def test_a_file_with_its_own_gettid_compiles(tmp_path, mend, definition):
    source = tmp_path / "src/core/lib/support/log_linux.c"
    source.parent.mkdir(parents=True)
    head = "#define _GNU_SOURCE\n#include <unistd.h>\n"
    source.write_text(f"{head}{definition}int main() {{ return !gettid(); }}\n")
    sh("gcc", mend(tmp_path), cwd=tmp_path)


def test_gettid_is_left_alone_with_a_c_library_that_has_none():
    files = {"third_party/repo.bzl": DOWNLOAD_RULE}
    assert fixed("2.1.4", files, glibc="2.27") == files


def test_only_1_5_is_not_told_no_to_android():
    name = "TF_SET_ANDROID_WORKSPACE"
    assert name not in configure.answers(recipe("1.5"))
    assert name not in configure.answers(recipe("1.5", answers={name: False}))
    assert configure.answers(recipe("1.5", answers={name: True}))[name] == "1"
    assert configure.answers(recipe("1.6"))[name] == "0"
    assert fixed("1.5.1", {}) == {FIXES_FILE: "android-answer\n"}


def test_bazel_is_told_of_every_folder_of_a_toolkit():
    plain = recipe("2.14")
    conda = replace(plain, cuda=replace(CUDA, search_paths=("/env", "/env/target")))
    [line] = configure.corrections(conda)
    assert line == 'build --action_env CUDA_TOOLKIT_PATH="/env,/env/target"'
    assert configure.corrections(plain) == []


def test_the_copy_is_mended_after_the_users_patches_and_a_failed_fetch_stops_it(lab, project):
    mini = Miniature(lab, project, "shell", "0.10.0")
    (mini.repo / WORKSPACE).write_text(EIGEN + ZLIB)
    (mini.repo / "configure").write_text("bazel fetch //...\necho Configuration finished\n")
    commit(mini.repo)
    (mini.repo / WORKSPACE).write_text(EIGEN + ZLIB.replace(".net", ".net/fossils"))
    project.write({"files/zlib.patch": git(mini.repo, "diff")})
    offline = '#!/bin/sh\ncase "$*" in *fetch*) echo Offline; exit 1;; esac\n'
    project.write({"files/bazel": offline + (project.folder / "files/bazel").read_text()})
    [host] = mini.start("a", packages=["swig"])
    mini.play(tf_source_ref="main", tf_source_patches="zlib.patch", tf_source_scratch="/tmp/work")

    assert "TensorFlow's configure script failed" in project.apply(expect=2).output
    copy = "/tmp/work/main/copy"
    assert host.sh(f"cat {copy}/{FIXES_FILE}").split() == ["eigen-download", "configure-fetch"]
    assert re.findall(r"mirror\.bazel|fossils", host.sh(f"cat {copy}/{WORKSPACE}")) == [
        "mirror.bazel",
        "fossils",
    ]
    # The fixes are not taken for somebody's edits.
    assert "TensorFlow's configure script failed" in project.apply(expect=2).output
