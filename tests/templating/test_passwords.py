"""The password lookup and the vault filters keep their secrets, whoever else is at work."""

import errno
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.executor.test_secrets import inline
from tfprov.language.loader import Loader
from tfprov.templating.markers import TemplateFailed
from tfprov.templating.scope import Scope


def password(folder, term):
    [value] = Scope(({"playbook_dir": str(folder)},), Loader()).look_up("password", term)
    return value


def test_all_who_ask_at_once_get_one_password_and_one_salt(tmp_path):
    terms = ["new/folder/db", "new/folder/db encrypt=md5_crypt"] * 30
    with ThreadPoolExecutor(len(terms)) as pool:
        assert len(set(pool.map(lambda term: password(tmp_path, term), terms))) == 2
    modes = {path.name: path.stat().st_mode & 0o777 for path in tmp_path.rglob("*")}
    assert modes == {"new": 0o700, "folder": 0o700, "db": 0o600}


def test_a_full_disk_leaves_the_password_as_it_was(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    (tmp_path / "db").write_text("precious\n")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(TemplateFailed, match="No space"):
        password(tmp_path, "db encrypt=md5_crypt")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["precious\n"]


@pytest.mark.parametrize(
    ("options", "says"),
    [
        ("lenght=8", "Did you mean 'length'"),
        ("length=0", "at least 1"),
        ("length=many", "will not do"),
        ("chars=", "nothing to make"),
        ("encrypt=rot13", "but not 'rot13'"),
        ("encrypt=bcrypt ident=9", "ident"),
        ("length=8 more", "only name=value"),
    ],
)
def test_bad_options_store_nothing(tmp_path, options, says):
    with pytest.raises(TemplateFailed, match=says):
        password(tmp_path, f"db {options}")
    assert not any(tmp_path.iterdir())


def test_a_password_is_masked_when_it_is_made_and_when_it_is_read(project):
    project.play({"debug": {"msg": "is {{ lookup('password', 'db') }}"}})
    outputs = [project.apply("-v").stdout for _ in range(2)]
    secret = (project.folder / "db").read_text().strip()
    assert all("is ********" in output and secret not in output for output in outputs)


def test_a_vault_that_the_run_cannot_open_is_told_apart_and_opened_by_the_filter(project):
    project.write({"group_vars/all.yml": inline("token", "hush-hush-1", b"its own")})
    project.play(
        {"assert": {"that": ["token is vault_encrypted", "playbook_dir is not vault_encrypted"]}},
        {"assert": {"that": "token | unvault('its own') | length == 11"}},
        {"debug": {"msg": "is {{ token | unvault('its own') }}"}},
        {"debug": {"msg": "{{ token | unvault('another') }}"}, "ignore_errors": True},
        {"debug": {"msg": "{{ token | default('passed over') }}"}},
    )
    output = project.apply(expect=2).stdout
    assert "is ********" in output
    assert "does not open" in output
    assert "no vault password was given" in output
