import pytest

from tests.lab.images import PASSWORD, debian_13
from tfprov.errors import MissingPrerequisite, TaskFailed, Unreachable
from tfprov.hosts.becoming import Sudo
from tfprov.hosts.fleet import Become


def whoami(host):
    return host.run(["sh", "-c", "echo $(id -un) $HOME"]).check().stdout.split()


@pytest.mark.parametrize(
    ("login", "become", "user"),
    [
        ("student", None, "student"),
        ("student", Become("student"), "student"),
        ("admin", Become(), "root"),
        ("admin", Become("student"), "student"),
        ("admin", Become(password="not needed"), "root"),
        ("teacher", Become(password=PASSWORD), "root"),
        ("teacher", Become("student", PASSWORD), "student"),
    ],
)
def test_becoming(lab, fleet, login, become, user):
    node = lab.start()
    host = fleet.host(lab.address(user=login), become, {"SECRET": "hunter2"})
    assert whoami(host) == [user, node.user(user).home]
    assert (host.login, host.user.name) == (login, user)
    assert host.run(["printenv", "SECRET"]).stdout == "hunter2\n"
    assert not any(secret in node.sh("ps axww") for secret in ("hunter2", PASSWORD))


def test_root_needs_no_sudo_to_act_as_a_user(lab, fleet):
    lab.start().sh("rm /usr/bin/sudo; usermod -aG video student")
    host = fleet.host(lab.address(user="root")).as_user("student")
    assert whoami(host) == ["student", "/home/student"]
    assert host.run(["id", "-Gn"]).stdout == "student video\n"
    with pytest.raises(TaskFailed, match="Permission denied"):
        host.read("/etc/shadow")
    with pytest.raises(MissingPrerequisite, match="no user 'newcomer'"):
        host.as_user("newcomer").stat("/")
    host.as_user("root").run(["useradd", "-m", "newcomer"]).check()
    assert host.as_user("newcomer").user.home == "/home/newcomer"


def test_sudo_to_root_alone_is_enough_for_more_users_than_a_connection_has_sessions(lab, fleet):
    node = lab.start(sshd="MaxSessions 2")
    node.write({"/etc/sudoers.d/lab": "admin ALL=(root) NOPASSWD: ALL\n"}, mode=0o440)
    host = fleet.host(lab.address(), Become())
    users = ["student", "teacher", "nobody", "daemon", "student"]
    assert [whoami(host.as_user(user))[0] for user in users] == users


@pytest.mark.parametrize(
    ("login", "become", "reason"),
    [
        ("teacher", Become(), "Missing sudo password.*-K"),
        ("student", Become(password=PASSWORD), "student is not in the sudoers"),
        ("admin", Become("no-such-user"), "unknown user"),
    ],
)
def test_a_refusal_is_explained(lab, fleet, login, become, reason):
    lab.start()
    with pytest.raises(TaskFailed, match=reason):
        fleet.host(lab.address(user=login), become).stat("/")


def test_a_wrong_password_is_tried_once(lab, fleet):
    node = lab.start()
    count = "auth optional pam_exec.so seteuid expose_authtok /usr/local/bin/count"
    node.write({"/usr/local/bin/count": "#!/bin/sh\ngrep -ao wrong >>/tmp/attempts\n"}, mode=0o755)
    node.sh(f"sed -i '1a {count}' /etc/pam.d/sudo")
    for _ in range(2):
        with pytest.raises(TaskFailed, match="Incorrect sudo password"):
            fleet.host(lab.address(user="teacher"), Become(password="wrong")).stat("/")
    assert node.file("/tmp/attempts").content_string == "wrong\n"


@pytest.mark.parametrize(("login", "password"), [("admin", None), ("teacher", PASSWORD)])
def test_requiretty(lab, fleet, login, password):
    lab.start().write({"/etc/sudoers.d/tty": "Defaults requiretty\n"}, mode=0o440)
    host = fleet.host(lab.address(user=login), Become(password=password))
    content = bytes(range(256)) * 2000
    host.write("/etc/binary", content)
    assert host.read("/etc/binary") == content


def test_sudo_is_understood_in_german_and_commands_keep_their_language(lab, fleet):
    german = "echo 'de_DE.UTF-8 UTF-8' >/etc/locale.gen; locale-gen"
    node = lab.start(image=lab.image("german", ["locales"], german))
    node.write({"/etc/default/locale": "LANG=de_DE.UTF-8\nLANGUAGE=de\n"})
    node.write({"/etc/sudoers.d/tty": "Defaults requiretty\n"}, mode=0o440)
    host = fleet.host(lab.address(user="teacher"), Become(password=PASSWORD))
    assert host.run(["printenv", "LANGUAGE", "USER"]).stdout == "de\nroot\n"
    for login, become, reason in [
        ("teacher", Become(), "Missing sudo password"),
        ("teacher", Become(password="wrong"), "Incorrect sudo password"),
        ("student", Become(password=PASSWORD), "student is not in the sudoers"),
    ]:
        with pytest.raises(TaskFailed, match=reason):
            fleet.host(lab.address(user=login), become).stat("/")


