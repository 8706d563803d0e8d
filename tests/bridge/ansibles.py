"""Real releases of Ansible, each in an environment of its own."""

import os

from tests.lab.cache import cached, conda_environment, sh

NEWEST = "ansible-core==2.21.*"


def ansible_environment(*requirements):
    """Return the folder of programs of an environment that has these packages from PyPI."""
    python = conda_environment("python=3.12") / "bin/python"

    def create(folder):
        sh(python, "-m", "venv", folder)
        sh(folder / "bin/pip", "install", "--quiet", *requirements)

    return cached("ansible", requirements, create) / "bin"


def path_with(*requirements):
    """Return a PATH on which such an Ansible comes first: by default the newest, without extras."""
    return f"{ansible_environment(*requirements or [NEWEST])}{os.pathsep}{os.environ['PATH']}"
