"""Roles and collections come from Galaxy, and collections also from git, archives and folders."""

import json
import shutil
from itertools import pairwise

import pytest
import yaml

from tests.role_install.galaxy_server import collection_files, says, serving_galaxy, tarball
from tests.role_install.test_role_install import Repository, install
from tfprov.role_install import versions
from tfprov.role_install.lock import digest_of

TREE = "collections/ansible_collections"
HELLO = "roles/hello/tasks/main.yml"


@pytest.fixture
def other():
    with serving_galaxy() as server:
        yield server


def require(project, *collections, roles=()):
    project.write({"requirements.yml": {"roles": roles, "collections": collections}})


def installed(project):
    """What the roles on disk say of themselves."""
    patterns = ("roles/*/tasks/main.yml", f"{TREE}/*/*/{HELLO}")
    paths = (path for pattern in patterns for path in project.folder.glob(pattern))
    return sorted(yaml.safe_load(path.read_text())[0]["debug"]["msg"] for path in paths)


def lock_text(project):
    return (project.folder / "requirements.lock").read_text()


def remove_installed(project):
    for name in ("roles", "collections"):
        shutil.rmtree(project.folder / name, ignore_errors=True)


def source_of(name, version, **more):
    info = dict(zip(("namespace", "name"), name.split("."), strict=True))
    return {"galaxy.yml": info | {"version": version, **more}, HELLO: says(f"{name} {version}")}


def test_the_newest_is_pinned_and_stays_until_an_update(project, galaxy):
    for version in ("1.2.0", "1.10.0", "1.9.0", "2.0.0-rc.1", "1.11.0"):
        galaxy.add_role("lab.docker", version)
        galaxy.add_collection("lab.tools", version)
    require(project, "lab.tools", roles=["lab.docker"])
    install(project)
    first = ["lab.docker 1.11.0", "lab.tools 1.11.0"]
    project.play(roles=["lab.docker", "lab.tools.hello"])
    assert [result["msg"] for result in project.apply("--json").results] == first
    assert "format: 2" in lock_text(project)
    assert "127.0.0.1" not in lock_text(project)

    galaxy.add_role("lab.docker", "3.0.0")
    galaxy.add_collection("lab.tools", "3.0.0")
    galaxy.requests.clear()
    assert install(project).stdout.startswith("ok        lab.docker 1.11.0 ")
    assert galaxy.requests == []
    remove_installed(project)
    install(project)
    assert installed(project) == first
    install(project, "--update")
    assert installed(project) == ["lab.docker 3.0.0", "lab.tools 3.0.0"]


def test_roles_by_version_and_their_dependencies_but_none_that_the_lab_has(project, galaxy):
    for name in ("lab.java", "lab.git", "lab.own", "lab.shared", "lab.web"):
        galaxy.add_role(name, "v1.0")
        galaxy.add_role(name, "v2.0")
    needed = [{"role": "lab.java"}, {"src": "lab.java", "version": "v1.0"}, "lab.git", "lab.own"]
    galaxy.add_role(
        "lab.ci", "1.0", [*needed, "lab.shared", "tfprov.wheel", "lab.tools.hello", "plain"]
    )
    project.write({"roles/lab.own/tasks/main.yml": says("ours")})
    project.write({"shared/lab.shared/tasks/main.yml": says("ours")})
    project.env["ANSIBLE_ROLES_PATH"] = "roles:shared"
    project.write({"roles/requirements.yml": ["lab.web,v1.0", {"name": "ci", "src": "lab.ci"}]})
    for _ in range(2):
        project.tfprov("roles", "install", "-r", "roles/requirements.yml")
    assert installed(project) == [
        *("lab.ci 1.0", "lab.git v2.0", "lab.java v1.0", "lab.web v1.0", "ours")
    ]
    assert (project.folder / "roles/ci").is_dir()
    project.play(roles=["lab.git"])
    assert project.apply("--json").results[0]["msg"] == "lab.git v2.0"
    pins = yaml.safe_load((project.folder / "roles/requirements.lock").read_text())["roles"]
    assert list(pins) == ["ci", "lab.git", "lab.java", "lab.web"]


