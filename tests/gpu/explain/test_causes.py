import re
from pathlib import Path

import pytest
import yaml

from tfprov.gpu.explain import causes
from tfprov.gpu.explain.causes import explain, knowledge, read

HERE = Path(__file__).parent
REPORTS = [
    report
    for path in sorted(HERE.glob("*reports.yml"))
    for report in yaml.safe_load(path.read_text())
]
HARMLESS = yaml.safe_load((HERE / "harmless.yml").read_text())
WORDINGS = yaml.safe_load((HERE / "wordings.yml").read_text())
CAUSES = {cause.id: cause for cause in knowledge().causes}


def ids(log):
    return [finding.id for finding in explain(log.splitlines())]


@pytest.mark.parametrize("cause", CAUSES)
def test_each_cause_is_found_alone_in_its_log(cause):
    lines = (HERE / "logs" / f"{cause}.log").read_text().splitlines()
    [finding] = explain(lines)
    assert finding.id == cause
    assert finding.line in lines[finding.line_number - 1]


@pytest.mark.parametrize("report", REPORTS, ids=lambda report: report["from"])
def test_public_reports(report):
    assert ids(report["log"])[:1] == ([report["cause"]] if report["cause"] else [])


@pytest.mark.parametrize("case", WORDINGS)
def test_other_wordings_and_false_alarms(case):
    assert ids(case["log"]) == case["causes"]


@pytest.mark.parametrize("warning", [warning.id for warning in knowledge().harmless])
def test_a_harmless_warning_is_named_and_is_no_cause(warning):
    reading = read([HARMLESS[warning]])
    assert [found.id for found in reading.harmless] == [warning]
    assert reading.causes == []


@pytest.mark.parametrize("cause", CAUSES)
def test_harmless_warnings_hide_no_cause(cause):
    # This one tells that ptxas's errors were overcome.
    noise = [line for name, line in HARMLESS.items() if name != "ptx-compiled-by-driver"]
    log = (HERE / "logs" / f"{cause}.log").read_text()
    assert ids("\n".join([*noise, log, *noise])) == [cause]


def test_a_warning_is_not_called_harmless_where_it_may_be_the_fault():
    assert read([HARMLESS["kernel-tainted"], "NVIDIA-SMI has failed"]).harmless == []


def test_no_name_stands_in_two_files_of_the_catalogue():
    folder = Path(causes.__file__).with_name("catalogue")
    areas = [yaml.safe_load(path.read_text()) for path in folder.iterdir()]
    assert sum(len(area.get("marks", ())) for area in areas) == len(knowledge().marks)
    assert len(knowledge().causes) == len(CAUSES)


def test_a_wrapped_message_is_found_wherever_a_batch_ends(monkeypatch):
    monkeypatch.setattr(causes, "BATCH_CHARACTERS", 100)
    for before in range(30):
        log = ["noise"] * before + ["The Nouveau kernel driver is", "currently in use"]
        [finding] = explain(log)
        assert finding.line_number == before + 1


def test_the_line_shown_is_short_and_cannot_control_a_terminal():
    [finding] = explain(["x" * 5000 + " \x1b]0;title\x07 No space left on device " + "y" * 5000])
    assert "No space left on device" in finding.line
    assert finding.line.isprintable()
    assert len(finding.line) <= 400


def test_every_name_in_the_data_is_defined_and_every_mark_is_used():
    used = {cause.over_after for cause in CAUSES.values()} - {None}
    for cause in CAUSES.values():
        assert set(cause.follows) <= CAUSES.keys()
    used.update(*(sign.along_with | sign.without for sign in knowledge().signs()))
    assert used == knowledge().marks.keys()


def test_fixes_name_variables_that_exist():
    roles = {
        spec.parents[1].name: yaml.safe_load(spec.read_text())["argument_specs"]["main"]["options"]
        for spec in HERE.parents[2].glob("roles/*/meta/argument_specs.yml")
    }
    fixes = " ".join(cause.fix for cause in CAUSES.values())
    named = re.findall(
        r"(?<![=\w])(?:tf_source|nvidia_driver|cuda|cudnn|bazel|venv|wheel)_\w+", fixes
    )
    assert set(named) - set().union(*roles.values()) == set()
