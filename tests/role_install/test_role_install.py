"""Roles travel by git, archives and folders, pinned by a lock file."""

import io
import json
import shutil
import subprocess
import tarfile
import zipfile

import pytest
import yaml

from tests.support.project import Project
from tests.support.web import serving


class Repository:
    def __init__(self, path):
        self.path, self.url = path, f"git+file://{path}"
        subprocess.run(["git", "init", "-qb", "main", path], check=True)

    def git(self, *args):
        author = ["-c", "user.name=Lab", "-c", "user.email=lab@lab.example"]
        return subprocess.check_output(["git", "-C", self.path, *author, *args], text=True).strip()

    def publish(self, word, dependencies=()):
        files = {
            "tasks": [{"copy": {"content": word, "dest": "~/word"}}],
            "meta": {"dependencies": list(dependencies)},
        }
        for part, content in files.items():
            (self.path / part).mkdir(exist_ok=True)
            (self.path / part / "main.yml").write_text(yaml.safe_dump(content))
        self.git("add", ".")
        self.git("commit", "-qm", word)
        return self.git("rev-parse", "HEAD")


@pytest.fixture
def origin(tmp_path):
    return Repository(tmp_path / "motd.git")


def install(project, *args, **options):
    return project.tfprov("roles", "install", "-r", "requirements.yml", *args, **options)


def word(project, role="motd"):
    return yaml.safe_load((project.folder / f"roles/{role}/tasks/main.yml").read_text())[0]["copy"][
        "content"
    ]


def test_two_checkouts_get_one_commit_after_the_branch_moved_and_apply_it_over_ssh(
    project, origin, lab, tmp_path
):
    first = origin.publish("first")
    project.write({"requirements.yml": {"roles": [{"src": origin.url, "version": "main"}]}})
    install(project)
    assert yaml.safe_load((project.folder / "requirements.lock").read_text()) == {
        "format": 1,
        "roles": {
            "motd": {"source": f"file://{origin.path}", "version": "main", "revision": first}
        },
    }
    origin.publish("second")
    (tmp_path / "colleague").mkdir()
    colleague = Project(tmp_path / "colleague")
    for name in ("requirements.yml", "requirements.lock"):
        shutil.copy(project.folder / name, colleague.folder)
    install(colleague)
    host = lab.start("node")
    lab.enrol(colleague)
    colleague.play(roles=["motd"])
    colleague.apply()
    assert host.file("/home/admin/word").content_string == "first"
    assert install(project).stdout == f"ok        motd main {first[:12]}\n"
    install(project, "--update")
    assert word(project) == "second"


def test_tags_commits_and_dependencies(project, origin, tmp_path):
    base = Repository(tmp_path / "base")
    commit = base.publish("old base")
    base.publish("new base")
    origin.publish("tagged", [{"src": base.url, "version": commit, "name": "lab.base"}, "venv"])
    origin.git("tag", "1.10")
    origin.publish("later")
    project.write(
        {"requirements.yml": f"- src: {origin.url}\n  version: 1.10\n- {base.url},main,tip\n"}
    )
    install(project)
    assert [word(project, role) for role in ("motd", "lab.base", "tip")] == [
        "tagged",
        "old base",
        "new base",
    ]
    project.play(roles=["motd"])
    assert "lab.base : copy" in project.apply("--list-tasks").stdout
    assert f"1.10 {origin.git('rev-parse', '1.10')[:12]}" in project.tfprov("roles", "list").stdout


def test_a_login_in_a_url_is_in_no_argument_list_file_or_message(project, origin, tmp_path):
    origin.publish("first")
    origin.git("clone", "-q", "--bare", ".", tmp_path / "www/locked")
    origin.git("-C", tmp_path / "www/locked", "update-server-info")
    project.env["GIT_TRACE"] = str(project.folder / "commands.log")
    with serving(tmp_path / "www") as url:
        for password, code in (("wrong-sesame", 1), ("sesame", 0)):
            source = "git+" + url.replace("//", f"//admin:{password}@") + "/locked"
            project.write({"requirements.yml": [source]})
            assert "sesame" not in install(project, expect=code).output
    assert word(project, "locked") == "first"
    files = [path for path in project.folder.rglob("*") if path.is_file()]
    assert [path.name for path in files if b"sesame" in path.read_bytes()] == ["requirements.yml"]


