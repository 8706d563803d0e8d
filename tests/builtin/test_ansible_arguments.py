"""An argument that Ansible accepts must not stop a run: we have it, or say that we lack it."""

import json

import pytest
from pydantic import ValidationError

from tests.builtin.ansible_arguments import NAMES, RECORDING
from tfprov.catalog.native import find_module
from tfprov.executor.arguments import argument_names

ARGUMENTS = json.loads(RECORDING.read_text())
# Ansible needs either this or an argument that we lack.
ALTERNATIVES = {"alternatives": "path", "timezone": "name"}


def mistakes(module, arguments):
    try:
        module.model_validate(arguments)
    except ValidationError as invalid:
        return {error["loc"][0]: error["type"] for error in invalid.errors() if error["loc"]}
    return {}


@pytest.mark.parametrize("name", NAMES)
def test_every_name_and_choice_is_known_and_no_more_is_required(name):
    module, options = find_module(name), ARGUMENTS[name]
    required = {module.free_form, ALTERNATIVES.get(name)}
    for option, facts in options.items():
        assert {option, *facts.get("aliases", [])} <= set(argument_names(module))
        field = module.aliases.get(option, option)
        for choice in facts.get("choices", []):
            given = {field: choice}
            assert module.lacking(given) or field not in mistakes(module, given), given
        if facts.get("required"):
            required.add(field)
    assert {field for field, kind in mistakes(module, {}).items() if kind == "missing"} <= required


def test_a_choice_that_we_lack_is_no_mistake_on_a_branch_that_no_host_takes(project):
    project.play({"hostname": {"name": "gpu1", "use": "freebsd"}, "when": False})
    assert project.apply().recap["node"]["skipped"] == 1
