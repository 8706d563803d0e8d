"""Hosts with stand-ins for PyTorch and JAX. PyTorch's own index is a local server."""

from pathlib import Path

import pytest

from tests.gpu.frameworks import wheelhouse
from tests.gpu.frameworks.wheelhouse import PASCAL, behave, build_wheel
from tests.support.web import serving

STAND_IN = Path(__file__).with_name("stand_in_torch_and_jax.py").read_text()
FOR_PASCAL = STAND_IN + "BUILT_FOR = ['sm_50', 'sm_60', 'sm_80']"
TORCH, JAX = "/home/admin/venvs/pytorch", "/home/admin/venvs/jax"
PINS = {"pytorch_version": "2.14", "jax_version": "0.10.2"}


@pytest.fixture
def requests():
    return []


@pytest.fixture
def index(lab, requests):
    """PyTorch's own index, behind a login. PyPI's stand-in is the folder `simple` beside it."""
    site = lab.folder / "site"
    (site / "simple").mkdir(parents=True)
    for variant, code, needs in [
        ("cpu", STAND_IN, []),
        ("cu126", FOR_PASCAL, ["nvidia-cudnn-cu12"]),
    ]:
        folder = site / "locked" / variant
        build_wheel(folder / "torch", "torch", f"2.14.1+{variant}", code, ["numpy", *needs])
        build_wheel(folder / "torchvision", "torchvision", f"0.29.1+{variant}", "", ["torch"])
    with serving(site, requests) as url:
        yield url


@pytest.fixture
def start_host(lab, project, index):
    def start(name="node", cards=(), **options):
        folder = lab.folder / "wheels"
        build_wheel(folder, "torch", "2.14.1", STAND_IN, ["numpy", "nvidia-cudnn-cu13"])
        build_wheel(folder, "torch", "2.14.0", "raise SystemExit('Illegal instruction')")
        build_wheel(folder, "torchvision", "0.29.1", requires=["torch"])
        build_wheel(folder, "lightning", "1.0", requires=["torchvision"])
        build_wheel(folder, "nvidia-cudnn-cu13", "9.24.0")
        plugins = [f"jax-cuda{cuda}-plugin; extra == 'cuda{cuda}'" for cuda in (12, 13)]
        build_wheel(folder, "jax", "0.10.2", STAND_IN, ["numpy", *plugins])
        build_wheel(folder, "jax", "0.10.1", "raise SystemExit('Illegal instruction')", plugins)
        for cuda in (12, 13):
            build_wheel(folder, f"jax-cuda{cuda}-plugin", "0.10.2", "", [f"nvidia-cudnn-cu{cuda}"])
        host = wheelhouse.start(lab, name, cards, **options)
        host.sh(f"sed -i 's|no-index=true|index-url={index}/simple|' /etc/pip.conf")
        if PASCAL in cards:
            behave(host, gpus=len(cards), capability=[6, 1])
        lab.enrol(project)
        with_login = index.replace("//", "//admin:sesame@")
        project.write({"group_vars/all.yml": {"pytorch_index": f"{with_login}/locked", **PINS}})
        return host

    return start
