"""What a person sees, in a pipe and on a terminal."""

import json
import os
import re
import resource
import signal
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pexpect
import pytest

from tests.lab.container import wait_until
from tests.support.project import TFPROV
from tfprov.catalog.catalog import Catalog
from tfprov.errors import Position
from tfprov.executor import events
from tfprov.executor.state import Options, Run
from tfprov.language.loader import Loader
from tfprov.language.roles import RoleFinder
from tfprov.report import overdue
from tfprov.report.details import Details
from tfprov.report.json_lines import JsonReport
from tfprov.report.terminal import Pipe
from tfprov.report.text import TextReport

# A slow terminal: there is time for a frame to be drawn between a line's rendering and its writing.
CHANGING_HEIGHTS = """
import time
from rich.console import Console
from tfprov.executor.events import Progress
from tfprov.report.live import LiveScreen

def render(console, *arguments, fast=Console.render):
    time.sleep(0.003)
    return fast(console, *arguments)

Console.render = render
with LiveScreen() as screen:
    for number in range(60):
        screen.working("task", ["a"]) if number % 2 else screen.finished("a")
        screen.progress(Progress("a", "busy")) if number % 2 else None
        screen.line((f"line {number}", ""))
"""


@pytest.fixture
def fleet(project):
    project.write({"inventory": "gpu[08:12] ansible_connection=local\n"})
    return project


def test_equal_results_are_folded_into_one_line(fleet):
    fleet.play({"name": "Greet", "debug": {"msg": "{{ inventory_hostname == 'gpu12' }}"}})
    lines = fleet.apply().stdout.splitlines()
    assert lines[2:6] == [
        "ok       Greet  [gpu[08:11]]",
        " " * 9 + "false",
        "ok       Greet  [gpu12]",
        " " * 9 + "true",
    ]


def test_a_failure_shows_host_place_command_and_the_end_of_the_output(fleet):
    fleet.play(
        {"shell": "seq 100; echo oops >&2; exit 3", "when": "inventory_hostname == 'gpu09'"},
        {"ping": {}},
    )
    run = fleet.apply(expect=2)
    assert "failed   shell  [gpu09]\n         at play.yml:4\n         $ seq 100;" in run.stdout
    assert "(exit code 3)" in run.stdout
    assert "| 100\n         | oops\n" in run.stdout
    assert "| 50\n" not in run.stdout
    assert "ok       ping  [gpu08, gpu[10:12]]" in run.stdout


def test_a_known_failure_is_explained(project):
    project.play({"shell": "echo 'write error: No space left on device' >&2; exit 1"})
    assert "\n         fix: " in project.apply(expect=2).stdout
    assert project.apply("--json", expect=2).events[-2]["causes"][0]["id"] == "disk-full"


def test_a_host_cannot_steer_the_terminal(project):
    project.play({"shell": r"printf '\033]0;title\007\033[2Ja\rb\377'; exit 1"})
    output = project.apply(expect=2).stdout
    assert r"| \x1b]0;title\x07a\rb" in output
    assert "\x1b" not in output


def test_run_folds_equal_answers(fleet):
    run = fleet.tfprov("run", "all:!gpu08", "-i", "inventory", "-a", "echo same")
    assert run.stdout == "changed  command  [gpu[09:12]]\n         same\n"
    fleet.tfprov("run", "gpu08", "-i", "inventory", "-m", "copy", "-a", "content=hi dest=made")
    assert (fleet.folder / "made").read_text() == "hi"
    fleet.tfprov("run", "all", "-i", "inventory", "-a", "false", expect=2)


def test_listings_touch_no_host(fleet):
    tasks = (
        {"name": "One", "file": "path=made state=touch", "tags": "a"},
        {"name": "Two", "ping": {}},
    )
    fleet.play(*tasks)
    listing = fleet.apply("--list-tasks", "--list-hosts", "-t", "a", "-l", "gpu10,gpu11").stdout
    assert listing == "PLAY all\n  hosts (2):\n    gpu10\n    gpu11\n  tasks:\n    One\tTAGS: [a]\n"
    assert not (fleet.folder / "made").exists()


