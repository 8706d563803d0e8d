"""The real time limits of a stalled link: 30 seconds for the controller, 60 for the agent."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.lab.container import wait_until
from tests.lab.lab import TRANSPORTS, Lab
from tests.lab.relay import Relay
from tfprov.errors import Unreachable
from tfprov.hosts.fleet import Become, Fleet

pytestmark = pytest.mark.slow


@pytest.fixture(params=TRANSPORTS)
def lab(request):
    with Lab(request.param) as lab:
        yield lab


def test_both_ends_tell_a_stalled_link_from_a_slow_command(lab):
    node, _ = lab.start(), lab.start("patient")
    with ThreadPoolExecutor(4) as pool, Fleet() as fleet, Relay(node.port) as relay:
        way = {"port": relay.port, "options": ["-oStrictHostKeyChecking=accept-new"]}
        slow = pool.submit(fleet.host(lab.address("patient")).run, ["sleep", "66"])
        uploader = fleet.host(lab.address(**way))
        uploader.stat("/")
        waiting = pool.submit(fleet.host(lab.address(**way), Become()).run, ["sleep", "999"])
        wait_until(lambda: node.run("pgrep -xf 'sleep 999'").succeeded)

        relay.stall()
        sending = pool.submit(uploader.write, "/tmp/big", bytes(50_000_000))
        arriving = pool.submit(fleet.host(lab.address(user="root", **way)).stat, "/")

        assert "not answered for 30 seconds" in str(waiting.exception(45))
        assert isinstance(sending.exception(15), Unreachable)
        assert "does not answer" in str(arriving.exception(15))
        wait_until(lambda: node.run("pgrep python || pgrep -xf 'sleep 999'").failed)
        assert slow.result(30).rc == 0
