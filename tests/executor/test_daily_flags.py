"""Where a run starts, what it asks, and what it tells of its tasks."""

import pexpect
import pytest

from tests.support.project import TFPROV


def say(name, **keywords):
    return {"name": name, "debug": {"msg": name}, **keywords}


def play(*tasks, **keywords):
    return {"hosts": "all", "gather_facts": False, "tasks": tasks, **keywords}


def titles(run):
    return [event["name"] for event in run.events if event["event"] == "task"]


def converse(project, *exchanges, flags=()):
    """Answer each question at a terminal, and return all that it showed."""
    argv = ["apply", "-i", "inventory", "play.yml", *flags]
    terminal = pexpect.spawn(
        TFPROV, argv, cwd=project.folder, env=project.env, encoding="utf-8", timeout=120
    )
    shown = ""
    for question, answer in exchanges:
        terminal.expect_exact(question)
        shown += terminal.before
        terminal.sendline(answer)
    shown += terminal.read()
    assert terminal.wait() == 0, shown
    return shown


@pytest.fixture
def site(project):
    block = {"block": [say("b1"), say("b2")], "rescue": [say("undo")], "always": [say("b3")]}
    project.write({
        "roles/r/tasks/main.yml": [say("r1"), say("r2 [x]")],
        "roles/r/tasks/preflight.yml": [say("check")],
        "more.yml": [say("included", tags="deep")],
        "play.yml": [
            play(say("first", tags=["never", "rare"]), say("early", tags="a")),
            play(block, {"include_tasks": "more.yml"}, roles=["r"], gather_facts=True),
            play(say("b1")),
        ],
    })  # fmt: skip
    return project


@pytest.mark.parametrize(
    ("name", "rest"),
    [("r : r2 [x]", ["r : r2 [x]", "b1", "b2", "b3"]), ("?2", ["b2", "b3"]), ("b3", ["b3"])],
)
def test_a_run_starts_at_a_task_with_facts_and_preflights(site, name, rest):
    started = titles(site.apply("--json", "--start-at-task", name))
    assert started == ["Gather facts", "r : check", *rest, "include_tasks", "included", "b1"]


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("erly", "Did you mean 'early'?"),
        ("included", "more.yml:1: a run cannot start"),
        ("first", "by tags"),
    ],
)
def test_a_start_that_would_run_nothing_is_refused(site, name, said):
    assert said in site.apply("--start-at-task", name, expect=1).stderr


def test_a_bundled_role_is_started_from_its_beginning(project):
    project.play(pre_tasks=[say("before")], roles=["wheel"])
    whole = project.apply("--list-tasks").stdout.splitlines()
    cut = project.apply("--list-tasks", "--start-at-task", "TensorFlow computes").stdout
    assert cut.splitlines() == [line for line in whole if "before" not in line] != whole


def test_tags_are_listed_with_the_hidden_ones(site):
    assert site.apply("--list-tags").stdout.splitlines()[1:4:2] == [
        "  TASK TAGS: [a, never, rare]",
        "  TASK TAGS: [deep]",
    ]
    assert "rare" not in site.apply("--list-tags", "-t", "a").stdout


def test_step_asks_until_told_to_continue(project):
    project.play(*({"name": name, "command": f"touch {name}.made"} for name in "abcd"))
    assert "needs a terminal" in project.apply("--step", expect=2).stderr
    answers = ("Run a?", "y"), ("Run b?", "what"), ("Run b?", ""), ("Run c?", "c")
    converse(project, *answers, flags=["--step"])
    assert sorted(path.stem for path in project.folder.glob("*.made")) == ["a", "c", "d"]


def test_prompts_are_confirmed_hashed_and_kept_secret(project):
    prompts = [
        {"name": "target", "prompt": "Where", "default": "{{ 'no' ~ 'de' }}", "private": False},
        {"name": "word", "confirm": True, "unsafe": True},
        {"name": "hashed", "encrypt": "sha512_crypt", "salt": "pepper"},
        {"name": "given"},
    ]
    expected = "hashed == 'hunter-22' | password_hash('sha512', 'pepper') and given == 'x'"
    project.play(
        {"copy": {"content": "{{ word }}", "dest": "word"}},
        {"debug": {"msg": "it is {{ word }}"}},
        {"assert": {"that": expected}},
        hosts="{{ target }}",
        vars_prompt=prompts,
        vars={"word": "outranked"},
    )
    secret = "{{ open-sesame"
    mistyped, typed = [("word: ", "one"), ("Again: word: ", "other")], [("word: ", secret)] * 2
    answers = ("Where [node]", ""), *mistyped, *typed, ("hashed: ", "hunter-22")
    shown = converse(project, *answers, flags=["-e", "given=x"])
    assert (project.folder / "word").read_text() == secret
    assert "it is ********" in shown
    assert "sesame" not in shown


def test_without_a_terminal_a_prompt_needs_a_default_before_anything_runs(project):
    prompts = [{"name": "size", "default": 3}, {"name": "word"}]
    asking = play({"debug": {"msg": "{{ size }} {{ word }}"}}, vars_prompt=prompts)
    project.write({"play.yml": [play({"command": "touch made"}), asking]})
    assert "-e word=VALUE" in project.apply(expect=4).stderr
    assert not (project.folder / "made").exists()
    assert project.apply("--json", "-e", "word=up").results[-1]["msg"] == "3 up"


def test_arguments_are_shown_at_vv_without_secrets(project):
    project.play(
        {"command": "echo {{ item * 2 }} {{ ansible_password }}", "loop": [21]},
        {"set_fact": {"api_token": "abc"}},
        {"command": "echo {{ 6 * 111 }}", "no_log": True},
        vars={"ansible_password": "hunter-22"},
    )
    assert "arguments" not in project.apply("-v").stdout
    results = [it for it in project.apply("-vv", "--json").events if it["event"] == "result"]
    assert [list(given.values()) for it in results for given in it["arguments"]] == [
        ["echo 42 ********"],
        ["********"],
    ]
    assert project.apply("-vv").stdout.count("arguments: {") == 2