def test_fail_on_change_tells_cron_of_drift(project):
    project.play({"copy": {"content": "a", "dest": "made"}})
    project.apply("--check", "--fail-on-change", expect=6)
    project.apply()
    project.apply("--check", "--fail-on-change", expect=0)


def test_handlers_that_never_ran_are_listed(project):
    handlers = [{"name": "Restart nfs", "debug": {}}]
    project.play({"command": "true", "notify": "Restart nfs"}, {"fail": {}}, handlers=handlers)
    assert "did not run\n[node] Restart nfs" in project.apply(expect=2).stdout


def test_a_terminal_shows_live_progress_and_can_answer(project):
    project.play(
        {"name": "Slow", "shell": "until test -e go; do sleep 0.1; done"},
        {"pause": {"prompt": "Colour"}, "register": "answer"},
        {"debug": {"msg": "chose {{ answer.user_input }}"}},
    )
    env = project.env | {"TERM": "xterm"}
    terminal = pexpect.spawn(
        TFPROV, ["apply", "-i", "inventory", "play.yml"], cwd=project.folder, env=env, timeout=120
    )
    terminal.expect("0 of 1 done")
    (project.folder / "go").touch()
    terminal.expect("Colour: ")
    terminal.sendline("green")
    terminal.expect(["of 1 done", "ok"])
    assert b"\x1b[1A" not in terminal.before, "the display moves up, and erases the question"
    terminal.expect("chose green")
    terminal.expect(pexpect.EOF)
    assert terminal.wait() == 0


def test_an_interrupted_prompt_turns_the_echo_on_again(project):
    project.play({"pause": {"prompt": "Secret", "echo": False}})
    script = f"trap : INT; {TFPROV} apply -i inventory play.yml; stty -a"
    terminal = pexpect.spawn("sh", ["-c", script], cwd=project.folder, env=project.env, timeout=120)
    terminal.expect("Secret: ")
    terminal.sendintr()
    assert terminal.expect([" echo ", " -echo "]) == 0


