import errno
import os
import shutil
from pathlib import Path

import pytest

from tfprov.gpu.source.remote import checkouts
from tfprov.hosts.agent.runtime import Failure


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setattr(checkouts, "CLEANED", (str(tmp_path / "cleaned"),))
    return tmp_path / "cleaned"


@pytest.fixture(params=["one disk", "two disks"])
def disks(request, scratch, monkeypatch):
    if request.param == "two disks":
        keep_home_apart(scratch, monkeypatch)


def keep_home_apart(scratch, monkeypatch):
    real = os.rename

    def rename(old, new):
        if Path(old).is_relative_to(scratch) != Path(new).is_relative_to(scratch):
            raise OSError(errno.EXDEV, os.strerror(errno.EXDEV))
        real(old, new)

    monkeypatch.setattr(os, "rename", rename)


def edited(work: Path, text: str, beside: str = "tmp") -> Path:
    for folder in ("source/.git", beside):
        (work / folder).mkdir(parents=True)
    (work / "source/edit").write_text(text)
    return work / "source"


def edit_in_use(work: Path) -> str:
    return Path(checkouts.checkout_of(str(work)), "edit").read_text()


def test_a_move_takes_no_name_that_a_ref_or_a_backup_can_have(scratch, disks):
    backup = scratch / "a/fix/source.old"
    backup.mkdir(parents=True)
    for work in ("a/fix.new", "a/fix", "b/fix"):
        checkouts.rescue(str(edited(scratch / work, work)))
        assert edit_in_use(scratch / work) == work
    assert sorted(os.listdir(backup.parent)) == ["source", "source.old", "tmp"]
    shutil.rmtree(scratch)
    assert edit_in_use(scratch / "a/fix.new") == "a/fix.new"
    assert not os.path.exists(checkouts.checkout_of(str(scratch / "a/fix.2")))


def test_a_checkout_is_found_after_the_cleaner_took_empty_folders_but_not_a_strangers(scratch):
    ours = edited(scratch / "v1", "", beside="copy")
    edited(scratch / "thesis", "", beside="figures")
    assert checkouts.at_risk(str(scratch)) == [str(ours)]


def test_an_open_file_goes_on_being_the_one_in_the_checkout(scratch):
    checkout = edited(scratch / "v1", "")
    with (checkout / "edit").open("w") as file:
        checkouts.rescue(str(checkout))
        file.write("saved later")
    assert edit_in_use(scratch / "v1") == "saved later"


def test_a_copy_that_fails_leaves_the_checkout_and_takes_no_room(scratch, tmp_path, monkeypatch):
    keep_home_apart(scratch, monkeypatch)
    checkout = edited(scratch / "v1", "mine")
    os.mkfifo(checkout / "pipe")
    with pytest.raises(Failure, match="tf_source_scratch"):
        checkouts.rescue(str(checkout))
    assert edit_in_use(scratch / "v1") == "mine"
    assert not list((tmp_path / "home").rglob("edit"))
