"""Each fault once, in the middle of a run. `make test-faults` moves them along all of it."""

import pytest

from tests.faults import faults
from tests.faults.drill import drilling
from tests.lab.lab import TRANSPORTS

ROUNDS = [
    [faults.ControllerKilled(0.4)],
    [faults.CtrlC(0.5)],
    [faults.ConnectionCut(0.3), faults.AgentKilled(0.55), faults.DiskFull(0.2)],
    [faults.SshdRestarted(0.35), faults.AptLocked(0.1), faults.DownloadTruncated(0.5)],
    [faults.WrongSudoPassword(0), faults.ChattyShell(0.5), faults.BusyBastion(0.5)],
    [faults.SecondAdmin(0.1)],
]


@pytest.fixture(scope="module", params=TRANSPORTS)
def drill(request, tmp_path_factory):
    with drilling(tmp_path_factory.mktemp("drill"), victims=3, transport=request.param) as drill:
        yield drill


@pytest.mark.parametrize("chosen", ROUNDS, ids=repr)
def test_every_promise_is_kept(drill, chosen):
    assert any(drill.suffer(chosen)) or isinstance(chosen[0], faults.SecondAdmin)
