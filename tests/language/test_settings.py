"""A setting of ansible.cfg that can change a result is honoured or refused."""

import json
import os
import socket

import pytest

PING = {"ping": None}


def configure(project, text):
    project.write({"ansible.cfg": text if text.startswith("[") else f"[defaults]\n{text}\n"})


def said(project, template, *args, **keywords):
    return project.task({"debug": {"msg": template}}, *args, **keywords)["msg"]


@pytest.mark.parametrize(
    ("section", "line"),
    [
        ("defaults", "strategy = debug"),
        ("defaults", "task_timeout = soon"),
        ("defaults", "fact_caching = redis"),
        ("defaults", "gathering = sometimes"),
        ("defaults", "forks = many"),
        ("defaults", "playbook_vars_root = middle"),
        ("defaults", "force_valid_group_names = always"),
        ("defaults", "jinja2_extensions = jinja2.ext.i18n"),
        ("defaults", "precedence = groups_inventory, all_inventory"),
        ("url_lookup", "ca_path = lab.pem"),
    ],
)
def test_what_tfprov_would_do_differently_is_refused_with_its_line(project, section, line):
    configure(project, f"[{section}]\n# The lab's own.\n{line}\n")
    project.play(PING)
    refusal = project.apply(expect=4).stderr
    assert "ansible.cfg:3: " in refusal
    assert line.split()[0] in refusal


def test_the_environment_is_held_to_the_same(project):
    project.env["ANSIBLE_STRATEGY"] = "debug"
    project.play(PING)
    assert "only `ANSIBLE_STRATEGY = linear, free" in project.apply(expect=4).stderr


def test_display_plumbing_and_defaults_spelled_out_are_passed_over(project):
    configure(
        project,
        "stdout_callback = yaml\nnocows = 1\nretry_files_enabled = False\n"
        "strategy = mitogen_linear\nremote_tmp = /tmp/x\n[ssh_connection]\npipelining = True\n"
        "[privilege_escalation]\nbecome_flags = -H -S\nbecome_method = ansible.builtin.sudo",
    )
    project.play(PING)
    run = project.apply()
    assert "warning" not in run.output
    assert run.recap["node"]["ok"] == 1


def test_forks_limits_the_hosts_at_work_and_the_flag_outranks_it(project):
    configure(project, "forks = 1")
    project.write({"inventory": "h[1:3] ansible_connection=local\n"})
    project.play({"shell": "mkdir alone && sleep 0.2 && rmdir alone"})
    project.apply()
    assert said(project, "{{ ansible_forks }}", "-f", "2") == 2


@pytest.mark.parametrize("how", ["file", "variable", "flag"])
def test_timeout_reaches_ssh(project, how):
    with socket.create_server(("127.0.0.1", 0), backlog=0) as server:
        address = server.getsockname()
        with socket.create_connection(address):  # It fills the queue, so the next gets no answer.
            project.write({"inventory": "{}:{}\n".format(*address)})
            configure(project, "timeout = 1" if how == "file" else "timeout = 77")
            args = {"variable": ["-e", "ansible_ssh_timeout=1"], "flag": ["-T", "1"]}.get(how, [])
            assert "no answer in 1 s" in project.task(PING, *args, expect=4)["msg"]


def test_a_quote_at_the_end_of_a_value_stays(project):
    configure(project, 'ansible_managed = see "wiki"')
    assert said(project, "{{ ansible_managed }}") == 'see "wiki"'


def test_no_log_hides_every_result_but_the_doctors(project):
    configure(project, "no_log = true")
    assert "censored" in project.task({"command": "echo hello"})
    assert "kernel" in project.tfprov("doctor", "-i", "inventory", "--json", expect=None).stdout


def test_verbosity_and_diff(project):
    configure(project, "verbosity = 1\n[diff]\nalways = yes")
    assert said(project, "{{ ansible_verbosity }} {{ ansible_diff_mode }}") == "1 True"


def test_facts_need_not_shadow_variables(project):
    tasks = {"package_facts": None}, {"debug": {"msg": "{{ packages }} {{ ansible_facts | list }}"}}
    project.write({"group_vars/all.yml": {"packages": "mine"}})
    project.play(*tasks)
    configure(project, "inject_facts_as_vars = false")
    assert project.apply("--json").results[-1]["msg"] == "mine ['packages']"


def test_a_missing_handler_may_be_a_warning(project):
    configure(project, "error_on_missing_handler = false")
    project.play({"command": "true", "notify": "nobody"})
    assert "warning: play.yml:4: there is no handler 'nobody'" in project.apply().stdout


def test_a_pattern_that_matches_nothing_may_be_an_error(project):
    configure(project, "[inventory]\nhost_pattern_mismatch = error\n")
    project.play(PING, hosts="node,nodr")
    assert "no host matches 'nodr'" in project.apply(expect=1).stderr


def test_jinjas_do_and_loop_controls(project):
    configure(project, "jinja2_extensions = jinja2.ext.do, jinja2.ext.loopcontrols")
    loop = "{% for n in [1, 2, 3] %}{% do seen.append(n) %}{% if n > 1 %}{% break %}{% endif %}"
    assert said(project, "{% set seen = [] %}" + loop + "{% endfor %}{{ seen }}") == [1, 2]


