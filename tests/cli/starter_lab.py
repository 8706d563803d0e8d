"""The README's steps for a fleet, on hosts that share their homes."""

import re
import shlex
from pathlib import Path

README = Path(__file__).parents[2] / "README.md"


def enrol_starter(lab, project):
    """Run `init`, and list the hosts."""
    project.tfprov("init", "lab")
    project.folder /= "lab"
    hosts = project.folder / "inventory/hosts"
    hosts.write_text(re.sub("(?m)^localhost .*", "\n".join(lab.hosts), hosts.read_text()))
    login = {"ansible_user": "admin", "ansible_ssh_common_args": f"-F {lab.config}"}
    project.write({"inventory/group_vars/all.yml": login})


def follow_readme(lab, project, *args):
    """Start a lab, and run the README's `apply` commands. Return the last run."""
    enrol_starter(lab, project)
    check, real = re.findall(r"(?m)^tfprov (apply site.*?) -K ", README.read_text())
    assert project.tfprov(*shlex.split(check), *args).changed
    return project.tfprov(*shlex.split(real), *args)


def waiting_hosts(run):
    return {event["host"] for event in run.events if event.get("status") == "waiting"}


def activation():
    return re.search(r"`(source \S+/activate)`", README.read_text())[1]
