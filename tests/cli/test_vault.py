import os

import pytest
import yaml

from tfprov.language import vault

# Written by ansible-vault 2.21, with the vault id lab and the password pw.
ANSIBLES = b"""\
$ANSIBLE_VAULT;1.2;AES256;lab
63613131396264316638643566333630643731663437393731353434323533373932636664323963
3438643834346231373337343735373166356538353139310a646565653936366139396133663830
38336361653264653066323835396230326163363066326363336233623264326134306437616232
3030393166393035620a363465666534383538393461333932373432303235633934396563363437
6165
"""
PLAIN = "db: hunter22\n"
KEY = ("--vault-password-file", "pw")


@pytest.fixture
def run(project):
    project.write({"pw": "pw\n", "other": "other\n", "a.yml": ANSIBLES, "b.yml": "é: 1\r\n"})
    return lambda *arguments, **options: project.tfprov("vault", *arguments, **options)


def use_editor(project, script):
    project.write({"my editor": f"#!/bin/sh\n{script}\n"})
    (project.folder / "my editor").chmod(0o755)
    project.env["EDITOR"] = "'./my editor' --wait"


def test_the_same_salt_gives_ansibles_bytes():
    salt = bytes.fromhex(bytes.fromhex(b"".join(ANSIBLES.split()[1:]).decode())[:64].decode())
    assert vault.encrypt(PLAIN.encode(), b"pw", "lab", salt) == ANSIBLES


@pytest.mark.parametrize(
    "saved",
    [
        b"\xef\xbb\xbf" + ANSIBLES.replace(b"\n", b"\r\n"),
        b"  " + ANSIBLES.replace(b"\n", b"\n    "),
        ANSIBLES.replace(b"\n", b" "),
        ANSIBLES.replace(b";lab", b";our lab"),
    ],
)
def test_a_vault_opens_however_it_was_saved(run, project, saved):
    project.write({"a.yml": saved})
    assert run("view", "a.yml", *KEY).stdout == PLAIN


def test_a_file_comes_back_as_it_was_but_private(run, project):
    file, link = project.folder / "b.yml", project.folder / "link.yml"
    link.symlink_to("b.yml")
    before = file.read_bytes()
    file.chmod(0o664)
    run("encrypt", "link.yml", *KEY)
    assert file.read_bytes().startswith(b"$ANSIBLE_VAULT;1.1;AES256\n")
    assert (link.is_symlink(), file.stat().st_mode & 0o777) == (True, 0o664)
    run("decrypt", "b.yml", "-J", stdin="pw\n")
    assert (file.read_bytes(), file.stat().st_mode & 0o777) == (before, 0o600)


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (["encrypt", "b.yml", "a.yml", *KEY], "a.yml: is encrypted already"),
        (["encrypt", "b.yml", "large", *KEY], "large: is too large"),
        (["encrypt", "b.yml", "--vault-id", "empty"], "password is empty"),
        (["encrypt", "b.yml", "--vault-id", "a@pw", "--vault-id", "b@other"], "one of these: a, b"),
        (["encrypt", "b.yml", "--vault-id", "a;b@pw"], "semicolons"),
        (["encrypt", "b.yml", "--output", "no/such", *KEY], "folder is missing"),
        (["decrypt", "a.yml", "b.yml", *KEY], "b.yml: is not encrypted"),
        (["decrypt", "a.yml", "--vault-id", "other"], "with the vault id 'lab'"),
        (["rekey", "a.yml", "gone", *KEY, "--new-vault-id", "other"], "gone: cannot be read"),
        (["create", "b.yml", *KEY], "exists already"),
        (["encrypt_string", "x", "-n", "a", "-n", "b", *KEY], "more names"),
    ],
)
def test_a_refusal_changes_no_file(run, project, arguments, says):
    project.write({"empty": "\n", "large": b"x" * (5 << 20)})
    before = {path: path.read_bytes() for path in project.folder.iterdir()}
    refused = run(*arguments, expect=None)
    assert refused.code
    assert says in refused.stderr
    assert {path: path.read_bytes() for path in project.folder.iterdir()} == before