@pytest.mark.parametrize("login", ["root", "teacher"])
def test_become_flags_and_become_exe(lab, fleet, login):
    node = lab.start()
    node.sh(
        f"echo 'export PROFILE=read' >>~student/.profile; echo 'export OWN=kept' >~{login}/.bashrc"
    )
    node.write({"/opt/wrapper": '#!/bin/sh\nOWN=wrapped exec sudo "$@"\n'}, mode=0o755)
    for sudo, expected in [
        (Sudo(), ""),
        (Sudo(flags=("-i",)), "read"),
        (Sudo(flags=("-HSn", "--login", "--non-interactive")), "read"),
        (Sudo(flags=("-E", "-H")), "kept"),
        (Sudo(("/opt/wrapper",), ("--preserve-env=OWN", "-s")), "wrapped"),
    ][login == "root" :]:
        host = fleet.host(lab.address(user=login), Become("student", PASSWORD, sudo))
        assert host.run(["printenv", "PROFILE", "OWN"]).stdout.strip() == expected, sudo
        assert whoami(host) == ["student", "/home/student"]


def test_sudo_rs(lab, fleet):
    lab.start(image=debian_13())
    admin, teacher, student = (lab.address(user=name) for name in ("admin", "teacher", "student"))
    assert whoami(fleet.host(admin, Become())) == ["root", "/root"]
    assert whoami(fleet.host(admin, Become("student", "not needed")))[0] == "student"
    for address, become, reason in [
        (teacher, Become(), "Missing sudo password"),
        (teacher, Become(password="wrong"), "Incorrect sudo password"),
        (student, Become(password=PASSWORD), "cannot become root with sudo: .*student"),
        (admin, Become("no-such-user"), "no-such-user"),
    ]:
        with pytest.raises(TaskFailed, match=reason):
            fleet.host(address, become).stat("/")
    for flags in ("-i", "-H -S -n"):
        become = Become("student", PASSWORD, Sudo(flags=tuple(flags.split())))
        assert whoami(fleet.host(teacher, become)) == ["student", "/home/student"]
    host = fleet.host(teacher, Become(password=PASSWORD))
    content = bytes(range(256)) * 2000
    host.write("/etc/binary", content)
    assert host.read("/etc/binary") == content


def test_a_chatty_login_shell_and_a_planted_module_do_no_harm(lab, fleet):
    chatter = (
        "seq 50000; seq 50000 >&2; printf 'no newline'; (sleep .5; echo late; echo late >&2) &"
    )
    lab.start().write(
        {"/home/teacher/.bashrc": chatter, "/home/teacher/json.py": "raise SystemExit"}
    )
    host = fleet.host(lab.address(user="teacher"), Become(password=PASSWORD))
    assert host.run(["sh", "-c", "sleep 1; id -un"]).stdout == "root\n"


@pytest.mark.parametrize("shell", ["tcsh", "fish"])
def test_other_login_shells(lab, fleet, shell):
    node = lab.start(image=lab.image("shells", ["tcsh", "fish"]))
    node.sh(f"chsh -s /usr/bin/{shell} teacher; echo 'Defaults requiretty' >/etc/sudoers.d/tty")
    assert whoami(fleet.host(lab.address(user="teacher"), Become(password=PASSWORD)))[0] == "root"


def test_an_account_without_a_shell_is_explained(lab, fleet):
    lab.start().sh("chsh -s /usr/sbin/nologin student")
    with pytest.raises(Unreachable, match="account is currently not available"):
        fleet.host(lab.address(user="student")).stat("/")


def test_a_playbook_becomes_a_user_with_the_inventorys_password(lab, project):
    node = lab.start()
    lab.enrol(project, user="teacher")
    project.write({"group_vars/all.yml": {"ansible_become_password": PASSWORD}})
    for user in ("root", "student"):
        project.task({"command": f"touch /tmp/{user}"}, become=True, become_user=user)
        assert node.file(f"/tmp/{user}").user == user
    lab.enrol(project, user="root")
    assert (
        project.task({"command": "id -un"}, become=True, become_user="admin")["stdout"] == "admin"
    )


def test_a_playbook_gives_sudo_its_flags(lab, project):
    lab.start().sh("echo 'export PROFILE=read' >>~student/.profile")
    lab.enrol(project)
    task, student = {"command": "printenv PROFILE"}, {"become": True, "become_user": "student"}
    assert project.task(task | {"become_flags": "-i"}, **student)["stdout"] == "read"
    assert project.task(task, "-e", "ansible_become_flags=-i", **student)["stdout"] == "read"
    missing = project.task(task, "-e", "ansible_become_exe=/no/sudo", expect=2, **student)
    assert "/no/sudo" in missing["msg"]
    project.write({"ansible.cfg": "[privilege_escalation]\nbecome_flags = -i\n"})
    assert project.task(task, **student)["stdout"] == "read"


def test_su_takes_the_password_of_the_user_to_become(lab, project):
    lab.start().sh("echo 'export PROFILE=read' >>~teacher/.profile; chsh -s /bin/sh teacher")
    lab.enrol(project, "student")
    task = {"shell": "id -un; echo $PROFILE"}
    su = {"become": True, "become_method": "su", "become_user": "teacher"}
    secrets = {"ansible_su_pass": PASSWORD, "ansible_sudo_pass": "for sudo alone"}
    assert project.task(task, vars=secrets, **su)["stdout"] == "teacher"
    assert project.task(task, vars=secrets, become_flags="-", **su)["stdout"] == "teacher\nread"
    assert "Missing su password" in project.task(task, expect=2, **su)["msg"]
    wrong = project.task(task, "-e", "ansible_become_password=wrong-one", expect=2, **su)
    assert "Incorrect su password" in wrong["msg"]
