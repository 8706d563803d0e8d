"""Roles and playbooks are found in collections, where Ansible finds them."""

import sys

import pytest

TOOLS = "collections/ansible_collections/lab/tools"
WHO = "{{ role_name }} {{ ansible_role_name }} {{ ansible_collection_name or '-' }}"


def says(text):
    return [{"debug": {"msg": text}}]


def said(run):
    return [result["msg"] for result in run.results if "msg" in result]


@pytest.fixture(autouse=True)
def tools(project):
    project.write(
        {
            f"{TOOLS}/roles/base/tasks/main.yml": says(WHO),
            "roles/base/tasks/main.yml": says(WHO),
        }
    )


def test_a_role_of_a_collection_prefers_its_siblings_and_has_its_full_name(project):
    project.write(
        {
            f"{TOOLS}/roles/web/meta/main.yml": {"dependencies": ["base"]},
            f"{TOOLS}/roles/web/handlers/main.yml": [{"name": "reload", **says("reloaded")[0]}],
            f"{TOOLS}/roles/more/deep/tasks/main.yml": says("deep"),
        }
    )
    project.play(
        {"include_role": {"name": "lab.tools.more.deep"}},
        {**says("{{ ansible_play_role_names | join(' ') }}")[0], "changed_when": True}
        | {"notify": "lab.tools.web : reload"},
        roles=["lab.tools.web", "base"],
    )
    assert said(project.apply("--json")) == [
        *("base lab.tools.base lab.tools", "base base -", "deep"),
        *("lab.tools.web base", "reloaded"),
    ]


@pytest.mark.parametrize(
    ("meta", "found"),
    [({}, "base base -"), ({"collections": ["lab.tools"]}, "base lab.tools.base lab.tools")],
)
def test_a_role_goes_by_its_own_collections_and_not_by_the_plays(project, meta, found):
    project.write(
        {
            "roles/site/meta/main.yml": meta,
            "roles/site/tasks/main.yml": [{"include_role": {"name": "base"}}],
        }
    )
    project.play(
        {"import_role": {"name": "base"}}, roles=["site"], collections=["no.such", "lab.tools"]
    )
    assert said(project.apply("--json")) == [found, "base lab.tools.base lab.tools"]


def test_a_playbook_is_applied_and_imported_by_its_full_name(project):
    play = {"hosts": "all", "gather_facts": False, "roles": ["base"]}
    project.write(
        {
            f"{TOOLS}/playbooks/gpu/setup.yml": [play],
            "play.yml": [{"import_playbook": "lab.tools.gpu.setup.yml"}, play],
        }
    )
    ours = "base lab.tools.base lab.tools"
    assert said(project.apply("--json", playbook="lab.tools.gpu.setup")) == [ours]
    assert said(project.apply("--json")) == [ours, "base base -"]


def test_the_first_copy_on_the_search_path_hides_the_others(project):
    role = "ansible_collections/lab/other/roles/base/tasks/main.yml"
    project.play(roles=["lab.other.base"])
    assert "collection lab.other is not installed" in project.apply(expect=1).stderr
    project.write({project.home / ".ansible/collections" / role: says("home")})
    assert said(project.apply("--json")) == ["home"]
    project.write({"ansible.cfg": "[defaults]\ncollections_path = none:shared/ansible_collections"})
    project.write({f"shared/{role}": says("configured")})
    assert said(project.apply("--json")) == ["configured"]
    project.write({f"collections/{role}": says("beside")})
    assert said(project.apply("--json")) == ["beside"]


def test_list_and_show_know_the_roles_of_collections(project):
    project.write({f"{TOOLS}/roles/base/defaults/main.yml": {"base_size": 3}})
    assert "\nlab.tools.base " in project.tfprov("roles", "list").stdout
    assert "base_size  (default 3)" in project.tfprov("roles", "show", "lab.tools.base").stdout


def test_the_collections_of_the_ansible_package_come_last(project):
    role = "site/ansible_collections/lab/packaged/roles/{}/tasks/main.yml"
    project.write({role.format(name): says("packaged") for name in ("base", "extra")})
    project.write({"bin/ansible-playbook": f"#!{sys.executable}\nraise SystemExit(1)"})
    (project.folder / "bin/ansible-playbook").chmod(0o755)
    project.env["PATH"] = f"{project.folder}/bin:{project.env['PATH']}"
    project.env["PYTHONPATH"] = str(project.folder / "site")
    project.play(roles=["base", "extra"], collections=["lab.packaged"])
    assert said(project.apply("--json")) == ["base base -", "packaged"]
    project.env["ANSIBLE_COLLECTIONS_SCAN_SYS_PATH"] = "no"
    assert "there is no role 'extra'" in project.apply(expect=1).stderr