def test_a_role_without_releases_is_pinned_to_a_commit_of_its_branch(project, galaxy, tmp_path):
    origin, galaxy.roles["lab.motd"] = Repository(tmp_path / "motd.git"), []
    local = f'[url "file://{tmp_path}/"]\ninsteadOf = https://github.com/lab/'
    project.write({project.home / ".gitconfig": local})
    project.env["GIT_ALLOW_PROTOCOL"] = "file"
    first = origin.publish("first")
    require(project, roles=["lab.motd"])
    install(project)
    origin.publish("second")
    remove_installed(project)
    assert install(project).stdout == f"installed lab.motd main {first[:12]}\n"


def test_an_older_version_is_taken_where_the_newest_suits_not_everyone(project, galaxy):
    galaxy.add_collection("lab.app", "1.0.0", {"lab.base": ">=1.0,<2", "lab.app": "*"})
    galaxy.add_collection("lab.app", "2.0.0", {"lab.base": ">=2.0.0"})
    galaxy.add_collection("lab.db", "1.0.0", {"lab.base": "<2.0.0,!=1.2.0"})
    for version in ("1.1.0", "1.2.0", "2.0.0"):
        galaxy.add_collection("lab.base", version)
    require(project, "lab.app", "lab.db")
    install(project)
    before = ["lab.app 1.0.0", "lab.base 1.1.0", "lab.db 1.0.0"]
    assert installed(project) == before
    require(project, {"name": "lab.app", "version": ">=2"}, "lab.db")
    refusal = install(project, expect=1).stderr
    assert "lab.app 2.0.0 asks for >=2.0.0; lab.db 1.0.0 asks for <2.0.0,!=1.2.0" in refusal
    assert installed(project) == before


def test_collections_come_from_git_urls_files_and_folders(project, galaxy, tmp_path):
    origin = Repository(tmp_path / "both.git")
    sources = {
        origin.path / "in/one": source_of("git.one", "1.0.0", dependencies={"lab.base": "*"}),
        origin.path / "in/two": source_of("git.two", "2.0.0", dependencies={"git.one": "1.0.0"}),
        project.folder / "own": source_of("lab.own", "0.1.0", build_ignore=["*.log"]),
    }
    for folder, files in sources.items():
        project.write({folder / name: content for name, content in files.items()})
    origin.publish("first")
    project.write({"own/a.log": "", "a.tar.gz": tarball(collection_files("lab.file", "1.0.0"))})
    galaxy.add_collection("lab.base", "1.0.0")
    galaxy.add_collection("lab.url", "1.0.0")
    require(
        project,
        {"name": f"{origin.url}#/in/", "type": "git", "version": "main"},
        f"{galaxy.url}/download/lab-url-1.0.0.tar.gz",
        {"name": "lab.file", "source": "a.tar.gz", "type": "file"},
        {"source": "./own", "type": "dir"},
    )
    install(project)
    first = installed(project)
    assert first == [
        *("git.one 1.0.0", "git.two 2.0.0", "lab.base 1.0.0"),
        *("lab.file 1.0.0", "lab.own 0.1.0", "lab.url 1.0.0"),
    ]
    built = sorted(path.name for path in (project.folder / TREE / "lab/own").iterdir())
    assert built == ["FILES.json", "MANIFEST.json", "roles"]
    project.write({origin.path / "in/one" / HELLO: says("moved")})
    origin.publish("second")
    remove_installed(project)
    install(project)
    assert installed(project) == first
    shutil.rmtree(origin.path)
    galaxy.requests.clear()
    assert "installed" not in install(project).stdout
    assert galaxy.requests == []


