"""Detached jobs: work that goes on when the connection is lost, and can be found again."""

import json
import os
import shutil
import signal
import subprocess
import threading
import time
from contextlib import suppress
from typing import Any

from tfprov.hosts.agent import commands, files, stalls
from tfprov.hosts.agent.accounts import private_folder
from tfprov.hosts.agent.lock import exclusively
from tfprov.hosts.agent.reading import reads

FORMAT = "jobs-v1"
KEEP_SECONDS = 30 * 24 * 3600
MAX_READ = 1 << 22
STOP_SECONDS = 10
NO_STATUS = b"    "  # takes its disk block now, so that a full disk cannot lose the status
SCOPE_SECONDS = 5
FEED_SECONDS = 10
# Not systemd-run, which would log the job's arguments and fill in each `$` in them.
NEW_SCOPE = """
busctl call org.freedesktop.systemd1 /org/freedesktop/systemd1 org.freedesktop.systemd1.Manager
StartTransientUnit ssa(sv)a(sa(sv)) {} fail 1 PIDs au 1 {} 0
"""

# Starts the command only once told that the job is on record, so no job runs unrecorded.
SUPERVISOR = """
status=$1; shift
read -r go || exit
(exec "$@")
printf %-4s $? 1<>"$status"
"""


def start(
    name: str,
    label: str,
    argv: "list[str]",
    env: "dict[str, str] | None",
    cwd: "str | None",
    stdin: "bytes | None",
    reuse: bool,
) -> bool:
    """Start the job, unless it is running or, with `reuse`, finished. Say whether it was."""
    os.makedirs(_folder(create=True), 0o700, exist_ok=True)
    with exclusively(_folder(".gate")):
        for job in listing():
            if job["name"] == name and (job["state"] == "running" or (reuse and "rc" in job)):
                return False
            if job["state"] != "running" and job["started"] < time.time() - KEEP_SECONDS:
                _remove(job["name"])
        _remove(name)
        os.mkdir(_folder(name), 0o700)
        process = _spawn(name, argv, commands.environment(env), commands.working_folder(cwd))
        stalls.bystanders.add(process.pid)
        try:
            _record(name, label, process.pid)
            _leave_login(process.pid)
            os.write(process.stdin.fileno(), b"\n")
        except OSError:
            process.communicate()
            raise
    fed = threading.Event()
    threading.Thread(target=_feed, args=(process, stdin or b"", fed), daemon=True).start()
    fed.wait(FEED_SECONDS)  # Or the agent might end with part of the input still in its hands.
    return True


def _feed(process: Any, data: bytes, fed: threading.Event) -> None:
    with suppress(BrokenPipeError), process.stdin:
        process.stdin.write(data)
    fed.set()
    process.wait()


def _spawn(name: str, argv: "list[str]", env: "dict[str, str]", cwd: "str | None") -> Any:
    with open(_folder(name, "status"), "wb") as file:
        file.write(NO_STATUS)
    with open(_folder(name, "stdout"), "ab") as stdout, open(_folder(name, "stderr"), "ab") as err:
        return subprocess.Popen(
            ["/bin/sh", "-c", SUPERVISOR, "tfprov-job", _folder(name, "status"), *argv],
            env=env,
            cwd=cwd,
            stdin=subprocess.PIPE,
            stdout=stdout,
            stderr=err,
            start_new_session=True,
        )


def _leave_login(pid: int) -> None:
    """Give root's job a unit of its own, since logind may end all that a login has started."""
    if os.geteuid() or not os.path.isdir("/run/systemd/system"):
        return
    unit = "tfprov-job-{}.scope".format(os.urandom(4).hex())
    if commands.run(NEW_SCOPE.format(unit, pid).split(), timeout=SCOPE_SECONDS)["rc"]:
        return
    deadline = time.monotonic() + SCOPE_SECONDS
    while unit.encode() not in (files.read("/proc/{}/cgroup".format(pid)) or b""):
        if time.monotonic() > deadline:
            return
        time.sleep(0.01)


def _record(name: str, label: str, pid: int) -> None:
    with open(_folder(name, "job.json"), "w") as file:
        json.dump({"label": label, "pid": pid, "started": time.time(), "birth": _birth(pid)}, file)


@reads
def status(name: str) -> "dict[str, Any] | None":
    try:
        with open(_folder(name, "job.json")) as file:
            job = json.load(file)
        # In this order: a job writes its status and then ends.
        alive = _birth(job["pid"]) == job.pop("birth")
        rc = _read(name, "status", 0).strip()
    except (FileNotFoundError, ValueError):
        return None
    if rc.isdigit():
        return dict(job, name=name, state="finished", rc=int(rc))
    return dict(job, name=name, state="running" if alive else "interrupted")


@reads
def listing() -> "list[dict[str, Any]]":
    names = os.listdir(_folder()) if os.path.isdir(_folder()) else []
    return list(filter(None, (status(name) for name in sorted(names) if name != ".gate")))


@reads
def watch(name: str, offsets: "list[int]", seconds: float) -> "dict[str, Any]":
    """Wait at most `seconds` for the job to end, and return its status and new output."""
    deadline, pause = time.monotonic() + seconds, 0.005
    job = status(name)
    while job and job["state"] == "running" and time.monotonic() < deadline:
        time.sleep(pause)
        job, pause = status(name), min(2 * pause, 0.1)
    if job is None:
        return {"job": None, "output": [b"", b""], "more": False}
    output = [_read(name, "stdout", offsets[0]), _read(name, "stderr", offsets[1])]
    return {"job": job, "output": output, "more": MAX_READ in map(len, output)}


def stop(name: str) -> None:
    """End a job's processes, politely at first. It then counts as interrupted."""
    job = status(name)
    if not job or job["state"] != "running":
        return
    deadline = time.monotonic() + STOP_SECONDS
    with suppress(ProcessLookupError):
        os.killpg(job["pid"], signal.SIGTERM)
        while time.monotonic() < deadline:
            time.sleep(0.05)
            os.killpg(job["pid"], 0)
        os.killpg(job["pid"], signal.SIGKILL)


def forget(name: str) -> None:
    """Remove what a job has left, unless it is running."""
    if os.path.isdir(_folder(name)):
        with exclusively(_folder(".gate")):
            job = status(name)
            if not job or job["state"] != "running":
                _remove(name)


def _remove(name: str) -> None:
    with suppress(FileNotFoundError):
        shutil.rmtree(_folder(name))


def _folder(*names: str, create: bool = False) -> str:
    return os.path.join(private_folder("/var/lib/tfprov", create), FORMAT, *names)


def _read(name: str, part: str, offset: int) -> bytes:
    with open(_folder(name, part), "rb") as file:
        file.seek(offset)
        return file.read(MAX_READ)


def _birth(pid: int) -> "str | None":
    """Tell a living process from any other that has had its number, in this boot or another."""
    try:
        with open("/proc/{}/stat".format(pid), "rb") as file:
            fields = file.read().rpartition(b")")[2].decode().split()
    except (FileNotFoundError, ProcessLookupError):
        return None
    with open("/proc/sys/kernel/random/boot_id") as boot:
        return None if fields[0] == "Z" else "{} {}".format(boot.read().strip(), fields[19])
