"""What is found before a run starts: doomed templates, misspelt variables, and plugins."""

import pytest

TOUCH = {"file": {"path": "touched", "state": "touch"}}
BROKEN, LACKING = {"debug": {"msg": "{{ 1 + }}"}}, {"debug": {"msg": "{{ 1 | nosuch }}"}}
FILES = {"broken.yml": [BROKEN], "templates/broken.j2": "one\n{% if %}\n"}
DOOMED = {
    "an argument": [BROKEN],
    "a filter": [LACKING],
    "a first condition": [{"debug": {}, "when": "1 +"}],
    "changed_when": [{"debug": {}, "changed_when": "1 +"}],
    "environment": [{"command": "true", "environment": {"A": "{{ 1 + }}"}}],
    "a loop's items": [{"debug": {}, "loop": "{{ 1 + }}"}],
    "a written loop": [LACKING | {"loop": [1]}],
    "any loop": [BROKEN | {"loop": "{{ users }}"}],
    "always": [{"block": [], "rescue": [{"debug": {}}], "always": [BROKEN]}],
    "not ignored": [BROKEN | {"ignore_errors": "no", "failed_when": False}],
    "an include": [{"include_tasks": "broken.yml", "when": False}, {"include_tasks": "broken.yml"}],
    "a file": [{"template": {"src": "broken.j2", "dest": "out"}}],
}
SPARED = {
    "a condition": [BROKEN | {"when": False}],
    "a later condition": [{"debug": {}, "when": [False, "1 +"]}],
    "a block's condition": [{"block": [BROKEN], "when": False}],
    "a tag": [BROKEN | {"tags": "never"}],
    "a rescue": [{"block": [{"debug": {}}], "rescue": [BROKEN]}],
    "rescued": [{"block": [BROKEN], "rescue": [{"debug": {}}]}],
    "ignored": [BROKEN | {"ignore_errors": True}],
    "an empty loop": [LACKING | {"loop": "{{ [] }}"}],
    "an include's condition": [{"include_tasks": "broken.yml", "when": False}],
    "an include's tag": [{"include_tasks": "broken.yml", "tags": "never"}],
    "an end": [{"meta": "end_host", "when": "true"}, BROKEN],
    "an if": [{"debug": {"msg": "{{ 1 | nosuch if false else true or q('nosuch') }}"}}],
}


@pytest.mark.parametrize("tasks", DOOMED.values(), ids=DOOMED)
def test_a_broken_template_that_every_host_reaches_stops_the_run(project, tasks):
    project.write(FILES)
    project.play(TOUCH, *tasks)
    errors = project.apply(expect=4).stderr
    assert "bad template" in errors or "unknown filter 'nosuch'" in errors
    assert not (project.folder / "touched").exists()


@pytest.mark.parametrize("tasks", SPARED.values(), ids=SPARED)
def test_one_that_may_do_no_harm_is_a_warning(project, tasks):
    project.write(FILES)
    project.play(*tasks)
    output = project.apply().stdout
    assert "bad template" in output or "unknown filter 'nosuch'" in output


def test_handlers_and_plays_without_hosts_may_never_run(project):
    plays = [{"hosts": "all", "handlers": [BROKEN]}, {"hosts": "absent", "tasks": [BROKEN]}]
    project.write({"play.yml": [play | {"gather_facts": False} for play in plays]})
    assert "bad template" in project.apply().stdout


def test_a_near_miss_of_a_roles_variable_is_named_wherever_it_is_set(project):
    project.write({
        "inventory": "node ansible_connection=local\n[all:vars]\nvenv_pth=a\n",
        "group_vars/all.yml": "a: 1\nnvidia_driver_rebot: true\n",
        "host_vars/node.yml": "VENV_USER: a\n",
        "play.yml": """
            - hosts: all
              gather_facts: false
              vars: {venv_pyhton: a}
              roles:
                - {role: nvidia_driver, when: false}
                - {role: wheel, venv_package: a, when: false}
                - {role: wheel, vars: {wheel_flie: a}, when: false}
        """,
    })  # fmt: skip
    output = " ".join(project.apply("-e", "tensorflow_verison=2").stdout.split())
    for place, name, meant in [
        ("-e", "tensorflow_verison", "tensorflow_version"),
        ("inventory:3", "venv_pth", "venv_path"),
        ("group_vars/all.yml:2", "nvidia_driver_rebot", "nvidia_driver_reboot"),
        ("host_vars/node.yml:1", "VENV_USER", "venv_user"),
        ("play.yml:3", "venv_pyhton", "venv_python"),
        ("play.yml:6", "venv_package", "venv_packages"),
        ("play.yml:7", "wheel_flie", "wheel_file"),
    ]:
        assert f"{place}: nothing uses the variable '{name}' Did you mean '{meant}'" in output


