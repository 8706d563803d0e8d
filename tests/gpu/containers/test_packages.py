"""The toolkit's packages, with real apt."""

from tests.gpu.containers.mirror import NEW, OLD
from tests.gpu.containers.role import apply, versions, with_role

LISTS = "/etc/apt/sources.list.d"


def test_the_packages_come_at_one_version_in_the_place_of_an_older_entry(lab, project):
    host = lab.start()
    with with_role(lab, project) as url:
        old = f"deb {url}/stable/deb/$(ARCH) /\n"
        host.write({f"{LISTS}/nvidia-docker.list": old})
        state = project.converge(
            lambda: (versions(host), host.sh(f"cat {LISTS}/*")),
            *("-e", "nvidia_container_toolkit_version=1.17"),
            drift=lambda: host.sh(f"dpkg -r nvidia-container-toolkit; rm {LISTS}/*toolkit.list"),
        )
        assert state[0] == [OLD] * 4
        assert host.file(f"{LISTS}/nvidia-docker.list").content_string == f"# {old}"
        host.sh("apt-get update")
        assert not apply(project).changed
        assert "would change the driver" in apply(project, version="1.9.0", expect=2).stdout
        assert versions(host) == [OLD] * 4


def test_a_source_that_offers_the_packages_is_the_only_one(lab, project):
    host = lab.start()
    with with_role(lab, project) as url:
        host.write({f"{LISTS}/cuda.list": f"deb [trusted=yes] {url}/./stable/deb/$(ARCH) /\n"})
        assert f"only {NEW}, {OLD}" in apply(project, version="1.2", expect=2).stdout
        apply(project)
    assert versions(host) == [NEW] * 4
    assert host.sh(f"ls {LISTS}") == "cuda.list"
