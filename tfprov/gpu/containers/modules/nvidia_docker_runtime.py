from dataclasses import replace

from tfprov.api.module import Context, Module, Plan, Result
from tfprov.api.plans import run
from tfprov.builtin.files.editing import BOM, edited
from tfprov.builtin.files.ensure import ensure_file
from tfprov.errors import TaskFailed, Waiting
from tfprov.gpu.containers.remote import docker as remote
from tfprov.gpu.containers.rules.daemon_json import DaemonJson
from tfprov.gpu.containers.rules.docker import Docker, Step
from tfprov.hosts.host import Host, HostView

RELOAD_SECONDS = 10
RESTART_SECONDS = 300


class NvidiaDockerRuntime(Module):
    """Adds the runtime `nvidia` to Docker's daemon.json, and has the daemon take it up.

    Every other setting stays. Docker is never restarted under a container: the host waits.
    """

    default_runtime: bool = False
    """Whether to make `nvidia` the default runtime. If false, the default stays as it is."""
    preflight: bool = False
    """Only fail if daemon.json cannot take the runtime."""

    def plan(self, host: HostView, context: Context) -> Plan:
        docker = _examine(host)
        if not docker.is_installed:
            notes = [] if self.preflight else docker.notes
            return Plan({"msg": "no Docker", "warnings": notes}, skipped=True)
        settings = DaemonJson(docker.flags, self.default_runtime)
        old = host.read(settings.path)
        new = _merged(settings, old or b"")
        if self.preflight:
            return Plan()
        edit = ensure_file(host, settings.path, new) if new != (old or b"") else Plan()
        step = docker.step(self.default_runtime)
        wait = _wait(host, docker, step)
        if wait and not edit.apply:
            raise Waiting(wait)
        work = [f"add the runtime nvidia to {settings.path}"] if edit.apply else []
        work += [f"{step} Docker"] if step and not wait else []
        result = {"msg": ", ".join(work), "warnings": docker.notes}

        def apply(host: Host) -> Result:
            edit.run(host)
            if wait := _wait(host, docker, step):
                raise Waiting(wait, changed=bool(edit.apply))
            try:
                if step:
                    _validate(host, settings.path)
                    self._take_up(host, context, docker, step)
            except TaskFailed as failure:
                ensure_file(host, settings.path, old).run(host)
                host.run(["systemctl", "reset-failed", "docker.service"])  # its limit on starts
                host.run(_service(docker, "start"), timeout=RESTART_SECONDS)
                raise TaskFailed(f"{failure}; {settings.path} is as it was") from None
            return {}

        return replace(edit, result=result, apply=apply if work else None, waits_for=wait)

    def _take_up(self, host: Host, context: Context, docker: Docker, step: Step) -> None:
        run(host, _service(docker, step), timeout=RESTART_SECONDS)
        for _ in range(RELOAD_SECONDS * 2):  # a reload is only a signal
            now = _examine(host)
            if now.is_running and not now.step(self.default_runtime):
                return
            context.pause(0.5)
        raise TaskFailed(f"Docker lacks the runtime after a {step}: read `journalctl -u docker`")


def _examine(host: HostView) -> Docker:
    return Docker(**host.call(remote.examine))


def _merged(settings: DaemonJson, old: bytes) -> bytes:
    """A byte order mark goes, since older releases of dockerd do not start with one."""
    try:
        new = edited(old, settings.merged, "utf-8")
    except UnicodeError:
        raise TaskFailed(f"{settings.path} is not UTF-8: save it as that") from None
    return new.removeprefix(BOM.encode())


def _validate(host: HostView, path: str) -> None:
    """An edit of somebody else's may be waiting in the file. Docker can check that from 23 on."""
    if "--validate" in host.query(["dockerd", "--help"]).stdout and host.stat(path):
        done = host.query(["dockerd", "--validate", "--config-file", path])
        done.check(f"dockerd would not start: {done.stderr.strip()}")


def _service(docker: Docker, verb: str) -> list[str]:
    if docker.has_unit:
        return ["systemctl", verb, "docker.service"]
    return ["service", "docker", verb.replace("reload", "force-reload")]


def _wait(host: HostView, docker: Docker, step: Step | None) -> str:
    """Only systemd's reload is known to be no restart."""
    if not step or (step == "reload" and docker.has_unit and docker.runtimes):
        return ""
    names = host.call(remote.containers) if docker.runtimes else None
    if names is None:
        return "Docker does not answer, so it may have containers, and is not restarted"
    if not names:
        return ""
    return f"Docker must restart to hand out GPUs, and waits for the containers {', '.join(names)}"
