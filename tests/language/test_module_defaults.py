def test_the_defaults_of_apt_reach_package_below_its_own(project):
    defaults = {"package": {"state": "present"}, "apt": {"name": "bash", "state": "absent"}}
    assert not project.task({"package": None}, "--check", module_defaults=defaults)["changed"]


def test_the_defaults_of_systemd_reach_service(project):
    defaults = {"ansible.builtin.systemd": {"name": "no-such-unit"}}
    task = {"service": {"state": "started"}}
    assert (
        "no-such-unit" in project.task(task, "--check", expect=2, module_defaults=defaults)["msg"]
    )
