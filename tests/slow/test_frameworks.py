"""The first test has real PyTorch, JAX and TensorFlow, on the CPU. The others use stand-ins."""

import subprocess
import sys

import pytest

from tests.gpu.frameworks.indexes import JAX, STAND_IN, TORCH, index, requests, start_host
from tests.gpu.frameworks.wheelhouse import AMPERE, PASCAL, behave, build_wheel, imports, installed
from tests.support.web import serving

__all__ = ["index", "requests", "start_host"]

pytestmark = [pytest.mark.slow, pytest.mark.timeout(3600)]
REAL = "2.13.0"
PRODUCTS = {
    "tensorflow": "import tensorflow as tf; print(int(tf.reduce_sum(tf.ones([6, 7]))))",
    "pytorch": "import torch; print(int(torch.ones(6, 7).sum()))",
    "jax": "import jax.numpy as jnp; print(int(jnp.ones((6, 7)).sum()))",
}


@pytest.fixture
def real_index(tmp_path):
    """Serve the CPU build, which this machine's pip must be set up to find."""
    download = [sys.executable, "-m", "pip", "download", "--no-deps", "--python-version", "3.11"]
    folder = tmp_path / "whl/cpu/torch"
    subprocess.run([*download, "--dest", folder, f"torch=={REAL}+cpu"], check=True)
    with serving(tmp_path) as url:
        yield f"{url}/whl"


def test_three_frameworks_compute_on_one_host(lab, project, real_index):
    host = lab.start()
    host.sh("printf '[install]\\ncompile = no\\n' >>/etc/pip.conf")  # half of an install's time
    lab.enrol(project, user="student")
    variables = {"pytorch_version": REAL, "pytorch_index": real_index, "tensorflow_version": "2.21"}
    project.play(
        roles=["pytorch", {"role": "wheel", "wheel_package": "tensorflow-cpu"}, "jax"],
        vars=variables,
    )
    output = project.apply().output
    for name, code in PRODUCTS.items():
        assert f"/home/student/venvs/{name} computes on CPU:0" in output
        assert host.sh(f"cd; venvs/{name}/bin/python -c '{code}'", "student") == "42"
    assert installed(host, "/home/student/venvs/pytorch")["torch"] == f"{REAL}+cpu"
    assert not project.apply().changed


def install_by_hand(host, venv, *packages):
    host.sh(f"python3 -m venv {venv}; {venv}/bin/pip install {' '.join(packages)}", "admin")


def test_each_framework_keeps_to_its_own_pins_and_folder(project, start_host):
    host = start_host()
    loop = {"include_role": {"name": "{{ item }}"}, "loop": ["pytorch", "jax"]}
    variables = {"tensorflow_version": "2.20", "cuda_version": "12.5"}
    project.play(
        loop,
        {"assert": {"that": "tensorflow_stack.tensorflow == '2.20.0'"}},
        roles=["pytorch", "wheel", "jax"],
        vars=variables,
    )
    assert "sesame" not in project.apply("-vvv").output
    assert installed(host, TORCH).keys() == {"torch", "numpy"}
    assert installed(host, TORCH)["torch"] == "2.14.1+cpu"
    assert installed(host, JAX).keys() == {"jax", "numpy"}
    assert installed(host).keys() == {"tensorflow", "numpy", "helper"}
    assert "its own venv_path" in project.apply("-e", "venv_path=~/one", expect=2).output

    project.play(roles=[{"role": "venv", "venv_path": TORCH, "venv_packages": ["lightning"]}])
    project.apply()
    assert installed(host, TORCH)["torchvision"] == "0.29.1+cpu"


def test_a_build_without_code_for_the_card_is_put_right(project, start_host):
    host = start_host(cards=[PASCAL])
    install_by_hand(host, TORCH, "torch", "torchvision")
    install_by_hand(host, JAX, "'jax[cuda13]'")
    project.play(roles=["pytorch", "jax"])
    unpinned = ["-e", "pytorch_version= jax_version="]
    project.apply(*unpinned)
    torch, jax = installed(host, TORCH), installed(host, JAX)
    assert (torch["torch"], torch["torchvision"]) == ("2.14.1+cu126", "0.29.1+cu126")
    assert "nvidia_cudnn_cu12" in torch and jax["nvidia_cudnn_cu12"] == "9.10.2"
    assert not [name for name in (*torch, *jax) if "13" in name]

    host.write({"/sys/bus/pci/devices/0000:01:00.0/device": AMPERE})  # which they fit too
    assert not project.apply(*unpinned).changed


