"""The role hands the variables of a play to the resolver."""

import pytest

from tests.gpu.frameworks.wheelhouse import AMPERE, start


@pytest.fixture(autouse=True)
def host(lab, project):
    start(lab, cards=[AMPERE])
    lab.enrol(project)


def resolving(project, expect=0, **variables):
    variables["tensorflow_stack_for_source"] = True
    project.play(roles=["tensorflow_stack"], vars=variables)
    return project.apply("--json", expect=expect).events


def stack(project, **variables):
    results = (event.get("result", {}) for event in resolving(project, **variables))
    facts = (result.get("ansible_facts", {}) for result in results)
    return next(one["tensorflow_stack"] for one in facts if "tensorflow_stack" in one)


def test_gcc_is_limited_only_where_the_user_names_the_compiler(project):
    assert stack(project, tensorflow_version="2.21")["gcc_max"] is None
    assert stack(project, tensorflow_version="2.21", tf_source_compiler="gcc")["gcc_max"] == "13"


def test_cards_by_name_and_capabilities_that_must_be_kept(project):
    cards = "RTX 4090, A100"
    assert stack(project, tensorflow_version="2.8", wheel_gpus=cards)["gpus"] == ["8.0", "8.6"]
    events = resolving(project, None, tensorflow_version="2.8", tf_source_capabilities=["RTX 4090"])
    [message] = {one["result"]["msg"] for one in events if "conflicts" in one.get("result", {})}
    assert "Use capability 8.6 alone" in message and "tf_source_capabilities" in message
