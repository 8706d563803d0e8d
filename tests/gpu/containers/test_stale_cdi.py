"""CDI files through a change of driver, with real apt and DKMS."""

import json

import yaml

from tests.gpu.containers.mirror import CTK
from tests.gpu.driver import hosts
from tests.gpu.driver.archive import CURRENT, OLD

STALE = "container-cdi-out-of-date"
BY_HAND = f"""\
cdiVersion: 0.5.0
kind: nvidia.com/gpu
devices:
  - name: big
containerEdits:
  mounts:
    - hostPath: /usr/lib/x86_64-linux-gnu/libEGL_nvidia.so.{OLD}
"""
TYPED = json.dumps(yaml.safe_load(BY_HAND.replace("big", "gpu0").replace("0.5.0", "0.7.0")))
OTHERS = BY_HAND.replace("nvidia.com/gpu", "example.com/fpga")


def test_doctor_names_stale_files_and_the_driver_role_writes_them_again(lab, project):
    host = hosts.start_working(lab)
    lab.enrol(project)
    files = {"/etc/cdi/lab.yaml": BY_HAND, "/var/run/cdi/gpus.json": TYPED}
    host.write(files | {"/etc/cdi/fpga.yaml": OTHERS})
    host.write({"/usr/bin/nvidia-ctk": CTK}, mode=0o755)
    host.sh("chmod 640 /etc/cdi/lab.yaml")
    assert hosts.verdict(project) == ("broken", [STALE])

    # The old module is still loaded, under a job.
    host.write({"/sys/module/nvidia/version": OLD})
    job = hosts.start_job(host)
    assert hosts.verdict(project, "-b") == ("waiting", ["driver-library-mismatch", STALE])
    hosts.apply(project, expect=75)
    host.sh(f"kill {job}")

    def state():
        return [yaml.safe_load(host.file(path).content) for path in files]

    specs = project.converge(state, playbook="driver")
    names = [[device["name"] for device in spec["devices"]] for spec in specs]
    assert names == [["0", "GPU-5a1b", "all"], ["gpu0", "all"]]
    assert [spec["cdiVersion"] for spec in specs] == ["0.5.0", "0.7.0"]
    assert all(CURRENT in str(spec) for spec in specs)
    assert host.sh("cat /etc/cdi/lab.yaml.*~") == BY_HAND.strip()
    assert host.file("/etc/cdi/lab.yaml").mode == 0o640
    assert host.file("/etc/cdi/fpga.yaml").content_string == OTHERS

    host.write(files)
    project.apply(playbook="patch")
    assert state() == specs
