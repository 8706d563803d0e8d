import pytest

from tests.lab.cache import conda_environment
from tests.lab.lab import TRANSPORTS, Lab
from tfprov.hosts.fleet import Address, Fleet


class Terminal:
    """A user with answers ready, who notes each question."""

    def __init__(self):
        self.answers, self.questions = [], []

    def secret(self, question):
        self.questions.append(question)
        return self.answers.pop(0)

    confirm = secret


@pytest.fixture(autouse=True)
def _no_ssh_agent(monkeypatch):
    for name in ("SSH_AUTH_SOCK", "SSH_ASKPASS"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(params=TRANSPORTS)
def lab(request):
    with Lab(request.param) as lab:
        yield lab


@pytest.fixture
def terminal():
    return Terminal()


@pytest.fixture
def fleet():
    with Fleet() as fleet:
        yield fleet


@pytest.fixture(scope="session")
def oldest_python():
    return str(conda_environment("python=3.5") / "bin/python")


@pytest.fixture(params=["system", "3.5"])
def local_address(request):
    python = request.getfixturevalue("oldest_python") if request.param == "3.5" else None
    return Address("here", "local", python=python)


@pytest.fixture
def here(fleet, local_address):
    """This machine, through the system's Python and through the oldest that we support."""
    return fleet.host(local_address)
