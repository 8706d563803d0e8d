"""Runs the role against the stand-in mirror."""

import json
from contextlib import contextmanager

from tests.gpu.containers.mirror import NEEDS, mirror
from tests.support.web import serving


@contextmanager
def with_role(lab, project):
    """Yield the mirror's URL, with play.yml written and the hosts' own sources gone."""
    for host in lab.hosts.values():
        host.sh("rm -f /etc/apt/sources.list /etc/apt/sources.list.d/*")
        host.write({"/etc/apt/apt.conf.d/direct": 'Acquire::http::Proxy::127.0.0.1 "DIRECT";\n'})
    lab.enrol(project)
    with serving(mirror()) as url:
        variables = {"nvidia_container_toolkit_repository_url": url}
        project.play(roles=["nvidia_container_toolkit"], vars=variables)
        yield url


def apply(project, *args, expect=0, **variables):
    settings = {f"nvidia_container_toolkit_{name}": it for name, it in variables.items()}
    return project.apply("-e", json.dumps(settings), *args, expect=expect)


def versions(host):
    listing = host.run(f"dpkg-query -Wf '${{Version}}\\n' {' '.join(NEEDS)}")
    return listing.stdout.split()
