"""The looks that tell a user's edits from everything else."""

import os

import pytest

from tests.gpu.source.miniature import commit
from tfprov.gpu.source.remote import builder, source_copy


@pytest.fixture
def checkout(tmp_path):
    folder = tmp_path / "source"
    folder.mkdir()
    for name in ("configure", "my op.cc"):
        (folder / name).write_text("first\n")
    commit(folder)
    return folder


def test_edits_count_unless_a_cleaner_has_emptied_the_checkout(checkout):
    assert source_copy.edits(str(checkout)) is None
    (checkout / "my op.cc").unlink()
    assert source_copy.edits(str(checkout))
    (checkout / "configure").unlink()
    assert source_copy.edits(str(checkout)) is None


def test_an_edit_of_the_copy_is_told_from_what_a_build_leaves(checkout, tmp_path):
    copy = tmp_path / "copy"
    source_copy.copy(str(checkout), str(copy))
    (copy / "MODULE.bazel.lock").touch()
    source_copy.seal(str(copy))
    (copy / "generated").touch()
    os.utime(copy / "MODULE.bazel.lock", (1, 1))
    assert source_copy.changed_since_sealed(str(copy)) == []
    os.utime(copy / "my op.cc", (1, 1))
    assert source_copy.changed_since_sealed(str(copy)) == [str(copy / "my op.cc")]


def test_a_gcc_without_cxx_is_passed_over(tmp_path):
    plain = tmp_path / "gcc-99"
    plain.write_text("#!/bin/sh\necho \"cannot execute 'cc1plus'\" >&2; exit 1\n")
    plain.chmod(0o755)
    assert builder.compiler(str(plain)) is None
    assert builder.compiler("gcc")["path"].startswith("/usr/bin/")
