"""How known_values.py computes with JAX."""
# mypy: allow-untyped-defs, allow-untyped-calls
# mypy: disable-error-code="import-not-found, import-untyped"

import glob
import os
import sys
import sysconfig


class Framework:
    title = "JAX"

    def __init__(self, on_gpu):
        if on_gpu:
            refuse_another_toolkit()
        os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"  # or it takes 75% of each GPU
        # A platform that is named must start. Otherwise JAX warns, and goes on with the CPU.
        os.environ["JAX_PLATFORMS"] = "cuda,cpu" if on_gpu else "cpu"
        import jax

        self.jax, self.version = jax, jax.__version__
        self.cpu = jax.devices("cpu")[0]
        self.gpus = [device for device in jax.devices() if device.platform != "cpu"]

    def compute(self, operation, inputs, device):
        import numpy

        jax = self.jax
        left, right = (jax.device_put(numpy.array(values, "float32"), device) for values in inputs)
        if operation == "product":
            result = jax.numpy.matmul(left, right)
        else:
            result = jax.lax.conv(left, right, (1, 1), "VALID")
        return result, result.devices() == {device}


def refuse_another_toolkit():
    """What LD_LIBRARY_PATH has is loaded instead of pip's library of the same name."""
    folders = os.environ.get("LD_LIBRARY_PATH", "").split(":")
    for own in glob.glob(glob.escape(sysconfig.get_path("platlib")) + "/nvidia/*/lib/lib*.so.*"):
        paths = (os.path.join(folder, os.path.basename(own)) for folder in filter(None, folders))
        loaded = next(filter(os.path.exists, paths), own)
        if not os.path.samefile(loaded, own):
            problem = "JAX would load {} instead of its own: take {} out of LD_LIBRARY_PATH"
            sys.exit(problem.format(loaded, os.path.dirname(loaded)))
