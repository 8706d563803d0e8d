"""Spaces, quotes, `$()`, braces and a leading dash stay text through every built-in module."""

import json
import tarfile
import zipfile
from pathlib import Path

import tfprov.builtin
from tests.builtin.host_cases import workstation
from tests.lab.lab import everything_on
from tests.support.web import serving

NAME = "-é 'a' \"b\" $(touch ran) `touch ran`; {{ 7 }} &"
ODD = f"{NAME}\nx"
LINE = f"{NAME} $HOME * %s"
PLAY = Path(__file__).with_name("text.yml")
HOLD_THE_LINE = (
    *("copy", "sent", "remote", "template", "line", "block", "replace", "ini", "url", "command"),
    *("shell", "environment", "script", "job", "keys", "sysctl", "limits"),
    *("raw", "synchronized", "assembled", "hosts"),
)
TAKE_NO_TEXT = {
    "gather_facts",
    "package_facts",
    "service_facts",
    "validate_argument_spec",
    "wait_for_connection",
}
NEED_A_REAL_MACHINE = {"reboot"}


def test_every_module_is_tried():
    folder = Path(tfprov.builtin.__file__).parent
    modules = {path.stem.rstrip("_") for path in folder.glob("*/modules/[a-z]*.py")}
    untried = {name for name in modules if f"- {name}:" not in PLAY.read_text()}
    assert untried == TAKE_NO_TEXT | NEED_A_REAL_MACHINE


def test_awkward_text_is_taken_as_it_is_or_refused(project, lab):
    sources = {"source": f"{LINE}\n", "j2": "{{ line }}\n", "yml": "a: 1", "sh": 'echo "$1" >"$2"'}
    project.write({f"{ODD}.{kind}": text for kind, text in sources.items()})
    source = project.folder / f"{ODD}.source"
    with tarfile.open(source.with_suffix(".tar"), "w") as archive:
        archive.add(source, f"{NAME}.1")
    with zipfile.ZipFile(source.with_suffix(".zip"), "w") as archive:
        archive.write(source, f"{NAME}.2")

    with (
        workstation(lab, project, also=["git", "rsync", "unzip"]) as host,
        serving(project.folder) as url,
    ):
        values = {"name": NAME, "odd": ODD, "line": LINE, "key": lab.user_key.strip()}
        values |= {"server": url, "archive": host.url}
        lines = [f"{name}: !unsafe {json.dumps(value)}\n" for name, value in values.items()]
        project.write({"group_vars/all.yml": "".join(lines), "play.yml": PLAY.read_bytes()})
        before = everything_on(host)
        assert project.apply("--check").changed
        assert everything_on(host) == before
        run = project.apply("--json")

        refusals_start = PLAY.read_text().splitlines().index("    - name: refused")
        wrong = [
            f"line {event['position']['line']}: {event['result']}"
            for event in run.events
            if event["event"] == "result"
            if (event["status"] == "ignored") != (event["position"]["line"] > refusals_start)
            or "exception" in event["result"]
        ]
        assert not wrong, "\n".join(wrong)
        paths = [f"/root/{ODD}.{kind}" for kind in HOLD_THE_LINE]
        paths += [f"/root/{ODD}.folder/{NAME}.{number}" for number in (1, 2)] + ["/etc/cron.d/lab"]
        assert [path for path in paths if LINE not in host.file(path).content_string] == []
        assert host.file(f"/root/{ODD}.link").linked_to.strip() == f"/root/{ODD}.folder"
        assert host.user("visitor").gecos == NAME
        assert host.package("lab-extra").is_installed
        assert host.sh("find / -xdev -name ran -o -path /root/refused") == ""
    assert (project.folder / f"{ODD}.fetched").read_text() == f"{LINE}\n"
    assert not list(project.folder.parent.rglob("ran"))