def test_every_gpu_must_compute(lab, project, start_host):
    for address in ("0000:01:00.0", "0000:02:00.0"):
        (lab.folder / "driver/nvidia/gpus" / address).mkdir(parents=True)
    host = start_host(cards=[PASCAL, AMPERE], binds={"/proc/driver": lab.folder / "driver"})
    behave(host, gpus=2)
    project.play(roles=["pytorch", "jax"], vars={"pytorch_gpus": "8.6"})
    output = project.apply().output
    assert "pytorch computes on CPU:0, GPU:0; the GPU at 0000:01:00.0 is left out" in output
    assert "jax computes on CPU:0, GPU:0, GPU:1" in output
    assert host.sh("cat /tmp/imports-*").split() == ["1", "all"]

    host.sh(f"rm {TORCH}/.tfprov/proofs/* {JAX}/.tfprov/proofs/*")
    host.spawn("touch /dev/nvidia0; exec sleep 600 </dev/nvidia0")
    for role, settings, message in [
        ("pytorch", {"capability": [6, 1]}, "has no code for capability 6.1"),
        ("pytorch", {"fault": "cpu"}, "did not run the product on gpu:0"),
        ("pytorch", {"fault": "memory"}, "no memory left for the proof"),
        ("jax", {"gpus": 0}, "JAX can use 0 of this host's 2 GPUs"),
        ("jax", {"fault": "wrong"}, "JAX's product on gpu:0 is wrong"),
    ]:
        behave(host, **{"gpus": 2} | settings)
        project.play(roles=[role], vars={"pytorch_gpus": "8.6"})
        assert message in project.apply("-b", expect=75 if "memory" in message else 2).output

    behave(host, gpus=2)
    own = f"{JAX}/lib/python3.11/site-packages/nvidia/cublas/lib"
    host.write({f"{folder}/libcublas.so.12": "" for folder in (own, "/opt/cuda")})
    project.play(roles=["jax"], environment={"LD_LIBRARY_PATH": "/opt/cuda"})
    assert "take /opt/cuda out of LD_LIBRARY_PATH" in project.apply(expect=2).output


@pytest.mark.parametrize("is_served", [False, True])
def test_the_labs_mirror_spares_the_index(lab, project, start_host, index, requests, is_served):
    host, mirror = start_host(), lab.folder / "site/mirror"
    wheel = build_wheel(mirror, "torch", "2.14.1+cpu", STAND_IN, ["numpy"])
    wheel.rename(mirror / "torch-2.14.1+cpu-cp311-cp311-manylinux_2_28_x86_64.whl")
    project.play(
        roles=["pytorch"], vars={"tfprov_mirror": f"{index}/mirror" if is_served else str(mirror)}
    )
    project.apply()
    assert installed(host, TORCH)["torch"] == "2.14.1+cpu"
    assert not [request for request in requests if "/locked" in request]
    assert not host.file(f"{TORCH}/.tfprov/mirrored").exists

    project.apply("-e", "venv_packages=torchvision")  # which the mirror lacks
    assert installed(host, TORCH)["torchvision"] == "0.29.1+cpu"


def test_the_index_is_asked_through_the_proxy(project, start_host, index):
    host, seen = start_host(), []
    with serving(project.folder, seen) as proxy:  # which has nothing
        project.play(roles=["pytorch"], vars={"tfprov_proxy": proxy})
        project.apply(expect=2)
    assert f"GET {index}/locked/cpu/torch/" in seen
    assert "torch" not in installed(host, TORCH)  # though PyPI's variant was at hand


@pytest.mark.parametrize("cards", [[PASCAL], [AMPERE]], ids=["Pascal", "an older driver"])
def test_a_shared_folder_serves_hosts_outside_the_play(lab, project, start_host, cards):
    homes = lab.shared_homes()
    new, old = start_host("new", [AMPERE], binds=homes), start_host("old", cards, binds=homes)
    if cards == [AMPERE]:
        old.write({"/sys/module/nvidia/version": "550.144.03"})
    project.play(roles=["pytorch", "jax"])
    project.apply("-l", "new")
    assert installed(new, TORCH)["torch"] == "2.14.1+cu126"
    assert "jax_cuda12_plugin" in installed(new, JAX)
    before = installed(new, TORCH), installed(new, JAX)
    assert project.apply().output.count("computes on CPU:0, GPU:0") >= 2
    assert (installed(old, TORCH), installed(old, JAX)) == before
    assert (imports(new), imports(old)) == (2, 2)
