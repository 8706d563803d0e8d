"""The guides' own releases cannot be fetched or built here, so this checks what can be."""

from pathlib import Path

import pytest
import yaml

from tfprov.gpu.source.rules.options import BuildOptions

ROOT = Path(__file__).parents[3]
DECLARED = {
    name
    for spec in ROOT.glob("roles/*/meta/argument_specs.yml")
    for name in yaml.safe_load(spec.read_text())["argument_specs"]["main"]["options"]
}
PINS = {"tensorflow_version": "tensorflow", "venv_python": "python"}
PINS |= {f"{tool}_version": tool for tool in ("cuda", "cudnn", "bazel")}


@pytest.mark.parametrize("path", sorted(ROOT.glob("playbooks/guides/*.yml")), ids=lambda p: p.stem)
def test_a_guide_loads_with_declared_variables_and_versions_that_fit(project, path):
    project.apply("--syntax-check", playbook=f"guides/{path.stem}")
    variables = yaml.safe_load(path.read_text())[0]["vars"]
    assert variables.keys() <= DECLARED - {"tf_source_patches"}
    ours = {name: value for name, value in variables.items() if name.startswith("tf_source_")}
    BuildOptions(**{name.removeprefix("tf_source_"): value for name, value in ours.items()})
    pins = [f"{word}={variables[name]}" for name, word in PINS.items() if name in variables]
    project.tfprov("resolve", *pins, "gpu=6.1")


def test_every_option_is_a_declared_variable():
    assert {f"tf_source_{name}" for name in BuildOptions.model_fields} <= DECLARED