def test_the_sudo_password_comes_from_a_file(project, lab):
    lab.start()
    lab.enrol(project, user="teacher")
    project.write({"sudo.txt": f"{lab.PASSWORD}\r\n"})
    flag = ("--become-password-file", "sudo.txt")
    assert project.task({"command": "id -un"}, *flag, become=True)["stdout"] == "root"
    configure(project, "become_password_file = sudo.txt")
    assert project.task({"command": "id -un"}, become=True)["stdout"] == "root"


class TestFactCache:
    @pytest.fixture(autouse=True)
    def _cache(self, project):
        configure(
            project, "gathering = smart\nfact_caching = jsonfile\nfact_caching_connection = cache"
        )
        project.play({"debug": {"var": "ansible_user_id"}}, gather_facts=True)
        self.file = project.folder / "cache/s1_node"

    def gathers(self, project, *args):
        return "Gather facts" in project.apply(*args).stdout

    def test_facts_are_gathered_again_only_when_old_flushed_or_damaged(self, project):
        assert [self.gathers(project), self.gathers(project)] == [True, False]
        assert self.file.stat().st_mode & 0o077 == 0
        assert self.gathers(project, "--flush-cache")
        os.utime(self.file, (0, 0))
        assert self.gathers(project)
        self.file.write_text("{")
        assert self.gathers(project)

    def test_ansibles_own_file_is_read_but_cannot_redirect_a_host(self, project):
        origin = {"path": "play.yml", "line_num": 4, "__ansible_type": "Origin"}
        gpus = {"value": 4, "tags": [origin], "__ansible_type": "_AnsibleTaggedInt"}
        facts = {"gpus": gpus, "ansible_host": "elsewhere"}
        project.write({"cache/s1_node": json.dumps({"__payload__": json.dumps(facts)})})
        assert said(project, "{{ gpus + 1 }} {{ ansible_host }}") == "5 node"

    def test_clear_facts_empties_it(self, project):
        project.apply()
        assert self.file.exists()
        project.play({"meta": "clear_facts"})
        project.apply()
        assert not self.file.exists()


def test_retries_reach_a_host_that_comes_up_late(project, lab):
    host = lab.start()
    lab.enrol(project)
    host.sh("kill $(cat /run/sshd.pid)")
    assert "refused" in project.task(PING, expect=4)["msg"]
    configure(project, "[ssh_connection]\nretries = 30\n")
    host.spawn("sleep 3; exec /usr/sbin/sshd -D")
    assert project.task(PING)["ping"] == "pong"


def test_which_files_are_inventories(project):
    names = {"lab.txt": "a\n", "retired.ini": "b\n", "spare_hosts": "c\n"}
    project.write({f"hosts/{name}": text for name, text in names.items()})
    configure(project, "[inventory]\nignore_extensions = .ini\nignore_patterns = ^spare\n")
    assert project.tfprov("inventory", "-i", "hosts").stdout.split("--")[2:] == ["a\n"]
    configure(project, "[inventory]\nenable_plugins = yaml\n")
    assert "leaves out" in project.tfprov("inventory", "-i", "hosts", expect=4).stderr


def test_what_a_bundled_role_found_is_not_cached(project):
    configure(project, "fact_caching = jsonfile\nfact_caching_connection = cache")
    project.play(
        {"tensorflow_stack": {"installs": {}}}, {"set_fact": {"kept": 1, "cacheable": True}}
    )
    project.apply()
    assert said(project, "{{ [kept is defined, tensorflow_stack is defined] }}") == [True, False]


@pytest.mark.parametrize(("line", "is_seen"), [("", False), ("private_role_vars = no", True)])
def test_an_included_roles_variables_are_public_only_if_the_file_says_so(project, line, is_seen):
    configure(project, line)
    project.write({"roles/r/vars/main.yml": {"rack": 4}})
    project.play({"include_role": {"name": "r"}}, {"debug": {"msg": "{{ rack is defined }}"}})
    assert project.apply("--json").results[-1]["msg"] is is_seen


def test_a_filtered_setup_does_not_pass_for_gathering(project):
    configure(project, "gathering = smart\nfact_caching = jsonfile\nfact_caching_connection = c")
    project.task({"setup": {"filter": "ansible_hostname"}})
    assert said(project, "{{ ansible_facts.system }}", gather_facts=True) == "Linux"


def test_a_retry_file_lists_the_hosts_that_failed(project):
    configure(project, "retry_files_enabled = true")
    project.write({"inventory": "h[1:2] ansible_connection=local\n"})
    project.play({"fail": None, "when": "inventory_hostname == 'h2'"})
    project.apply(expect=2)
    assert list(project.apply("-l", "@play.retry", expect=2).recap) == ["h2"]


def test_a_comment_after_a_switch_is_refused_only_where_ansible_would_misread_it(project):
    configure(project, "no_log = false # for now")
    assert said(project, "seen") == "seen"
    configure(project, "no_log = true # always")
    assert "ansible.cfg:2: no_log: Ansible reads this as false" in project.apply(expect=4).stderr


def test_become_allow_same_user_has_sudo_lead_to_the_login_itself(lab, project):
    lab.start("node")
    lab.enrol(project)
    task = {"shell": "echo $SUDO_USER", "become": True, "become_user": "admin"}
    assert project.task(task)["stdout"] == ""
    configure(project, "[privilege_escalation]\nbecome_allow_same_user = true\n")
    assert project.task(task)["stdout"] == "admin"
