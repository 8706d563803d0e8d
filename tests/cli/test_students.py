import subprocess

import yaml

from tests.cli.starter_lab import enrol_starter
from tests.gpu.frameworks.wheelhouse import installed, start
from tests.lab.container import wait_until
from tests.lab.lab import LOOPBACK, keygen

HOME = "/home/student1"
VENV = f"{HOME}/venvs/lab"


def test_a_student_joins_and_leaves(lab, project):
    host = start(lab)
    enrol_starter(lab, project)
    site = project.folder / "site.yml"  # without the lab's TensorFlow, which has its own test
    site.write_text(site.read_text().replace("[wheel, lab_notes]", "[]"))
    listed, own = keygen(lab.folder / "listed"), keygen(lab.folder / "own")

    def logs_in(key):
        options = ["-F", "none", "-oBatchMode=yes", "-oIdentitiesOnly=yes", f"-p{host.port}"]
        options += [f"-oUserKnownHostsFile={lab.known_hosts}", "-i", lab.folder / key]
        command = ["ssh", *options, f"student1@{LOOPBACK}", "true"]
        return subprocess.run(command, capture_output=True).returncode == 0

    def apply(*students, expect=0):
        project.write({"inventory/host_vars/node.yml": yaml.dump({"students": list(students)})})
        return project.tfprov("apply", "site.yml", expect=expect)

    student = {"name": "student1", "key": listed, "requirements": "students/student1.txt"}
    gone = {"name": "student2", "key": own, "state": "absent"}
    project.write({"files/students/student1.txt": "helper<2\n"})
    apply(student, gone)
    assert not host.user("student2").exists
    assert installed(host, VENV) == {"helper": "1.0"}
    assert "helper==1.0" in (project.folder / "locks/student1.txt").read_text()
    host.sh(f"cd {HOME}; echo draft | tee thesis.tex {VENV}/notes.txt", "student1")
    host.sh(f"echo '{own}' >> {HOME}/.ssh/authorized_keys", "student1")
    assert logs_in("listed") and logs_in("own")

    assert "is not an option" in apply(student | {"stat": "absent"}, expect=2).output
    assert "admin is listed twice, is a system" in apply(gone | {"name": "admin"}, expect=2).output

    job = host.spawn(f"exec {VENV}/bin/python -c 'import signal; signal.pause()'", "student1")
    wait_until(lambda: "python" in host.sh(f"cat /proc/{job}/comm"))
    apply(student | {"state": "absent"}, expect=75)
    assert not logs_in("listed") and not logs_in("own")
    assert installed(host, VENV) == {"helper": "1.0"}
    host.sh(f"kill {job}")
    apply(student | {"state": "absent"})
    assert installed(host, VENV) == {}
    assert host.sh(f"cat {HOME}/thesis.tex {VENV}/notes.txt").split() == ["draft", "draft"]
    assert not apply(student | {"state": "absent"}).changed
    assert listed.split()[1] not in host.sh(f"cat {HOME}/.ssh/authorized_keys")

    apply(student)
    assert logs_in("listed")
    assert installed(host, VENV) == {"helper": "1.0"}
