"""Filters, tests and lookups that go through a real Ansible."""

import os

import pytest

from tests.bridge.ansibles import NEWEST, path_with

FILTERS = """
    from jinja2 import pass_context

    def refuse(value):
        raise ValueError("no good")

    class FilterModule:
        def filters(self):
            return {
                "same": lambda value, *others: value,
                "member": lambda mapping, key: mapping[key],
                "year": lambda day: day.year,
                "variable": pass_context(lambda context, name: context[name]),
                "braces": lambda value: "{{ 1 + 1 }}",
                "basename": lambda path: "the lab's",
                "join": lambda values: "joined",
                "refuse": refuse,
            }
"""
TESTS = """
    class TestModule:
        def tests(self):
            return {"big": lambda number, above=2: number > above}
"""
LOOKUP = """
    from ansible.plugins.lookup import LookupBase

    class LookupModule(LookupBase):
        def run(self, terms, variables=None, file=None):
            self._templar.available_variables = variables
            if file:
                return [open(self.find_file_in_search_path(variables, "files", file)).read()]
            return [self._templar.template(variables[name]) for name in terms]
"""
PLUGINS = {
    "filter_plugins/lab.py": FILTERS,
    "test_plugins/lab.py": TESTS,
    "lookup_plugins/mine.py": LOOKUP,
    "files/note": "found",
    # Ansible leads the old short name here.
    "collections/ansible_collections/community/general/plugins/filter/json_query.py": (
        FILTERS.replace('"member"', '"json_query"')
    ),
}
VARIABLES = {
    "q": "a variable",
    "partly": {"good": 1, "bad": "{{ nothing }}"},
    "nested": "{{ [1, 2] | same }}",
    "unread": "{{ lookup('pipe', 'touch was-read') }}",
}
GIVES = {
    "[{'a': 1}, {'a': 2}] | map('json_query', 'a')": [1, 2],
    "{'a': 3} | community.general.json_query('a')": 3,
    "[[1, 2, 3] | select('big'), 5 is big(above=7)]": [[3], False],
    "['a/b' | basename, 'a/b' | ansible.builtin.basename, [] | join]": ["the lab's", "b", "joined"],
    "[nothing | same | default(1), 0 | same(nothing) | default(2)]": [1, 2],
    "[(partly | same).good, partly | member('bad') | default(2)]": [1, 2],
    "[omit | same, [omit, none] | same, ({3: 4} | same)[3]]": [[None], 4],
    "'2020-01-02' | to_datetime('%Y-%m-%d') | same | year": 2020,
    "hostvars | member('node') | member('inventory_hostname')": "node",
    "'nested' | variable": [1, 2],
    "[1 | braces, said | same, query('mine', 'said')]": ["{{ 1 + 1 }}"] * 2 + [["{{ 1 + 1 }}"]],
    "[query('mine', 'nested'), lookup('mine', file='note')]": [[[1, 2]], "found"],
    "lookup('config', 'DEFAULT_FORKS')": 7,
    "['same' is filter, 'other' is filter]": [True, False],
}


def saying(expression):
    return {"debug": {"msg": f"{{{{ {expression} }}}}"}}


@pytest.fixture
def lab_with_plugins(project):
    project.env["PATH"] = path_with()
    project.write(PLUGINS)
    return project


@pytest.mark.parametrize("release", [NEWEST, "ansible-core==2.20.*"])
def test_values_pass_both_ways_and_stay_data(project, release):
    project.env["PATH"] = path_with(release)
    project.write(PLUGINS | {"ansible.cfg": "[defaults]\nforks = 7\n"})
    project.play({"set_fact": {"said": "{{ 1 | braces }}"}}, *map(saying, GIVES), vars=VARIABLES)
    results = project.apply("--json").results[1:]
    assert dict(zip(GIVES, (result["msg"] for result in results), strict=True)) == GIVES
    assert not (project.folder / "was-read").exists()


