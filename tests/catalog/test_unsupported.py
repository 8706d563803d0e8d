"""What Ansible has and tfprov lacks is told from a misspelling."""

import pytest

from tfprov.catalog import native as catalog
from tfprov.catalog.unsupported import is_unsupported
from tfprov.names import short_name

REAL = """
    ufw community.general.apache2_module ansible.posix.firewalld ansible.legacy.zypper snap
    community.docker.docker_compose_v2 docker_image community.postgresql.postgresql_db
    kubernetes.core.k8s community.crypto.get_certificate community.general.ipa_user
"""


@pytest.mark.parametrize("name", REAL.split())
def test_a_real_module_is_known(name):
    assert is_unsupported(short_name("module", name))


@pytest.mark.parametrize(
    "name", ["community.general.modprob", "no.such.module", "docker", "helmet"]
)
def test_other_names_are_not(name):
    assert not is_unsupported(short_name("module", name))


def test_no_module_is_both_had_and_lacked():
    assert not list(filter(is_unsupported, catalog.module_files()))
    for module in map(catalog.find_module, catalog.module_files()):
        assert not {*module.model_fields, *module.aliases} & {
            *module.ignored_arguments,
            *module.unsupported_arguments,
        }


def test_a_lacking_argument_fails_only_where_it_asks_for_something(project, tmp_path):
    arguments = {"path": tmp_path / "a", "state": "touch", "attributes": "{{ a | default(omit) }}"}
    project.play({"file": arguments | {"unsafe_writes": True}, "ignore_errors": True})
    assert "`attributes` of file is not supported" in project.apply("--syntax-check").output
    assert "not supported" in project.apply("--json", "-e", "a=+i", expect=2).results[0]["msg"]
    assert not (tmp_path / "a").exists()
    project.apply()
    assert (tmp_path / "a").exists()
