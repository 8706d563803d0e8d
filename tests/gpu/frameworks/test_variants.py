"""Which packages count as a variant's own, and which go when the variant changes."""

import pytest

from tfprov.errors import TaskFailed
from tfprov.gpu.environments.frameworks import TENSORFLOW, TORCH
from tfprov.gpu.environments.rules.requirements import Package, unmet
from tfprov.gpu.frameworks.cuda_packages import Clearance, clearance_for
from tfprov.gpu.releases.model import Stack

CUDA_12 = Stack(torch="2.14.1", index="cu126", cuda="12.6", cuda_from="pip")
CUDA_13 = {
    "torch": ["cuda-toolkit[cublas]==13.0.2", "nvidia-cudnn-cu13", "nvidia-nccl-cu13"],
    "cuda-toolkit": ["nvidia-cublas; extra == 'cublas'"],
    **{f"nvidia-{name}": [] for name in ("cublas", "cudnn-cu13", "nccl-cu13", "ml-py")},
}


def packages(requires):
    return {name: Package(version="1.0", requires=needs) for name, needs in requires.items()}


def test_a_build_for_the_cpu_does_not_pass_for_pypis():
    installed = {"torch": Package(version="2.14.1+cpu")}
    assert unmet(TORCH.exactly(["torch==2.14.1"]), [], installed, "3.11") == ["torch"]
    assert TENSORFLOW.exactly(["tensorflow==2.21.0"]) == ["tensorflow==2.21.0"]


def test_the_old_cuda_goes_but_for_what_another_package_needs():
    cleared = clearance_for(CUDA_12, packages(CUDA_13 | {"xgboost": ["nvidia-nccl-cu13"]}))
    assert {*cleared.remove} == CUDA_13.keys() - {"torch", "nvidia-ml-py"}
    assert cleared.reinstall == ("nvidia-nccl-cu13",)


def test_nothing_goes_while_the_cuda_stays():
    stack = Stack(torch="2.14.1", cuda="13.0", cuda_from="pip")
    assert clearance_for(stack, packages(CUDA_13)) == Clearance()


def test_another_frameworks_cudnn_is_not_overwritten():
    jax = {
        "jax": ["jax-cuda13-plugin; extra == 'cuda13'"],
        "jax-cuda13-plugin": ["nvidia-cudnn-cu13; extra == 'with-cuda'"],
    }
    with pytest.raises(TaskFailed, match="would overwrite nvidia-cudnn-cu13 of JAX"):
        clearance_for(CUDA_12, packages(CUDA_13 | jax))
