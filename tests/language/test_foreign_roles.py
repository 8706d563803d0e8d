"""Roles that were written for Ansible behave as they do there."""

import pytest

from tfprov.catalog.catalog import Catalog
from tfprov.executor.checker import PlaybookChecker
from tfprov.executor.state import Options
from tfprov.language.loader import Loader
from tfprov.language.playbook import PlaybookReader
from tfprov.language.roles import RoleFinder

STORE = {
    "roles/store/tasks/preflight.yml": [{"fail": {"msg": "the preflight ran"}}],
    "roles/store/tasks/main.yml": [{"name": "preflight", "debug": {}, "tags": "preflight"}],
}
NEVER = {"when": False}
BY_NAME = {"include_role": {"name": "store", "tasks_from": "preflight"}, **NEVER}
BY_LOOP = {"loop": ["preflight"], **NEVER}
NAMINGS = {
    "a later play": ({}, [BY_NAME]),
    "its path": ({}, [{"import_tasks": "roles/store/tasks/preflight.yml", **NEVER}]),
    "a loop": ({}, [{"include_role": {"name": "store", "tasks_from": "{{ item }}"}, **BY_LOOP}]),
    "another role": ({"roles/b/tasks/main.yml": [BY_NAME]}, [{"import_role": {"name": "b"}}]),
    "its own loop": (
        {"roles/store/tasks/main.yml": [{"include_tasks": "{{ item }}.yml", **BY_LOOP}]},
        [],
    ),
    "its variable": ({"roles/store/defaults/main.yml": {"store_checks": "preflight.yml"}}, []),
    "ansible-galaxy": ({"roles/store/meta/.galaxy_install_info": "version: 1"}, []),
}


@pytest.mark.parametrize(("files", "tasks"), NAMINGS.values(), ids=NAMINGS)
def test_a_preflight_that_is_somebody_elses_is_not_run(project, files, tasks):
    project.write(STORE | files)
    play = {"hosts": "all", "gather_facts": False}
    project.write({"play.yml": [play | {"roles": ["store"]}, play | {"tasks": tasks}]})
    assert "the preflight ran" not in project.apply().output


def test_a_preflight_that_nothing_names_is_run(project):
    project.write(STORE)
    project.play(roles=["store"])
    assert "the preflight ran" in project.apply(expect=2).output


def test_private_variables_reach_the_play_only_from_a_public_role(project):
    for name in ("listed", "imported", "public"):
        project.write({f"roles/{name}/{part}/main.yml": {name: 1} for part in ("vars", "defaults")})
    imports = ({"name": "imported"}, {"name": "public", "public": True})
    project.play(*({"import_role": each} for each in imports), roles=["listed"])
    roles = RoleFinder(Loader(), private_variables=True)
    reader = PlaybookReader(roles, PlaybookChecker(Catalog(roles), Options()))
    [play] = reader.read(project.folder / "play.yml")
    assert play.exports.variables == play.exports.defaults == {"public": 1}


def test_a_role_that_is_included_with_templated_options_brings_its_modules(project):
    project.write({
        "roles/disks/tasks/main.yml": [],
        "roles/disks/library/find_disk.py": "",
        "more.yml": [{"find_disk": {}, **NEVER}],
    })  # fmt: skip
    include = {"include_role": {"name": "disks", "tasks_from": "{{ part | default('main') }}"}}
    project.play(include, {"include_tasks": "more.yml"})
    project.apply()


def test_a_role_is_also_found_by_its_path_from_the_current_folder(project):
    project.write({
        "roles/motd/tasks/main.yml": [{"debug": {"msg": "the role ran"}}],
        "plays/a.yml": [{"hosts": "all", "gather_facts": False, "roles": ["roles/motd"]}],
    })  # fmt: skip
    assert "the role ran" in project.apply(playbook="plays/a.yml").stdout
