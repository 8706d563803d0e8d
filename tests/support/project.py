"""A user's folder of playbooks, and the real `tfprov` command run in it."""

import json
import os
import re
import subprocess
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path

import yaml

TFPROV = str(Path(sys.executable).with_name("tfprov"))
RECAP = re.compile(r"^(\S+) +: +(ok=.*)$", re.M)
CRASH = re.compile(r'failed unexpectedly|\w on the host: |"exception": "Traceback')


def assert_no_crash(output):
    """A fault in tfprov fails a task just as a refusal does, so only its words tell them apart."""
    if crash := CRASH.search(output):
        raise AssertionError(f"tfprov crashed: {output[max(crash.start() - 500, 0) :][:3000]}")


@dataclass
class Run:
    code: int
    stdout: str
    stderr: str

    @property
    def output(self):
        return self.stdout + self.stderr

    @property
    def events(self):
        """The events of a run with --json."""
        return [json.loads(line) for line in self.stdout.splitlines()]

    @property
    def results(self):
        """Each task's result, in order, from a run with --json."""
        return [event["result"] for event in self.events if event["event"] == "result"]

    @property
    def recap(self):
        """The counts of each host, such as recap["node"]["changed"]."""
        if self.stdout.startswith("{"):
            return self.events[-1]["hosts"]
        return {
            host: {name: int(count) for name, count in re.findall(r"(\w+)=(\d+)", counts)}
            for host, counts in RECAP.findall(self.stdout)
        }

    @property
    def changed(self):
        return sum(counts["changed"] for counts in self.recap.values())


class Project:
    """Starts with an empty home folder, and one local host called `node`."""

    def __init__(self, folder):
        self.folder = folder / "project"
        self.home = folder / "home"
        self.home.mkdir()
        inherited = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("ANSIBLE_", "SSH_", "XDG_"))
        }
        self.env = inherited | {"HOME": str(self.home)}
        self.write({"inventory": "node ansible_connection=local\n"})

    def write(self, files):
        """Write text (dedented), bytes, or anything else as YAML."""
        for name, content in files.items():
            path = self.folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, bytes):
                path.write_bytes(content)
            elif isinstance(content, str):
                path.write_text(textwrap.dedent(content).removeprefix("\n"))
            else:
                path.write_text(
                    yaml.safe_dump(json.loads(json.dumps(content, default=str)), sort_keys=False)
                )

    def tfprov(self, *args, expect=0, stdin=""):
        """Run the command, with no terminal. `expect=None` accepts any exit code."""
        done = subprocess.run(
            [TFPROV, *map(str, args)],
            cwd=self.folder,
            env=self.env,
            input=stdin,
            capture_output=True,
            text=True,
            start_new_session=True,
        )
        run = Run(done.returncode, done.stdout, done.stderr)
        assert "Traceback (most recent call last)" not in run.stderr, run.output
        assert_no_crash(run.output)
        assert expect in (None, run.code), f"exit code {run.code}\n{run.output}"
        return run

    def apply(self, *args, playbook="play.yml", **options):
        return self.tfprov("apply", "-i", "inventory", playbook, *args, **options)

    def play(self, *tasks, **keywords):
        """Write play.yml: one play on all hosts, without facts unless asked."""
        play = {"hosts": "all", "gather_facts": False, "tasks": tasks, **keywords}
        self.write({"play.yml": [play]})

    def task(self, task, *args, expect=0, **keywords):
        """Run one task, and return its result."""
        self.play(task, **keywords)
        return self.apply("--json", *args, expect=expect).results[-1]

    def converge(self, state, *args, drift=None, **options):
        """Hold the playbook to what every module and role promises; return the state it made.

        `state` reads from the host what the playbook manages, and `drift` spoils it.
        """
        before = state()
        assert self.apply("--check", *args, **options).changed, "--check saw no work"
        assert state() == before, "--check changed the host"
        assert self.apply(*args, **options).changed, "the first run changed nothing"
        wanted = state()
        assert wanted != before, "the first run had no effect"
        again = self.apply(*args, **options)
        assert not again.changed, again.output
        if drift:
            drift()
            assert state() != wanted, "the drift had no effect"
            assert self.apply(*args, **options).changed, "the drift was not noticed"
        assert state() == wanted
        return wanted