def test_a_lock_file_and_a_receipt_of_format_1_are_honoured(project):
    digest = "sha256:25e4fbb88bf158a9a2a9ab56c3e4c7287b4bb74f562999a059d00cd8b0f3f064"
    pin = f'{{"source": "src/plain", "version": "", "revision": "{digest}"}}'
    project.write({
        "src/plain/tasks/main.yml": "- ping:\n",
        "requirements.yml": "- src/plain\n",
        "requirements.lock": f"format: 1\nroles:\n  plain: {pin}\n",
    })  # fmt: skip
    assert install(project).stdout.startswith("installed plain")
    receipt = f'{{"format": 1, "pin": {pin}, "digest": "{digest}"}}'
    project.write({"roles/plain/.tfprov-role.json": receipt})
    assert install(project).stdout.split() == ["ok", "plain", digest[7:19]]


def test_local_edits_and_foreign_folders_are_never_overwritten(project, origin):
    origin.publish("first")
    project.write({"requirements.yml": [origin.url], "roles/motd/tasks/main.yml": "[]"})
    assert "was not installed by tfprov" in install(project, expect=4).stderr
    shutil.rmtree(project.folder / "roles/motd")
    install(project)
    project.write({"roles/motd/files/mine": "kept"})
    assert "with local edits" in install(project).stdout
    origin.publish("second")
    lock = (project.folder / "requirements.lock").read_text()
    assert "has local edits" in install(project, "--update", expect=4).stderr
    assert word(project) == "first"
    assert (project.folder / "roles/motd/files/mine").read_text() == "kept"
    assert (project.folder / "requirements.lock").read_text() == lock


def test_a_failed_or_killed_install_leaves_the_old_roles(project, origin):
    origin.publish("first")
    project.write({"requirements.yml": [origin.url]})
    install(project)
    origin.publish("second")
    project.write({"requirements.yml": [origin.url, f"{origin.url},no-such-tag,other"]})
    # This is what a kill between the two renames leaves.
    old = project.folder / "roles/.tfprov-install/old"
    old.mkdir(parents=True)
    (project.folder / "roles/motd").rename(old / "motd")
    assert "requirements.yml:2: " in install(project, "--update", expect=1).stderr
    assert word(project) == "first"
    assert [path.name for path in (project.folder / "roles").iterdir()] == ["motd"]


def test_archives_and_folders_are_pinned_by_their_content(project):
    tasks = "- copy: {content: packed, dest: a}\n"
    project.write(
        {
            "src/plain/tasks/main.yml": tasks,
            "requirements.yml": ["tarred.tar.gz", {"src": "z.zip", "name": "zipped"}, "src/plain"],
        }
    )
    with tarfile.open(project.folder / "tarred.tar.gz", "w:gz") as tar:
        tar.add(project.folder / "src/plain", "role-1.0")
    with zipfile.ZipFile(project.folder / "z.zip", "w") as zipped:
        zipped.writestr("tasks/main.yml", tasks)
    install(project)
    assert {word(project, role) for role in ("tarred", "zipped", "plain")} == {"packed"}
    shutil.rmtree(project.folder / "roles")
    project.write({"src/plain/tasks/main.yml": tasks.replace("packed", "moved")})
    assert "no longer what the lock file pins" in install(project, expect=4).stderr
    install(project, "--update")
    assert word(project, "plain") == "moved"


