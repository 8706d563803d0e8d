import json
import re

import pytest

from tests.bridge.ansibles import path_with
from tests.conformance.playbook_cases import CASES, run_twice, spec_of
from tests.support.project import TFPROV, assert_no_crash

FAILURES = re.compile(r"(unreachable|failed|rescued|ignored)=[1-9]")


@pytest.mark.parametrize("case", sorted(CASES.iterdir()), ids=lambda case: case.name)
def test_does_what_ansible_was_recorded_to_do(case, tmp_path, monkeypatch):
    if (case / "library").is_dir():
        monkeypatch.setenv("PATH", path_with())
    recorded, spec = json.loads((case / "expected.json").read_bytes()), spec_of(case)
    runs = run_twice([TFPROV, "apply"], case, tmp_path.resolve())
    said = ""
    for expected, (run, output) in zip(recorded, runs, strict=True):
        said += output
        assert "Traceback" not in output, output
        assert_no_crash(output)
        assert run == expected, output
        assert [text for text in spec.get("shown", []) if text not in output] == []
        assert [text for text in spec.get("hidden", []) if text in output] == []
    if any(run["exit"] or FAILURES.search(str(run["recap"])) for run in recorded):
        assert spec.get("says"), f"say why this case fails:\n{said}"
        assert [text for text in spec["says"] if text not in said] == [], said
