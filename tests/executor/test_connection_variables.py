"""Which machine a task reaches, and as whom, follows the precedence of variables."""

import pytest

from tests.lab.lab import Lab

WHO = {"shell": "echo $(id -un)@$(hostname)", "changed_when": False}
NEW = {"ansible_host": "new"}


@pytest.fixture(scope="module")
def pair():
    with Lab() as lab:
        lab.start("old"), lab.start("new")
        yield lab


@pytest.fixture
def project(project, pair):
    shared = f"[all:vars]\nansible_user=admin\nansible_ssh_common_args='-F {pair.config}'\n"
    project.write({"inventory": f"node ansible_host=old\n{shared}", "new.yml": NEW})
    return project


def reached(project, *args):
    return project.apply("--json", *args).results[-1]["stdout"]


@pytest.mark.parametrize(
    ("tasks", "keywords"),
    [
        ([WHO], {"vars": NEW}),
        ([WHO], {"vars_files": ["new.yml"]}),
        ([WHO | {"vars": NEW}], {}),
        ([WHO | {"vars": {"ansible_ssh_host": "new"}}], {}),
        ([{"block": [WHO], "vars": NEW}], {}),
        ([{"set_fact": NEW}, WHO], {}),
        ([{"include_vars": "new.yml"}, WHO], {}),
        ([], {"roles": ["with_vars"]}),
        ([], {"roles": [{"role": "plain", **NEW}]}),
        ([WHO | {"vars": {"ansible_host": "{{ 'wen' | reverse }}"}}], {}),
    ],
)
def test_each_source_of_variables_outranks_the_inventorys_address(project, tasks, keywords):
    project.write({f"roles/{name}/tasks/main.yml": [WHO] for name in ("plain", "with_vars")})
    project.write({"roles/with_vars/vars/main.yml": NEW})
    project.play(*tasks, **keywords)
    assert reached(project) == "admin@new"
    if "ansible_ssh_host" not in str(tasks):
        assert reached(project, "-e", "ansible_host=old") == "admin@old"


def test_a_roles_default_yields_to_the_inventory(project):
    project.write({"roles/r/tasks/main.yml": [WHO], "roles/r/defaults/main.yml": NEW})
    project.play(roles=["r"])
    assert reached(project) == "admin@old"


def test_each_item_reaches_its_own_machine_with_its_own_environment(project):
    own = {"ansible_host": "{{ item[0] }}", "ansible_user": "{{ item[1] }}"}
    token = {"TOKEN": "{{ lookup('pipe', 'echo x >>asked; wc -l <asked') }}"}
    task = {"shell": "echo $(id -un)@$(hostname) $TOKEN", "vars": own, "environment": token}
    result = project.task(task | {"loop": [["old", "admin"], ["new", "student"]]})
    assert [item["stdout"] for item in result["results"]] == ["admin@old 1", "student@new 2"]


def test_a_lookup_between_items_discards_the_answers_that_were_fetched_ahead(project, pair):
    plant = f"ssh -F {pair.config} admin@old touch /tmp/planted"
    project.task(
        {
            "file": {"path": "/tmp/{{ item }}", "state": "absent"},
            "loop": ["first", "second", "planted"],
            "failed_when": f"item == 'second' and lookup('pipe', '{plant}') != ''",
        }
    )
    assert not pair.hosts["old"].file("/tmp/planted").exists


def test_of_two_spellings_the_one_wins_that_does_in_ansible(project, pair):
    variables = {
        "ansible_ssh_user": "teacher",
        "ansible_become_password": "wrong",
        "ansible_become_pass": pair.PASSWORD,
        "ansible_become_user": "root",
        "ansible_sudo_user": "student",
    }
    project.play(WHO, vars=variables, become=True)
    assert reached(project) == "student@old"


def test_templates_see_the_address_under_both_its_names(project):
    names = {"debug": {"msg": "{{ ansible_host }} {{ ansible_ssh_host }}"}}
    assert project.task(names, vars=NEW)["msg"] == "new new"
    project.write({"inventory": "node ansible_ssh_host=old\n"})
    assert project.task(names)["msg"] == "old old"


def test_an_empty_address_reaches_no_machine(project):
    assert project.task(WHO, "-e", "ansible_host=", expect=2)["msg"] == "ansible_host is empty"


@pytest.mark.parametrize(
    "variable",
    [
        {"ansible_sudo_chdir": "/srv"},
        {"ansible_become_method": "doas"},
        {"ansible_shell_type": "powershell"},
        {"ansible_lookup_url_ca_path": "/etc/lab.pem"},
    ],
    ids=lambda variable: next(iter(variable)),
)
def test_a_variable_that_tfprov_cannot_honour_is_refused_with_its_line(project, variable):
    project.write({"group_vars/all.yml": variable})
    said = project.task(WHO, expect=2, become=True)["msg"]
    assert said.startswith("group_vars/all.yml:1: ")
    assert next(iter(variable)) in said


def test_whose_name_a_delegates_address_is_made_of(project):
    address = {"ansible_host": "{{ {'node': 'old', 'store': 'new'}[inventory_hostname] }}"}
    project.write({"host_vars/store.yml": address, "more": "store\n"})
    project.play(WHO | {"delegate_to": "store"}, hosts="node")
    assert reached(project, "-i", "more") == "admin@new"
    project.play(WHO | {"delegate_to": "store", "vars": address}, hosts="node")
    assert reached(project, "-i", "more") == "admin@old"


def test_a_connection_that_cannot_be_reset_fails_its_host_alone(project):
    project.write({"more": "windows ansible_connection=winrm\n"})
    project.play({"meta": "reset_connection"}, WHO)
    recap = project.apply("-i", "more", expect=2).recap
    assert (recap["node"]["ok"], recap["windows"]["failed"]) == (1, 1)
