"""Modules of real collections, and each supported release of ansible-core, on lab hosts."""

import threading

import pytest

from tests.bridge import test_modules as quick
from tests.bridge.ansibles import NEWEST, path_with
from tests.lab.container import wait_until
from tests.lab.lab import free_port

pytestmark = pytest.mark.slow

RELEASES = [NEWEST, "ansible-core==2.20.*", "ansible-core==2.16.*"]
WITH_COLLECTIONS = (NEWEST, "ansible")
FOR_EACH_RELEASE = [
    quick.check_a_library_module,
    quick.test_a_misspelt_argument_is_found_beforehand,
    quick.test_an_action_plugin_is_refused_by_name,
    quick.test_a_collection_serves_full_names_and_its_keyword,
    quick.test_an_old_short_name_leads_to_its_collection,
    quick.test_a_module_may_start_again_under_another_python,
]


@pytest.fixture(params=RELEASES)
def release(project, request):
    project.env["PATH"] = path_with(request.param)
    project.write(quick.LIBRARY)
    return project


@pytest.fixture
def full(project):
    project.env["PATH"] = path_with(*WITH_COLLECTIONS)
    return project


@pytest.mark.parametrize("check", FOR_EACH_RELEASE)
def test_each_release(release, check):
    check(release)


def test_each_release_on_a_host(release, lab):
    quick.test_on_a_host_through_sudo_as_another_user(release, lab)


@pytest.mark.parametrize("name", ["acl", "ansible.posix.acl"])
def test_acl(full, lab, name):
    host = lab.start()
    lab.enrol(full)
    entry = {"entity": "student", "etype": "user", "permissions": "rx", "state": "present"}
    folder = {"file": {"path": "/srv/data", "state": "directory"}}
    full.play(folder, {name: {"path": "/srv/data", **entry}}, become=True)
    state = full.converge(
        lambda: host.sh("getfacl /srv/data || true"), drift=lambda: host.sh("setfacl -b /srv/data")
    )
    assert "user:student:r-x" in state


def test_postgresql_user(full, lab):
    host = lab.start(image=lab.image("postgresql", ["postgresql", "python3-psycopg2"]))
    lab.enrol(full)
    port = free_port()
    host.sh(f"pg_createcluster -p {port} --start $(ls /usr/lib/postgresql) lab >/dev/null")
    user = {"name": "ada", "password": "tr0ub4dor", "login_port": port}
    full.play(
        {"community.postgresql.postgresql_user": user, "become": True, "become_user": "postgres"},
        {"debug": {"msg": "it was {{ 'tr0ub' ~ '4dor' }}"}},
    )
    login = f"PGPASSWORD=tr0ub4dor psql -h 127.0.0.1 -p {port} -U ada -Atc 'select user' postgres"
    assert full.converge(lambda: host.sh(f"{login} || true").strip()) == "ada"
    assert "tr0ub4dor" not in full.apply("-vv").output


def test_a_collections_action_plugin_is_refused(full):
    full.play({"ansible.posix.patch": {"src": "a", "dest": "b"}})
    assert "action plugin ansible.posix.patch" in full.apply(expect=4).stderr


def test_an_async_call_outlives_the_agent(release, lab):
    host = lab.start()
    lab.enrol(release)
    module = """
        import os, time
        from ansible.module_utils.basic import AnsibleModule
        module = AnsibleModule({})
        open("/tmp/started", "a").write("once\\n")
        while not os.path.exists("/tmp/go"):
            time.sleep(0.1)
        module.exit_json(changed=True)
    """
    release.write({"library/slow.py": module})

    def cut():
        wait_until(lambda: host.run("test -e /tmp/started").succeeded, what="the module")
        host.sh("kill -KILL $(cat /tmp/agent); sleep 2; touch /tmp/go")

    cutter = threading.Thread(target=cut)
    cutter.start()
    release.play({"shell": "echo $PPID >/tmp/agent"}, {"slow": {}, "async": 60, "poll": 1})
    assert release.apply("--json").results[-1]["changed"]
    cutter.join()
    assert host.sh("cat /tmp/started").split() == ["once"]