@pytest.mark.parametrize("interruption", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_ends_its_commands_and_still_gives_a_recap(project, interruption):
    project.play(
        {"command": "true", "notify": "Later"},
        {"shell": "echo $$ > draft; mv draft pid; exec sleep 600"},
        handlers=[{"name": "Later", "debug": {}}],
    )
    argv = [TFPROV, "apply", "-i", "inventory", "play.yml"]
    with subprocess.Popen(argv, cwd=project.folder, stdout=subprocess.PIPE, text=True) as run:
        wait_until((project.folder / "pid").exists, what="the command to start")
        run.send_signal(interruption)
        output = run.communicate()[0]
    assert run.returncode == 99
    assert "node : ok=1" in output
    assert "[node] Later" in output
    pid = (project.folder / "pid").read_text().strip()
    wait_until(lambda: not os.path.exists(f"/proc/{pid}/cwd"), what="the command to end")


def left_on_screen(output):
    """Play back the few control sequences that the live display moves and erases with."""
    rows, row = [""], 0
    for piece in re.findall(r"\x1b\[[0-9;?]*[a-zA-Z]|\n|[^\x1b\r\n]+", output):
        row += {"\n": 1, "\x1b[1A": -1}.get(piece, 0)
        rows += [""] * (row == len(rows))
        if piece == "\x1b[2K":
            rows[row] = ""
        elif piece.isprintable():
            rows[row] += piece
    return list(filter(None, rows))


def test_the_live_display_erases_no_line_and_leaves_none_of_its_own():
    env = os.environ | {"TERM": "xterm"}
    terminal = pexpect.spawn(sys.executable, ["-c", CHANGING_HEIGHTS], env=env, timeout=120)
    assert left_on_screen(terminal.read().decode()) == [f"line {number}" for number in range(60)]


@pytest.mark.parametrize("as_json", [False, True])
def test_a_pipe_hears_which_hosts_the_others_are_waiting_for(as_json, capsys, monkeypatch):
    monkeypatch.setattr(overdue, "FIRST_SECONDS", 1)
    report = JsonReport(list) if as_json else TextReport(Pipe(), Details(list))
    place, lines = Position("play.yml"), []
    report(events.TaskStarted("Look", place, ["well", "sick"], False, task_id=1))
    report(events.TaskResult("well", "Look", "stat", place, "ok", {}, task_id=1, seconds=0))

    def is_told():
        lines.extend(capsys.readouterr().out.splitlines())
        return lines and "well" not in lines[-1]

    wait_until(is_told)
    report(events.TaskEnded(1))
    if as_json:
        assert {"event": "overdue", "hosts": ["sick"]}.items() < json.loads(lines[-1]).items()
    else:
        assert lines[0] == "working  Look  [sick] no result after 1 s"


def test_each_reason_to_wait_has_lines_of_its_own(capsys):
    reasons = (
        f"/opt/env is in use by {'a long job, ' * 6}and more.\nA reboot is due:\n  for a kernel"
    )
    waiting = {"gpu1": reasons, "gpu2": "Locked.", "gpu3": reasons}
    TextReport(Pipe(), Details(list))(events.Recap({}, waiting, {}, False))
    assert capsys.readouterr().out.partition("apply again later\n")[2].splitlines() == [
        "[gpu1, gpu3]",
        "  - /opt/env is in use by a long job, a long job, a long job, a long job, a long",
        "    job, a long job, and more.",
        "  - A reboot is due:",
        "    - for a kernel",
        "[gpu2]",
        "  - Locked.",
    ]


@pytest.mark.parametrize(
    ("megabytes", "task", "code"), [(1000, {"ping": None}, 0), (300, {"command": "sleep 99"}, 1)]
)
def test_many_hosts_fit_in_little_memory_or_get_advice(project, megabytes, task, code):
    project.write({"inventory": "h[1:300] ansible_connection=local"})
    project.play(task)
    run = subprocess.run(
        [TFPROV, "apply", "-i", "inventory", "play.yml"],
        cwd=project.folder,
        env=project.env,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (megabytes << 20,) * 2),
    )
    assert run.returncode == code
    assert "Traceback" not in run.stderr
    assert ("ulimit -v" in run.stderr) == bool(code)


def test_events_carry_their_run_their_time_and_a_tasks_duration(project):
    project.write({"inventory": "h[1:2] ansible_connection=local\n"})
    project.play({"ping": None}, {"command": "sleep 0.3"})
    before = datetime.now(UTC) - timedelta(seconds=1)
    events, again = project.apply("--json").events, project.apply("--json").events
    assert len({event["run"] for event in events}) == 1
    assert events[0]["run"] != again[0]["run"]
    times = [datetime.fromisoformat(event["time"]) for event in events]
    assert times == sorted(times)
    assert before < times[0] < times[-1] < datetime.now(UTC)
    assert [event["task_id"] for event in events if "task_id" in event] == [1, 1, 1, 2, 2, 2]
    assert events[-2]["seconds"] >= 0.3


def test_nothing_follows_the_recap_though_hosts_still_answer():
    heard = []
    run = Run(None, Catalog(RoleFinder(Loader())), None, Options(), heard.append)
    run.emit(events.Recap({}, {}, {}, check=False))
    run.notice("late")
    assert [type(event) for event in heard] == [events.Recap]


def test_the_line_that_shows_a_cause_is_printed_however_far_up_it_is(project):
    project.play({"shell": "printf 'No %s left on device\\n' space; seq 40; false"})
    assert project.apply(expect=2).output.count("| No space left on device") == 1
    project.play({"shell": "printf 'No %s left on device\\n' space; false"})
    assert project.apply(expect=2).output.count("| No space left on device") == 1
