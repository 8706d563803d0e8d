"""The roles `pytorch` and `jax`, with stand-ins. `make test-frameworks` has more."""

import pytest

from tests.gpu.environments.test_shared_folders import start_job
from tests.gpu.frameworks.indexes import JAX, TORCH
from tests.gpu.frameworks.wheelhouse import AMPERE, PASCAL, imports, installed


@pytest.mark.parametrize(
    ("role", "package", "venv", "broken"),
    [("pytorch", "torch", TORCH, "2.14.0"), ("jax", "jax", JAX, "0.10.1")],
    ids=["pytorch", "jax"],
)
def test_converges_waits_for_a_job_and_rolls_back(project, start_host, role, package, venv, broken):
    host = start_host(cards=[AMPERE])
    project.play(roles=[role])
    wanted = project.converge(
        lambda: installed(host, venv),
        drift=lambda: host.sh(f"rm -r {venv}/lib/*/site-packages/{package}-*"),
    )
    assert "nvidia_cudnn_cu13" in wanted
    assert imports(host) == 2

    job, change = start_job(host, f"{venv}/bin/python"), ["-e", f"{role}_version={broken}"]
    assert "in use by admin's python" in project.apply(*change, expect=75).output
    host.sh(f"kill {job}")
    output = project.apply(*change, expect=2).output
    assert "Illegal instruction" in output and "left as it was" in output
    assert installed(host, venv) == wanted

    output = project.apply("-e", "venv_state=absent").output
    assert not host.file(venv).exists, output


def test_a_shared_folder_serves_pascal_and_ampere(lab, project, start_host):
    homes = lab.shared_homes()
    new, old = start_host("new", [AMPERE], binds=homes), start_host("old", [PASCAL], binds=homes)
    project.play(roles=["pytorch", "jax"])
    project.apply()
    assert installed(new, TORCH)["torch"] == "2.14.1+cu126"
    assert installed(new, JAX)["nvidia_cudnn_cu12"] == "9.10.2"
    assert (imports(new), imports(old)) == (2, 2)
