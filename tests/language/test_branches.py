"""A role's mistake that no host may reach is a warning, and stops a host that does reach it."""

import pytest

IF_ASKED = {"when": "asked is defined"}
SLIP = {"more.yml": [{"no_such_module": {}}]}
BRANCHES = {
    "a module": (SLIP, {"include_tasks": "more.yml", **IF_ASKED}, "unknown module"),
    "a loop": (
        SLIP,
        {"include_tasks": "more.yml", "loop": "{{ asked | d([]) }}"},
        "unknown module",
    ),
    "a role's file": (
        {"roles/old/tasks/main.yml": [{"sudo": True, "ping": {}}]},
        {"include_role": {"name": "old"}, **IF_ASKED},
        "'sudo' is not supported",
    ),
    "bad YAML": ({"more.yml": "- a: ["}, {"include_tasks": "more.yml", **IF_ASKED}, "bad YAML"),
    "an argument": ({}, {"command": {"cmd": "true", "quiet": True}, **IF_ASKED}, "quiet"),
    "a value": ({}, {"file": {"path": "a", "state": "present"}, **IF_ASKED}, "present"),
    "a filter": ({}, {"debug": {"msg": "{{ 1 | no_such }}"}, **IF_ASKED}, "no_such"),
}


@pytest.mark.parametrize(("files", "task", "words"), BRANCHES.values(), ids=BRANCHES)
def test_a_mistake_on_a_branch_stops_only_a_run_that_takes_it(project, files, task, words):
    project.write(files)
    project.write({"roles/shared/tasks/main.yml": [task]})
    project.play(roles=["shared"])
    assert words in project.apply("--syntax-check").stderr
    project.apply()
    taken = project.apply("-e", '{"asked": [1]}', expect=4 if files else 2)
    assert words in taken.output


@pytest.mark.parametrize("case", ["a module", "an argument", "a value"])
def test_a_playbook_s_own_mistake_stops_the_load_even_on_a_branch(project, case):
    files, task, words = BRANCHES[case]
    project.write(files)
    project.play(task)
    assert words in project.apply(expect=4).stderr


def test_a_file_that_is_also_included_without_a_condition_stops_the_load(project):
    project.write(SLIP)
    project.play({"include_tasks": "more.yml", **IF_ASKED}, {"include_tasks": "more.yml"})
    assert "error: more.yml:1: unknown module" in project.apply("--syntax-check", expect=4).stderr


def test_what_is_checked_only_once_in_a_role_stops_the_load_from_a_branch_too(project):
    project.write({"roles/a/tasks/main.yml": [], "roles/a/vars_plugins/site.py": ""})
    project.play({"include_role": {"name": "a"}, **IF_ASKED})
    assert "would set variables" in project.apply(expect=4).stderr


def test_a_file_that_only_a_template_names_is_warned_of(project):
    project.write({
        "roles/a/tasks/main.yml": [{"include_tasks": "{{ ansible_os_family }}.yml"}],
        "roles/a/tasks/Solaris.yml": SLIP["more.yml"],
    })  # fmt: skip
    project.play(roles=["a"])
    assert "warning: roles/a/tasks/Solaris.yml:1" in project.apply("--syntax-check").stderr


def test_a_wrong_value_in_a_handler_or_a_rescue_fails_only_when_it_is_called_for(project):
    wrong = {"name": "tidy", "file": {"path": "a", "state": "present"}}
    work = {"debug": {}, "changed_when": "asked is defined", "notify": "tidy"}
    project.write({
        "roles/a/tasks/main.yml": [{"block": [work], "rescue": [dict(wrong)]}],
        "roles/a/handlers/main.yml": [wrong],
    })  # fmt: skip
    project.play(roles=["a"])
    project.apply()
    assert "not 'present'" in project.apply("-e", "asked=1", expect=2).output


def test_a_broken_template_in_a_single_task_is_refused(project):
    arguments = ("-i", "inventory", "all", "-m", "debug", "-a", "msg={{ 1 | no_such }}")
    assert "unknown filter 'no_such'" in project.tfprov("run", *arguments, expect=4).stderr


def test_a_playbook_may_name_a_role_that_is_missing_behind_a_condition(project):
    project.play({"include_role": {"name": "absent"}, **IF_ASKED})
    assert "there is no role 'absent'" in project.apply().output
