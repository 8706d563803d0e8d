"""Runs play.yml on hosts that suffer a fault each, and holds the run to every promise."""

import io
import json
import random
import re
import subprocess
import tarfile
import threading
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from tests.builtin.host_cases import workstation
from tests.lab.container import wait_until
from tests.lab.lab import Lab
from tests.lab.relay import Relay
from tests.support.project import TFPROV, Project, Run

DISKS = {"/srv": "16m", "/var/lib/tfprov": "4m", "/var/cache/apt/archives": "1m"}
PREPARE = """#!/bin/sh
echo "$1" >>/var/log/drill/runs; sleep 0.3; touch /var/log/drill/prepared
"""
RESET = """
chmod 700 /var/lib/tfprov
rm -rf /srv/* /var/log/drill /var/cache/apt/archives/*.deb
mkdir /var/log/drill; touch /var/log/drill/{runs,reloads}
for name in settings limits large; do echo old >/srv/$name; done
dpkg --purge lab-tool lab-lib lab-extra
"""
STATE = """
find /srv -mindepth 1 ! -name filler -printf '%p %u %g %m\\n'
find /srv -type f ! -name filler -exec sha1sum {} +
"""
PACKAGES = "dpkg-query -Wf '${Package} ${Status}\\n' 'lab-*'; dpkg --audit"
LEFT_OVERS = """
find /srv /tmp /var/tmp /home -name '.tfprov-*'
find /var/lib/tfprov/scratch -mindepth 1 || true
pgrep -af '[i]mport marshal|[p]repare|[s]leep 0|[t]fprov-job|[n]ewline=' || true
"""


class Files(SimpleHTTPRequestHandler):
    """Serves /HOST/FILE, and breaks off after the share of it that `server.cuts` has."""

    def translate_path(self, path):
        return super().translate_path(path.rpartition("/")[2])

    def copyfile(self, source, sink):
        data = source.read()
        with suppress(ConnectionError):
            sink.write(data[: int(len(data) * self.server.cuts.get(self.path, 1))])

    def log_message(self, *args):
        pass


class Drill:
    """The host `bystander` is never disturbed. The others are reached through a relay each."""

    def __init__(self, lab, project, hosts, server):
        self.lab, self.project, self.server = lab, project, server
        self.bystander, *self.victims = hosts
        self.controller = None

    def start(self, run, *args):
        argv = ["env", "--default-signal=INT"]  # which a shell's background job ignores
        argv += [TFPROV, "apply", "-i", "inventory", "play.yml", "--json", "-e", f"run={run}"]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen(
            [*argv, *args], cwd=self.project.folder, env=self.project.env, **pipes
        )

    def finish(self, process):
        stdout, stderr = process.communicate(timeout=600)
        run = Run(process.returncode, stdout, stderr)
        assert not re.search('Traceback|unexpectedly|"exception"', run.output), run.output
        return run

    def rehearse(self):
        """Learn what an undisturbed run makes, and how many turns it takes."""
        model = self.victims[0]
        model.sh(RESET)
        self.before = set(model.sh(STATE).splitlines())
        run = self.finish(self.start("first", "-l", model.name))
        assert run.code == 0, run.output
        self.after, self.packages = set(model.sh(STATE).splitlines()), model.sh(PACKAGES)
        self.turns = model.relay.turns
        assert "lab-tool install ok installed" in self.packages

    def suffer(self, faults):
        """Inject one fault a victim, then apply again. Return the task that each one stopped."""
        victims = self.victims[: len(faults)]
        hosts = [self.bystander, *victims]
        limit = ["-l", ",".join(host.name for host in hosts)]
        for host in hosts:
            host.sh(RESET)
        with ExitStack() as cures:
            for fault, victim in zip(faults, victims, strict=True):
                cures.enter_context(fault.inflicted(self, victim))
            self.controller = self.start("first", *limit)
            run = self.finish(self.controller)
            for fault in faults:
                fault.settle()
            stopped = [fault.judge(run) for fault in faults]
            if not any(fault.ends_the_run for fault in faults):
                self._is_done(self.bystander)
                assert _lines(self.bystander, "reloads") == ["first"]
            for host in hosts:
                self._is_whole(host, run)
        prepared = [host.file("/var/log/drill/prepared").exists for host in hosts]
        again = self.finish(self.start("second", *limit))
        assert again.code == 0, again.output
        for host, was_prepared in zip(hosts, prepared, strict=True):
            self._is_done(host)
            runs = _lines(host, "runs")
            assert len(runs) == len(set(runs)), f"a retry ran the command again on {host.name}"
            assert ("second" in runs) != was_prepared
            if not _lines(host, "reloads") and run.code >= 0:  # SIGKILL leaves no last word
                listed = run.events[-1]["handlers_not_run"]
                assert listed.get(host.name) == ["reload"], f"{host.name}\n{run.output}"
        return stopped

    def _is_whole(self, host, run):
        with suppress(AssertionError):
            wait_until(lambda: not host.sh(LEFT_OVERS), host.patience)
        assert host.sh(LEFT_OVERS) == "", f"{host.name}\n{run.output}"
        assert set(host.sh(STATE).splitlines()) <= self.before | self.after, run.output

    def _is_done(self, host):
        assert set(host.sh(STATE).splitlines()) == self.after, host.name
        assert host.sh(PACKAGES) == self.packages, host.name


def _lines(host, log):
    return host.sh(f"cat /var/log/drill/{log}").split()


@contextmanager
def drilling(folder, victims, transport):
    project, noise = Project(folder), random.Random(0).randbytes
    project.write({"play.yml": Path(__file__).with_name("play.yml").read_bytes()})
    project.write({"prepare": PREPARE, "large": noise(6_000_000), "data": noise(2_000_000)})
    with tarfile.open(project.folder / "tools.tar", "w") as archive:
        for number in range(40):
            member = tarfile.TarInfo(f"part{number % 4}/file{number}")
            member.size = 30_000
            archive.addfile(member, io.BytesIO(noise(member.size)))
    with ExitStack() as stack:
        lab = stack.enter_context(Lab(transport))
        handler = partial(Files, directory=project.folder)
        server = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), handler))
        server.cuts = {}
        threading.Thread(target=server.serve_forever, daemon=True).start()
        stack.callback(server.shutdown)
        names = ["bystander", *(f"victim{number}" for number in range(victims))]
        hosts = [stack.enter_context(workstation(lab, project, n, disks=DISKS)) for n in names]
        for host in hosts:
            host.relay, host.patience = stack.enter_context(Relay(host.port)), 20
            with lab.known_hosts.open("a") as known:
                known.write(f"[127.0.0.1]:{host.relay.port} {lab.host_key}")
            project.write({f"host_vars/{host.name}/route.yml": {"ansible_port": host.relay.port}})
        lab.enrol(project, user="teacher")
        everywhere = {"server": f"http://127.0.0.1:{server.server_port}"}
        everywhere["ansible_become_password"] = lab.PASSWORD
        project.write({"group_vars/all.yml": json.dumps(everywhere)})
        drill = Drill(lab, project, hosts, server)
        drill.rehearse()
        yield drill
