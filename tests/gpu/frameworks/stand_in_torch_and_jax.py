"""Packaged as `torch` and as `jax`: what their proofs use of them, with make-believe GPUs.

A host's /etc/stand-in.json says how many GPUs it has, their capability, and what goes wrong.
"""

import json
import os
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np

SETTINGS = json.loads(Path("/etc/stand-in.json").read_text())
BUILT_FOR = ["sm_75", "sm_80", "sm_120", "compute_120"]
with open(f"/tmp/imports-{os.getuid()}", "a") as log:
    log.write(os.environ.get("CUDA_VISIBLE_DEVICES", "all") + "\n")


class Device(NamedTuple):
    platform: str
    number: int = 0


class Array:
    def __init__(self, values, device):
        self.values, self.device = np.array(values), device
        self.tolist, self.devices = self.values.tolist, lambda: {device}


def _result(values, device):
    fault = SETTINGS.get("fault") if device.platform != "cpu" else None
    if fault == "memory":
        raise RuntimeError("CUDA error: out of memory")
    return Array(values + (fault == "wrong"), Device("cpu") if fault == "cpu" else device)


def matmul(left, right):
    return _result(left.values @ right.values, left.device)


def _conv(images, filters, *_):
    windows = np.lib.stride_tricks.sliding_window_view(images.values, (3, 3), (2, 3))
    return _result(np.einsum("nchwyx,ocyx->nohw", windows, filters.values), images.device)


def _count():
    shown = os.environ.get("CUDA_VISIBLE_DEVICES")
    return SETTINGS["gpus"] if shown is None else sum(map(str.isdigit, shown.split(",")))


def devices(platform=None):
    assert os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] == "false"
    gpus = [Device("gpu", number) for number in range(_count())]
    return gpus if gpus and platform is None else [Device("cpu")]


device, tensor, device_put = Device, Array, Array
numpy = SimpleNamespace(matmul=matmul)
lax = SimpleNamespace(conv=_conv)
nn = SimpleNamespace(functional=SimpleNamespace(conv2d=_conv))
cuda = SimpleNamespace(
    init=lambda: None,
    device_count=_count,
    get_device_capability=lambda _: tuple(SETTINGS.get("capability", (8, 6))),
    get_arch_list=lambda: BUILT_FOR,
)
