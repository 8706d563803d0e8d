"""Debian's own Docker and Podman under systemd. A lab host cannot start a container."""

import json

import pytest

from tests.gpu.containers.mirror import NEW, OLD
from tests.gpu.containers.role import apply, versions, with_role
from tests.gpu.driver import hosts
from tests.lab.images import image

pytestmark = pytest.mark.slow

DAEMON_JSON = "/etc/docker/daemon.json"
SETTINGS = {"storage-driver": "vfs", "bridge": "none"}
SETTINGS |= dict.fromkeys(["iptables", "ip-forward", "ip-masq"], False)
LISTING = """#!/bin/sh
if [ "$1" = ps ] && [ -e /run/listed ]; then . /run/listed; else exec /usr/bin/docker "$@"; fi
"""
NO_GPUS = "could not select device driver"


@pytest.fixture
def host(lab):
    packages = ["docker.io", "podman", "busybox-static", "systemd-sysv", "dbus"]
    script = (
        "systemctl disable docker.service docker.socket containerd.service"
        " podman{,-auto-update,-restart}.service podman.socket"
    )
    host = lab.start(image=image("engines", packages, script), systemd=True, may_mount=True)
    host.write({DAEMON_JSON: json.dumps(SETTINGS)})
    host.write({"/usr/local/bin/docker": LISTING}, mode=0o755)
    host.sh("systemctl start docker; tar -C / -c bin/busybox | docker import - box")
    return host


def pid(host):
    return host.sh("systemctl show --value -p MainPID docker")


def info(host):
    return json.loads(host.sh("docker info --format '{{json .}}'"))


def asking_for_gpus(host):
    return host.run("docker run --rm --network none --gpus all box /bin/busybox true").stderr


def test_docker_restarts_only_with_no_container_and_reloads_where_that_will_do(lab, project, host):
    started = pid(host)
    host.sh(f"chmod 600 {DAEMON_JSON}; echo 'echo training' >/run/listed")
    with with_role(lab, project):
        for args in (["--check"], [], [], ["--check"]):
            assert "training" in apply(project, *args, expect=75, version=OLD).stdout
        host.sh("echo 'exit 1' >/run/listed")
        assert "does not answer" in apply(project, expect=75).stdout
        assert pid(host) == started

        host.sh("systemctl reload docker; rm /run/listed")
        assert NO_GPUS in asking_for_gpus(host)
        project.converge(lambda: pid(host))
        assert NO_GPUS not in asking_for_gpus(host)
        assert json.loads(host.file(DAEMON_JSON).content).items() > SETTINGS.items()
        assert host.file(DAEMON_JSON).mode == 0o600

        started = pid(host)
        host.sh("echo 'echo training' >/run/listed")
        apply(project, default_runtime=True, version=NEW)
    assert (info(host)["DefaultRuntime"], pid(host)) == ("nvidia", started)


def test_a_stopped_docker_stays_stopped_and_starts_with_what_was_written(lab, project, host):
    host.sh("systemctl stop docker.service")
    windows = "\ufeff" + json.dumps(SETTINGS, indent=2).replace("\n", "\r\n")
    with with_role(lab, project):
        host.write({DAEMON_JSON: '{\n  "debug": true,\n  // why\n}'})
        assert f"{DAEMON_JSON}:3: not valid JSON" in apply(project, expect=2).stdout
        host.write({DAEMON_JSON: "", "/etc/default/docker": 'DOCKER_OPTS="--add-runtime a=/a"\n'})
        assert "given --add-runtime" in apply(project, expect=2).stdout
        assert versions(host) == []

        host.write({DAEMON_JSON: windows.encode(), "/etc/default/docker": ""})
        project.converge(
            lambda: host.file(DAEMON_JSON).content,
            drift=lambda: host.write({DAEMON_JSON: windows.encode()}),
        )
    assert pid(host) == "0"
    assert host.file(DAEMON_JSON).content.startswith(b'{\r\n  "')
    assert "nvidia" in info(host)["Runtimes"]


def test_a_docker_that_does_not_come_back_gets_its_old_settings(lab, project, host):
    picky = f"[Service]\nExecStartPre=/bin/sh -c '! grep nvidia {DAEMON_JSON}'\n"
    host.write({"/etc/systemd/system/docker.service.d/picky.conf": picky})
    host.sh("systemctl daemon-reload")
    with with_role(lab, project):
        assert "is as it was" in apply(project, expect=2).stdout
    assert json.loads(host.file(DAEMON_JSON).content) == SETTINGS
    assert pid(host) != "0"


def test_settings_that_a_newer_dockerd_rejects_cause_no_restart(lab, project, host):
    newer = '#!/bin/sh\n[ "$1" = --help ] && echo --validate && exit\necho no such key >&2; exit 1'
    host.write({"/usr/local/sbin/dockerd": newer}, mode=0o755)
    started = pid(host)
    with with_role(lab, project):
        assert "would not start: no such key" in apply(project, expect=2).stdout
    assert pid(host) == started


def test_podman_gets_a_file_that_it_can_read(lab, project, host):
    library = "/usr/lib/x86_64-linux-gnu/libcuda.so.580.95.05"
    host.write({"/sys/module/nvidia/version": "580.95.05\n", library: ""})
    with with_role(lab, project):
        project.converge(
            lambda: host.run("cat /etc/cdi/nvidia.yaml").stdout,
            drift=lambda: host.sh("nvidia-ctk cdi generate --output /etc/cdi/nvidia.yaml"),
        )
        assert '"0.5.0"' in host.file("/etc/cdi/nvidia.yaml").content_string
        host.write({"/usr/local/bin/podman": "#!/bin/sh\necho podman version 3.4.4"}, mode=0o755)
        assert "Podman 3.4 is too old" in apply(project).output


def test_packages_wait_for_a_container_on_the_gpu(lab, project, host):
    host.write({"/dev/nvidia0": ""})
    job = hosts.start_job(hosts.plug_in(host), "root")
    group = "/sys/fs/cgroup/libpod-1a2b.scope"
    host.sh(f"mkdir {group}; echo {job} >{group}/cgroup.procs")
    with with_role(lab, project):
        for args in (["--check"], []):
            assert "reloads systemd" in apply(project, *args, expect=75).stdout
        assert versions(host) == []
        host.sh(f"kill {job}")
        apply(project)
    assert versions(host) == [NEW] * 4