def test_a_plugins_error_has_its_file_and_line_and_is_not_taken_for_undefined(lab_with_plugins):
    lab_with_plugins.write({"templates/a.j2": "one\n{{ 1 | refuse | default(2) }}\n"})
    task = {"template": {"src": "a.j2", "dest": "out"}}
    message = lab_with_plugins.task(task, expect=2)["msg"]
    assert "no good" in message and "templates/a.j2:2" in message


def test_a_role_that_is_reached_later_brings_its_plugins(lab_with_plugins):
    more = FILTERS.replace('"basename"', '"dirname"').replace('"same"', '"new"')
    asking = saying("['a/b' | dirname, 1 | same, 'new' is filter]")
    lab_with_plugins.write({"roles/late/filter_plugins/late.py": more})
    lab_with_plugins.write({"roles/late/tasks/main.yml": [asking]})
    lab_with_plugins.play(asking, {"include_role": {"name": "{{ 'late' }}"}})
    said = [result["msg"] for result in lab_with_plugins.apply("--json").results if "msg" in result]
    assert said == [["a", 1, False], ["the lab's", 1, True]]


def test_a_name_from_data_is_never_part_of_an_expression(lab_with_plugins):
    name = "same | same(q('pipe', 'touch ran')) | same"
    lab_with_plugins.play(saying("[1] | map(name)"), vars={"name": "{{ given }}", "given": name})
    assert "unknown filter" in lab_with_plugins.apply(expect=2).stdout
    assert not (lab_with_plugins.folder / "ran").exists()


def test_the_message_names_what_to_install(project):
    project.play(saying("1 | json_query('a')"))
    assert "tfprov[ansible]" in project.apply(expect=4).stderr
    project.env["PATH"] = path_with()
    assert "the collection community.general" in project.apply(expect=4).stderr


def test_ansible_is_started_only_for_a_name_that_needs_it(project):
    """Nor for a bundled role, whose `default` is not the lab's."""
    program = "#!/bin/sh\ntouch started\n"
    project.write({"bin/ansible-playbook": program})
    project.write({"filter_plugins/lab.py": FILTERS.replace('"same"', '"default"')})
    (project.folder / "bin/ansible-playbook").chmod(0o755)
    project.env["PATH"] = f"{project.folder / 'bin'}{os.pathsep}{project.env['PATH']}"
    role = {"include_role": {"name": "venv", "public": True}, "ignore_errors": True}
    unreached = saying("1 | json_query('a')") | {"when": False}
    project.play(unreached, {"block": [role], "rescue": [saying("'a' | upper is match('A')")]})
    project.apply("--check")
    assert not (project.folder / "started").exists()
    project.play(saying("1 | default(2)"))
    project.apply(expect=4)
    assert (project.folder / "started").exists()


def test_a_loop_takes_a_lookup_of_the_labs_before_ours(lab_with_plugins):
    lab_with_plugins.write({"lookup_plugins/list.py": LOOKUP})
    loops = [saying("item") | {key: ["nested"]} for key in ("with_mine", "with_list")]
    lab_with_plugins.play(*loops, vars=VARIABLES)
    run = lab_with_plugins.apply("--json")
    assert [result["results"][0]["msg"] for result in run.results] == [[1, 2]] * 2
    assert "warning" not in run.stdout


def test_the_syntax_check_lists_what_goes_through_ansible(lab_with_plugins):
    lab_with_plugins.write({"group_vars/all.yml": {"a": "{{ [1] | select('big') | upper }}"}})
    lab_with_plugins.play(saying("'a' | basename | dirname") | {"with_mine": ["a"]})
    run = lab_with_plugins.apply("--syntax-check")
    names = ("big", "basename", "mine", "upper", "dirname", "select")
    assert [name for name in names if name in run.stdout + run.stderr] == list(names[:3])


def test_a_roles_plugin_serves_tasks_that_come_before_it(project):
    project.env["PATH"] = path_with()
    project.write({"roles/first/tasks/main.yml": [saying("1 | same")]})
    project.write({"roles/last/filter_plugins/a.py": FILTERS, "roles/last/tasks/main.yml": []})
    project.play(pre_tasks=[saying("1 | same")], roles=["first", "last"])
    project.apply("--syntax-check")
    assert "unknown" not in project.apply().stdout
