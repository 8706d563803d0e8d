import json
import os
import shutil
import time
from pathlib import Path

import pytest
import yaml

from tests.gpu.source.samples import host, inputs
from tfprov.gpu.source.rules.grouping import assign
from tfprov.gpu.source.rules.options import Choices
from tfprov.gpu.source.wheel_store import DEFAULT_STORE, Store
from tfprov.language.roles import BUNDLED

FIRST_FORMAT = Path(__file__).with_name("store-format-1")


def test_a_wheel_stored_in_the_first_format_is_reused():
    """Never regenerate that folder: it stands for the stores that users have."""
    store = Store(FIRST_FORMAT)
    wanted = inputs(cuda="12.2", cudnn="8.9", choices=Choices(xla=False))
    outcomes = assign([host("new", gpus=["8.6"], wants=wanted)], store.intact([wanted]))
    assert store.path(outcomes["new"]).read_text() == "wheel\n"


@pytest.fixture
def store(project):
    """Two wheels from a year ago, of which an apply has just chosen the second."""
    store = Store(shutil.copytree(FIRST_FORMAT, project.folder / "wheels"))
    [old] = store.manifests()
    new = old.model_copy(
        update={"cpu_flags": ("-mfma",), "built": "2030-01-01", "builder": "b\x1b"}
    )
    shutil.copytree(store.path(old).parent, store.path(new).parent)
    store.path(new).with_name("manifest.json").write_text(new.model_dump_json())
    for path in store.folder.glob("*/*"):
        os.utime(path, (time.time() - 365 * 86400,) * 2)
    store.mark_used(new)
    return store


def test_wheels_are_listed_with_what_they_are_for(project, store):
    listed = project.tfprov("wheels", "list", "--store", "wheels").output
    assert "896068ebd6f70d2b  tensorflow-2.15.1-cp311-cp311-linux_x86_64.whl" in listed
    assert "CUDA 12.2, cuDNN 8.9, GPUs " in listed
    assert "\x1b" not in listed
    old, new = json.loads(project.tfprov("wheels", "list", "--store", "wheels", "--json").output)
    assert (Path(old["path"]).read_text(), old["size"]) == ("wheel\n", 6)
    assert old["used"] < new["used"]


def test_only_the_wheels_that_were_asked_for_are_pruned(project, store):
    def prune(*arguments, expect=0):
        return project.tfprov("wheels", "prune", "--store", "wheels", *arguments, expect=expect)

    old, new = store.wheels()
    prune(expect=2)
    assert "has no wheel .." in prune(old.folder.name, "..", expect=1).output
    assert "would remove 896068" in prune("--unused-for", "90d", "--check").output
    assert store.wheels() == [old, new]

    prune("--unused-for", "90d")
    assert list(store.folder.iterdir()) == [new.folder]
    (new.folder / "notes.txt").touch()
    prune(new.folder.name)
    assert os.listdir(new.folder) == ["notes.txt"]


def test_the_command_looks_where_the_role_stores():
    defaults = yaml.safe_load((BUNDLED / "roles/tf_source/defaults/main.yml").read_text())
    assert defaults["tf_source_store"] == DEFAULT_STORE


def test_prune_says_how_much_room_it_made(project, store):
    old, _ = store.wheels()
    old.path.write_bytes(bytes(1_500_000))
    pruned = project.tfprov("wheels", "prune", "--store", "wheels", old.folder.name)
    assert "1.5 MB came free" in pruned.output


def test_a_wheel_that_cannot_be_removed_does_not_stop_the_others(project, store):
    old, new = store.wheels()
    old.path.unlink()
    old.path.mkdir()
    ids = (old.folder.name, new.folder.name)
    pruned = project.tfprov("wheels", "prune", "--store", "wheels", *ids, expect=1)
    assert f"cannot remove {old.path}" in pruned.output
    assert store.wheels() == [old]