def test_a_looped_includes_tasks_have_the_item_in_their_title(project):
    project.write({"roles/r/tasks/main.yml": [say("Make")]})
    looped = {"include_role": {"name": "r"}, "loop": [{"name": "ann", "pin": 1234}]}
    labelled = looped | {"loop_control": {"label": "{{ item.name }}"}}
    project.play(labelled, looped | {"no_log": True}, say("After"))
    lines = [line for line in project.apply().stdout.splitlines() if line.startswith("ok")]
    assert lines == [
        f"ok       {it}  [node]" for it in ("r : Make (item=ann)", "r : Make", "After")
    ]


@pytest.mark.parametrize("file", ["hides.yml", "outer.yml"])
def test_an_item_is_in_no_title_if_an_included_task_has_no_log(project, file):
    hides = [say("Open", no_log=False), say("Shut", no_log=True)]
    project.write({"hides.yml": hides, "outer.yml": [{"include_tasks": "hides.yml"}]})
    looped = {"include_tasks": file, "loop": [{"name": "ann", "pin": "x7391"}]}
    project.play(looped)
    assert "x7391" not in project.apply().stdout
    project.play(looped | {"include_tasks": "hides.yml", "loop_control": {"label": "ann"}})
    assert "Shut (item=ann)" in project.apply().stdout


def test_vv_hides_a_files_content_and_secrets_deep_in_an_argument(project):
    login = [{"user": "ann", "password": "x7391", "headers": {"Authorization": "x7391"}}]
    project.play({"copy": {"content": "x7391", "dest": "out"}}, {"set_fact": {"logins": login}})
    results = [it for it in project.apply("-vv", "--json").events if it["event"] == "result"]
    shown = str([it["arguments"] for it in results])
    assert "ann" in shown
    assert "x7391" not in shown


def test_v_with_diff_does_not_print_the_whole_file(project):
    project.write({"conf": "key=x7391\n" + "#\n" * 9})
    adding = {"lineinfile": {"path": "conf", "line": "{{ item | default('one') }}"}}
    project.play(adding, adding | {"loop": ["two"]})
    shown = project.apply("-v", "--diff").stdout
    assert "+one" in shown
    assert "+two" in shown
    assert "x7391" not in shown


def test_debug_shows_a_variable_that_is_named_like_a_field_of_results(project):
    names = {"diff": "x7391", "start": "x7392"}
    project.play(*({"debug": {"var": name}} for name in names), vars=names)
    assert project.apply().stdout.count("x739") == 2


def test_a_missing_role_is_rescued_unless_the_include_says_otherwise(project):
    include = {"include_role": {"name": "absent", "rescuable": "{{ rescuable | default(omit) }}"}}
    plain = {"include_role": {"name": "absent"}}
    project.play(*({"block": [task], "rescue": [say("saved")]} for task in (include, plain)))
    assert project.apply().recap["node"]["rescued"] == 2
    assert "there is no role 'absent'" in project.apply("-e", "rescuable=no", expect=1).stderr


def test_step_asks_once_for_a_bundled_role(project):
    project.write(
        {"play.yml": [play(say("after"), roles=["bazel"], vars={"bazel_version": "6.1.0"})]}
    )
    shown = converse(
        project, ("Run the role bazel?", "n"), ("Run after?", "y"), flags=["--step", "-C"]
    )
    assert "changed=0" in shown


def test_unreadable_arguments_stop_the_run_unless_errors_are_ignored(project):
    assert project.task({"add_host": "name=a stray", "ignore_errors": True})["failed"]
    project.play({"add_host": "name=a stray"})
    assert "cannot read 'stray'" in project.apply(expect=4).stderr


def test_cleared_hosts_take_part_in_the_next_play(project):
    project.write({"inventory": "h[1:2] ansible_connection=local\n"})
    failing = {"fail": {}, "when": "inventory_hostname == 'h2'"}
    first = play(failing, {"meta": "clear_host_errors"}, say("same"))
    project.write({"play.yml": [first, play({"debug": {"var": "ansible_play_hosts"}})]})
    run = project.apply("--json")
    assert (run.recap["h2"]["failed"], run.recap["h2"]["ok"]) == (1, 1)
    assert run.results[-1]["ansible_play_hosts"] == ["h1", "h2"]
    project.write({"play.yml": [first, play(failing)]})
    project.apply(expect=2)


def test_a_refreshed_inventory_keeps_what_tasks_added(project):
    project.env["ANSIBLE_HOST_PATTERN_MISMATCH"] = "error"
    hosts = "all: {vars: {ansible_connection: local}, hosts: {node: , %s: }}"
    first = play(
        {"group_by": {"key": "made"}},
        {"copy": {"content": hosts % "new", "dest": "inventory"}, "run_once": True},
        {"meta": "refresh_inventory"},
        say("same"),
    )
    project.write(
        {"inventory": hosts % "old", "play.yml": [first, play(say("x"), hosts="made,new")]}
    )
    events = [each for each in project.apply("--json").events if each["event"] == "task"]
    assert [each["hosts"] for each in events[-2:]] == [["node"], ["node", "new"]]


def test_a_play_for_an_empty_or_absent_group_does_not_stop_the_others(project):
    project.write({"inventory": "node ansible_connection=local\n[empty]\n"})
    project.write(
        {"play.yml": [play(say(name), hosts=name) for name in ("empty", "absent", "node")]}
    )
    assert titles(project.apply("--json")) == ["node"]
