import json

import pytest

LOG = "$ bazel build\ncaf\u00e9 building\ngcc: internal compiler error: Killed (program cc1plus)\n"


def test_names_the_cause_its_line_and_the_fix(project):
    output = project.tfprov("explain", "-", stdin=LOG).stdout
    assert output.startswith("build-out-of-memory: ")
    assert "line 3: gcc: internal compiler error: Killed" in output
    assert "tf_source_jobs" in output


@pytest.mark.parametrize(
    "saved",
    [
        LOG.replace("\n", "\r\n").encode("utf-8-sig"),
        LOG.replace("\n", "\r").encode("cp1252"),
        LOG.encode("utf-16"),
    ],
)
def test_reads_a_log_however_it_was_saved(project, saved):
    project.write({"build.log": saved})
    [cause] = json.loads(project.tfprov("explain", "build.log", "--json").stdout)["causes"]
    assert (cause["id"], cause["line"]) == ("build-out-of-memory", LOG.splitlines()[2])


@pytest.mark.parametrize("content", [b"", b"error: something else\n", bytes(range(256)) * 100])
def test_does_not_guess(project, content):
    project.write({"build.log": content})
    assert project.tfprov("explain", "build.log").stdout == "no known cause\n"


def test_harmless_warnings_come_after_the_cause_and_apart_from_it(project):
    log = "W py_utils.cc:38] TF-TRT Warning: Could not find TensorRT\n" + LOG
    cause, warning = project.tfprov("explain", "-", stdin=log).stdout.split("\n\n")
    assert cause.startswith("build-out-of-memory: ")
    assert warning.startswith("harmless: TensorRT is optional")
    answer = json.loads(project.tfprov("explain", "-", "--json", stdin=log).stdout)
    assert {key: [found["id"] for found in answer[key]] for key in answer} == {
        "causes": ["build-out-of-memory"],
        "harmless": ["tensorrt-not-installed"],
    }


def test_a_missing_log_is_an_error(project):
    assert "No such file" in project.tfprov("explain", "absent.log", expect=2).stderr