def test_rekey_shuts_out_the_old_password(run, project):
    run("rekey", "a.yml", *KEY, "--new-vault-id", "new@other")
    assert vault.label_of((project.folder / "a.yml").read_bytes()) == "new"
    run("view", "a.yml", *KEY, expect=4)
    run("rekey", "a.yml", stdin="other\nthird\n")
    assert run("view", "a.yml", stdin="third\n").stdout == PLAIN


def test_an_edit_keeps_its_password_and_leaves_no_clear_text(run, project):
    use_editor(project, 'echo "more: 1" >>"$2"; cp "$2" "$2~"; echo "$2" >where')
    run("edit", "a.yml", "--vault-id", "x@other", "--vault-id", "lab@pw")
    assert run("view", "a.yml", *KEY).stdout == PLAIN + "more: 1\n"
    assert vault.label_of((project.folder / "a.yml").read_bytes()) == "lab"
    assert not os.path.exists(os.path.dirname((project.folder / "where").read_text()))
    run("create", "group_vars/all/new.yml", *KEY)
    assert run("view", "group_vars/all/new.yml", *KEY).stdout == "more: 1\n"


@pytest.mark.parametrize(("script", "code"), [("true", 0), (': >"$2"; exit 1', 4)])
def test_an_edit_that_is_idle_or_given_up_does_not_rewrite(run, project, script, code):
    use_editor(project, script)
    run("edit", "a.yml", *KEY, expect=code)
    assert (project.folder / "a.yml").read_bytes() == ANSIBLES


def test_a_lost_terminal_leaves_no_clear_text(run, project):
    use_editor(project, 'echo "$2" >where; kill -HUP $PPID $$')
    run("edit", "a.yml", *KEY, expect=4)
    assert not os.path.exists(os.path.dirname((project.folder / "where").read_text()))


@pytest.mark.parametrize(
    "arguments",
    [
        ("encrypt", "b.yml", "./pw"),
        ("decrypt", "a.yml", "--output", "pw"),
        ("encrypt_string", "word", "--output", "pw"),
    ],
)
def test_the_password_file_is_never_written_over(run, project, arguments):
    assert "holds the vault password" in run(*arguments, *KEY, expect=4).stderr
    assert (project.folder / "pw").read_text() == "pw\n"
    assert not vault.is_vault((project.folder / "b.yml").read_bytes())


def test_two_edits_at_once_are_both_kept(run, project):
    use_editor(project, 'echo mine >"$2"; echo theirs >a.yml')
    assert "a.yml.1~" in run("edit", "a.yml", *KEY, expect=4).stderr
    assert (project.folder / "a.yml").read_text() == "theirs\n"
    assert run("view", "a.yml.1~", *KEY).stdout == "mine\n"


def test_a_playbook_reads_strings_of_two_vault_ids_and_one_from_a_client(run, project):
    project.write({"keys-client.sh": '#!/bin/sh\necho "of $2 "\n'})
    (project.folder / "keys-client.sh").chmod(0o755)
    ids = ["--vault-id", "a@pw", "--vault-id", "b@keys-client.sh"]
    first = run("encrypt_string", "alpha", "-n", "one", *ids, "--encrypt-vault-id", "a")
    second = run("encrypt_string", "--stdin-name", "two", *ids[2:], stdin="beta\n")
    envelope = yaml.compose(second.stdout).value[0][1].value.encode()
    assert vault.decrypt(envelope, [b"of b "], None) == b"beta\n"
    project.write({"group_vars/all.yml": (first.stdout + second.stdout).encode()})
    project.play({"copy": {"content": "{{ one }} {{ two }}", "dest": "out"}})
    project.apply(*ids)
    assert (project.folder / "out").read_text() == "alpha beta\n"


def test_the_lab_s_own_password_file_is_the_default(run, project):
    project.write({"ansible.cfg": "[defaults]\nvault_password_file = pw\n"})
    envelope = run("encrypt", stdin="text").stdout
    assert vault.decrypt(envelope.encode(), [b"pw"], None) == b"text"
    assert run("decrypt", "a.yml", "--output", "-").stdout == PLAIN
