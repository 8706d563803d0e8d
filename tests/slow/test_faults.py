"""Every fault, at seeded points along the whole of a run."""

import os
import random

import pytest

from tests.faults import faults
from tests.faults.drill import drilling
from tests.lab.lab import TRANSPORTS

pytestmark = pytest.mark.slow

SEED = os.environ.get("TFPROV_TEST_SEED", "0")
VICTIMS = 8
HARMLESS = (faults.ChattyShell, faults.BusyBastion, faults.SecondAdmin)


def along_the_run(fault, points):
    """Return the fault at one point in each of so many equal stretches."""
    seeded = random.Random(f"{fault.__name__} {SEED}")
    return [fault((stretch + seeded.random()) / points, SEED) for stretch in range(points)]


@pytest.fixture(scope="module", params=TRANSPORTS)
def drill(request, tmp_path_factory):
    with drilling(tmp_path_factory.mktemp("drill"), VICTIMS, request.param) as drill:
        yield drill


@pytest.mark.parametrize("fault", [faults.ControllerKilled, faults.CtrlC])
def test_a_fault_of_the_controller(drill, fault):
    stopped = [drill.suffer([each])[0] for each in along_the_run(fault, 8)]
    assert len(set(stopped)) > 3, "the points lie too close together"


@pytest.mark.parametrize("fault", [faults.ConnectionCut, faults.AgentKilled])
def test_a_lost_agent(drill, fault):
    chosen = along_the_run(fault, 3 * VICTIMS)
    stopped = [task for start in range(3) for task in drill.suffer(chosen[start::3])]
    assert len(set(stopped)) > 5, "the points lie too close together"


@pytest.mark.parametrize(
    "fault",
    [
        faults.SshdRestarted,
        faults.DiskFull,
        faults.AptLocked,
        faults.DownloadTruncated,
        faults.ChattyShell,
        faults.BusyBastion,
        faults.SecondAdmin,
        faults.ConnectionStalled,
    ],
)
def test_a_fault_of_a_host(drill, fault):
    stopped = drill.suffer(along_the_run(fault, VICTIMS))
    assert any(stopped) or fault in HARMLESS, "the fault never struck"