@pytest.mark.parametrize(
    ("changed_files", "download", "problem"),
    [
        ({}, tarball(collection_files("lab.bad", "9.0.0")), "checksum that the server gave"),
        ({HELLO: b"[]"}, None, "checksum that is listed"),
        ({"../outside": b""}, None, "would land outside"),
        (collection_files("lab.else", "1.0.0"), None, "the server sent lab.else"),
    ],
    ids=["download", "file", "path", "name"],
)
def test_a_bad_collection_leaves_all_as_it_was(project, galaxy, changed_files, download, problem):
    galaxy.add_role("lab.docker", "1.0")
    galaxy.add_collection("lab.bad", "1.0.0", changed_files=changed_files)
    if download:
        galaxy.downloads["lab-bad-1.0.0.tar.gz"] = download
    require(project, "lab.bad", roles=["lab.docker"])
    assert problem in install(project, expect=1).stderr
    assert installed(project) == []
    assert not (project.folder / "requirements.lock").exists()


def test_edits_are_kept_and_a_release_that_was_swapped_is_refused(project, galaxy):
    galaxy.add_collection("lab.tools", "1.0.0")
    require(project, "lab.tools")
    install(project)
    project.write({f"{TREE}/lab/tools/{HELLO}": says("edited")})
    assert "with local edits" in install(project).stdout
    galaxy.add_collection("lab.tools", "2.0.0")
    assert "has local edits" in install(project, "--update", expect=4).stderr
    assert installed(project) == ["edited"]
    shutil.rmtree(project.folder / TREE / "lab/tools")
    galaxy.add_collection("lab.tools", "1.0.0", changed_files={"more": b""})
    assert "no longer what the lock file pins" in install(project, expect=4).stderr


def test_what_ansible_galaxy_installed_is_pinned_as_it_is(project, galaxy):
    for version in ("1.0.0", "2.0.0"):
        galaxy.add_collection("lab.tools", version)
    files = collection_files("lab.tools", "1.0.0")
    project.write({f"{TREE}/lab/tools/{name}": files[name] for name in files if files[name]})
    require(project, "lab.tools")
    install(project)
    assert installed(project) == ["lab.tools 1.0.0"]
    assert "release: 1.0.0" in lock_text(project)


def test_apply_stops_if_the_lock_file_has_moved_on(project, galaxy):
    galaxy.add_collection("lab.tools", "1.0.0")
    require(project, "lab.tools")
    install(project)
    project.write({"requirements.lock": lock_text(project).replace("1.0.0", "1.1.0")})
    for roles in ([], ["lab.tools.hello"]):
        project.play(roles=roles)
        assert project.apply(expect=4).stderr.count("another version of this collection") == 1
    require(project)
    install(project)
    assert "no longer pins this collection" in project.apply(expect=4).stderr


def test_apply_reads_no_lock_file_where_tfprov_installed_nothing(project):
    require(project, "lab.tools")
    project.write({"requirements.lock": "numpy==2.0", f"{TREE}/lab/tools/{HELLO}": says("ours")})
    project.play(roles=["lab.tools.hello"])
    assert project.apply("--json").results[0]["msg"] == "ours"


def test_what_was_stored_in_format_1_still_holds(project, galaxy):
    pin = {"source": f"{galaxy.url}/gone/motd.tar.gz", "version": ""}
    project.write({"roles/motd/tasks/main.yml": says("motd")})
    pin["revision"] = digest = digest_of(project.folder / "roles/motd")
    receipt = {"format": 1, "pin": pin, "digest": digest, "lock": "../../requirements.lock"}
    project.write({"roles/motd/.tfprov-role.json": json.dumps(receipt)})
    project.write({"requirements.lock": {"format": 1, "roles": {"motd": pin}}})
    galaxy.add_collection("lab.tools", "1.0.0")
    require(project, "lab.tools", roles=[pin["source"]])
    assert install(project).stdout.startswith(f"ok        motd {digest[7:19]}\n")
    assert yaml.safe_load(lock_text(project))["roles"] == {"motd": pin}


