import pytest

from tests.role_install.galaxy_server import serving_galaxy


@pytest.fixture(autouse=True)
def galaxy(project):
    """No test may fall back on the default server."""
    with serving_galaxy() as server:
        project.env["ANSIBLE_GALAXY_SERVER"] = server.url
        yield server