@pytest.mark.parametrize(
    "files",
    [
        {"group_vars/all.yml": {"first": "{{ venv_paths[0] }}"}},
        {"templates/motd.j2": "{{ venv_paths }}"},
        {"other.yml": [{"hosts": "all", "tasks": [{"debug": {}, "when": "venv_paths"}]}]},
        {"roles/backup/defaults/main.yml": {"venv_paths": []}},
        {"roles/backup/tasks/main.yml": [{"debug": {"var": "venv_paths"}}]},
    ],
    ids=lambda files: next(iter(files)),
)
def test_a_labs_own_variable_raises_no_alarm(project, files):
    project.play(roles=[{"role": "venv", "when": False}], vars={"venv_paths": []})
    assert "nothing uses" in project.apply().output
    project.write(files)
    assert "nothing uses" not in project.apply().output


def offering(kind, name):
    return f"class {kind.title()}Module:\n  def {kind}s(self): return {{'{name}': len}}\n"


def saying(text):
    return {"debug": {"msg": f"{{{{ {text} }}}}"}}


FILTER = offering("filter", "basename")
PLUGINS = {
    "library/command.py": ("", {"shell": "true"}),
    "roles/lab/library/ping.py": ("", {"action": "ping"}),
    "filter_plugins/paths.py": (FILTER, saying("'a' | basename")),
    "filter_plugins/mapped.py": (FILTER, saying("['a'] | map('basename')")),
    "filter_plugins/new.py": (offering("filter", "gib"), saying("1 | gib")),
    "roles/lab/test_plugins/a.py": (offering("test", "odd"), {"debug": {}, "when": "1 is odd"}),
    "lookup_plugins/env.py": ("", saying("lookup('env', 'A')")),
    "lookup_plugins/items.py": ("", {"debug": {}, "with_items": [1]}),
}


@pytest.mark.parametrize("path", PLUGINS)
def test_a_name_that_means_a_plugin_is_refused(project, path):
    code, task = PLUGINS[path]
    project.write({path: code, "roles/lab/tasks/main.yml": [], "more.yml": [task]})
    project.play(TOUCH, {"import_tasks": "more.yml"}, {"include_role": {"name": "lab"}})
    errors = project.apply(expect=4).stderr
    assert "more.yml:" in errors and "is a plugin" in errors and path.removeprefix("..") in errors
    assert not (project.folder / "touched").exists()


@pytest.mark.parametrize("where", ["group_vars/all.yml", "roles/lab/templates/a.j2"])
def test_a_plugin_is_found_in_variables_and_templates(project, where):
    project.write({"filter_plugins/a.py": FILTER, "roles/lab/tasks/main.yml": []})
    project.write({where: "a: 1\nb: '{{ a | basename }}'\n"})
    project.play(roles=["lab"])
    assert f"{where}:2: the filter 'basename' is a plugin" in project.apply(expect=4).stderr


def test_the_plugins_of_a_role_with_a_templated_name_are_found_when_it_is_reached(project):
    project.write({"roles/lab/filter_plugins/a.py": FILTER})
    project.write({"roles/lab/tasks/main.yml": [TOUCH, saying("'a' | basename")]})
    project.play({"include_role": {"name": "{{ 'lab' }}"}})
    assert "is a plugin" in project.apply(expect=4).stderr
    assert not (project.folder / "touched").exists()


@pytest.mark.parametrize(
    "path", ["vars_plugins/a.py", "hosts/vars_plugins/a.py", "connection_plugins/ssh.py"]
)
def test_a_plugin_that_acts_unnamed_is_refused(project, path):
    project.write({path: "", "hosts/more": "other ansible_connection=local"})
    project.play(TOUCH)
    assert f"{path}: " in project.apply("-i", "hosts", expect=4).stderr


def test_plugins_that_no_name_means_are_passed_over(project):
    names = ("library/ping.py", "library/debug.md", "library/venv.py", "callback_plugins/a.py")
    project.write(dict.fromkeys(names, "") | {"filter_plugins/a.py": FILTER})
    tasks = {"ansible.builtin.ping": {}}, saying("'a/b' | ansible.builtin.basename")
    project.play(*tasks, roles=[{"role": "venv", "when": False}])
    assert project.apply("--json").results[-1]["msg"] == "b"


def test_swapped_letters_in_a_short_name_that_set_fact_gives(project):
    project.write({"roles/r/defaults/main.yml": {"r_port": 22}})
    project.play(pre_tasks=[{"set_fact": {"r_prot": 2222}}], roles=["r"])
    assert "Did you mean 'r_port'" in project.apply().stdout