def test_servers_are_asked_in_order_and_each_sees_only_its_own_token(project, galaxy, other):
    galaxy.login, galaxy.download_url, galaxy.downloads = "Token sesame", other.url, other.downloads
    galaxy.add_collection("lab.tools", "1.0.0")
    other.add_collection("lab.tools", "2.0.0")
    other.add_role("lab.docker", "1.0")
    settings = f"""
        [galaxy]
        server_list = hub, mirror
        [galaxy_server.hub]
        url = {galaxy.url}/api/
        token = stale-secret
        [galaxy_server.mirror]
        url = {other.url}
    """
    project.write({"ansible.cfg": settings})
    require(project, "lab.tools", roles=["lab.docker"])
    refusal = install(project, expect=1).stderr
    assert "status 401" in refusal
    assert "stale-secret" not in refusal
    project.env["ANSIBLE_GALAXY_SERVER_HUB_TOKEN"] = "sesame"
    install(project)
    assert installed(project) == ["lab.docker 1.0", "lab.tools 1.0.0"]
    assert {login for _, login in other.requests} == {None}
    stored = [path.read_bytes() for path in project.folder.rglob("*") if path.is_file()]
    assert b"sesame" not in b"".join(stored)
    require(project, {"name": "lab.tools", "source": "mirror"})
    install(project)
    assert "lab.tools 2.0.0" in installed(project)


def test_a_login_comes_from_the_url_the_token_file_or_a_sign_on_service(project, galaxy, other):
    other.add_collection("lab.tools", "1.0.0")
    other.login = "Basic YWRtaW46c2VzYW1l"
    require(project, {"name": "lab.tools", "source": other.url.replace("//", "//admin:sesame@")})
    install(project)
    assert "sesame" not in lock_text(project)
    require(project, "lab.tools")
    other.login = "Token saved"
    project.write({project.home / ".ansible/galaxy_token": {"token": "saved"}})
    install(project, "--update", "--server", other.url)
    other.login = "Bearer for-offline"
    hub = f"[galaxy_server.hub]\nurl = {other.url}\nauth_url = {galaxy.url}/token\ntoken = offline"
    project.write({"ansible.cfg": f"[galaxy]\nserver_list = hub\n{hub}"})
    install(project, "--update")
    assert other.requests[-1][1] == other.login


def test_a_proxy_is_used_and_a_busy_server_is_asked_again(project, galaxy, other):
    other.add_collection("lab.tools", "1.0.0")
    other.troubles = [429]
    project.env |= {"http_proxy": other.url, "no_proxy": ""}
    require(project, "lab.tools")
    install(project, "--collections-path", "shared")
    assert (project.folder / "shared/ansible_collections/lab/tools" / HELLO).exists()
    assert other.requests[0][0] == other.requests[1][0] == f"{galaxy.url}/"
    assert galaxy.requests == []


@pytest.mark.parametrize(
    ("requirements", "problem"),
    [
        ({"roles": ["lab.none"]}, "there is no role 'lab.none'"),
        ({"roles": ["lab.docker,7"]}, "has no release '7'"),
        ({"collections": ["lab.none"]}, "there is no lab.none"),
        ({"collections": ["tools"]}, "is not NAMESPACE.COLLECTION"),
        ({"collections": [{"name": "a.b", "version": "~1"}]}, "no version or range"),
        ({"collections": [{"name": "a.b", "source": "hub"}]}, "nor in `server_list`"),
        ({"collections": [{"name": "a.b", "signatures": ["s"]}]}, "does not check"),
        ({"collections": [{"name": ".", "type": "dir"}]}, "holds no collection"),
    ],
)
def test_a_mistake_is_refused_with_its_line(project, galaxy, requirements, problem):
    galaxy.add_role("lab.docker", "1.0")
    project.write({"requirements.yml": requirements})
    refusal = install(project, expect=None)
    assert refusal.code
    assert "requirements.yml:2: " in refusal.stderr
    assert problem in refusal.stderr


def test_versions_are_in_semantic_order():
    rising = ["old", "0.9", "1.0.0-a", "1.0.0-a.2", "1.0.0-a.10", "1.0.0-b", "1.0.0", "v1.10.0"]
    assert all(versions.order(low) < versions.order(high) for low, high in pairwise(rising))
    assert versions.meets("1.0.0+build", "==1.0")