@pytest.mark.parametrize(
    "members",
    [
        [("../../../../../outside", None)],
        [("{tmp}/outside", None)],
        [("up", "{tmp}"), ("up/outside", None)],
        [("up", "{tmp}"), ("up/outside", "a")],
        [("files/secret", "../../../../..")],
    ],
)
def test_an_archive_cannot_reach_outside_its_folder(project, tmp_path, members):
    with tarfile.open(project.folder / "bad.tar", "w") as tar:
        for name, target in [("tasks/main.yml", None), *members]:
            info = tarfile.TarInfo(name.format(tmp=tmp_path))
            if target:
                info.type, info.linkname = tarfile.SYMTYPE, target.format(tmp=tmp_path)
            tar.addfile(info, io.BytesIO())
    project.write({"requirements.yml": ["bad.tar"]})
    assert "cannot read bad.tar" in install(project, expect=1).stderr
    assert [path for path in tmp_path.rglob("*") if path.name == "outside"] == []
    assert list((project.folder / "roles").iterdir()) == []


def test_an_unknown_source_and_a_newer_lock_file_are_refused_with_a_way_out(project):
    project.write({"requirements.yml": ["docker"]})
    assert "OWNER.ROLE" in install(project, expect=4).stderr
    project.write({"requirements.yml": [], "requirements.lock": "format: 3"})
    assert "newer than this tfprov" in install(project, expect=4).stderr


def test_show_lists_variables_and_the_spec_is_enforced(project):
    options = {"size": {"type": "int", "choices": [1, 2], "description": "How many."}}
    spec = {"short_description": "Ours.", "options": options}
    project.write({
        "roles/own/meta/argument_specs.yml": {"argument_specs": {"main": spec}},
        "roles/own/defaults/main.yml": "size: 1\nrelease: 2.10",
    })  # fmt: skip
    assert project.tfprov("roles", "show", "own").stdout == (
        "own: Ours.\n\nsize  (int; default 1; one of 1, 2)\n    How many.\n\n"
        "release  (default 2.10)\n"
    )
    project.play(roles=["own"])
    assert "`size` must be one of 1, 2, not '3'" in project.apply("-e", "size=3", expect=2).stdout


@pytest.mark.parametrize("requirements", ["requirements.yml", "elsewhere/shared.yml"])
def test_a_role_that_the_lock_file_no_longer_pins_is_not_applied(project, origin, requirements):
    first = origin.publish("first")
    project.write({requirements: [{"src": origin.url, "version": "main"}]})
    command = ("roles", "install", "-r", requirements, "-p", "roles")
    project.tfprov(*command)
    lock = (project.folder / requirements).with_suffix(".lock")
    lock.write_text(lock.read_text().replace(first, origin.publish("second")))  # a `git pull`
    for keywords in ({"roles": ["motd"]}, {"tasks": [{"include_role": "name={{ 'motd' }}"}]}):
        project.play(**keywords)
        assert f"`tfprov roles install -r {requirements}`" in project.apply(expect=4).stderr
    assert not (project.home / "word").exists()
    project.tfprov(*command)
    project.apply()
    assert (project.home / "word").read_text() == "second"

    project.write({requirements: "[]"})
    project.tfprov(*command)
    assert "no longer pins this role" in project.apply(expect=4).stderr
    (project.folder / "roles/motd/.tfprov-role.json").unlink()
    project.apply()


def test_a_receipt_that_names_no_lock_file_is_held_to_the_projects(project, origin):
    first = origin.publish("first")
    project.write({"requirements.yml": [{"src": origin.url}], "uv.lock": "version = 1"})
    install(project)
    receipt = project.folder / "roles/motd/.tfprov-role.json"
    stored = json.loads(receipt.read_text())
    del stored["lock"]
    receipt.write_text(json.dumps(stored))
    project.play(roles=["motd"])
    project.apply()
    lock = project.folder / "requirements.lock"
    lock.write_text(lock.read_text().replace(first, origin.publish("second")))
    assert "pins another version" in project.apply(expect=4).stderr
    lock.write_text("format: 1\nroles: {}\n")
    assert "no longer pins this role" in project.apply(expect=4).stderr
