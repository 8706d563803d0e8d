import json
from importlib import resources
from typing import Any

from tfprov.api.module import Context, Plan
from tfprov.api.plans import together
from tfprov.builtin.files.ensure import ensure_file
from tfprov.gpu.environments.environment import InVenv, Venv
from tfprov.gpu.environments.frameworks import TENSORFLOW
from tfprov.gpu.environments.remote import inspect as venvs
from tfprov.gpu.prefixes.remote import dependents
from tfprov.gpu.releases.model import Stack
from tfprov.gpu.releases.versions import major, series
from tfprov.hosts.host import Host, HostView

SCRIPTS = "tfprov.gpu.environments.scripts"


class VenvCuda(InVenv):
    """Have TensorFlow in a virtual environment load that environment's CUDA, cuDNN and CUPTI.

    They are the ones from pip, from the roles `cuda` and `cudnn`, or in /usr/local/cuda-X.Y.
    It needs no `activate`, and leaves other programs and environments as they are.
    """

    toolkit: dict[str, Any] | None = None
    """The fact `cuda_toolkit`."""
    cudnn: dict[str, Any] | None = None
    """The fact `cudnn_library`."""
    for_wheel: bool = False
    """Whether a TensorFlow is to be installed, which looks for CUDA even without those two."""

    def plan(self, host: HostView, context: Context) -> Plan:
        stack = self.stack
        toolkit = _suitable(self.toolkit, stack.cuda)
        cudnn = _suitable(self.cudnn, stack.cudnn)
        installs_for_gpu = stack.cuda_from != "none" and self.for_wheel
        if self.framework is not TENSORFLOW or not (toolkit or cudnn or installs_for_gpu):
            return Plan()
        found = Venv.made(host, self.path, self.user)
        path = f"{found.ours}/cuda.json"
        earlier = host.as_user(found.user).call(venvs.cuda_settings, found.path)
        settings = _settings(stack, toolkit, cudnn, earlier)
        libraries = ", ".join(settings["cudnn_dirs"] + settings["cuda_dirs"])
        found.claim(host, context, {"CUDA from": "pip" if settings["prefer_pip"] else libraries})
        files = {
            path: json.dumps(settings, indent=2) + "\n",
            f"{found.site}/tfprov_cuda.py": resources.files(SCRIPTS)
            .joinpath("tfprov_cuda.py")
            .read_text(),
            f"{found.site}/tfprov_cuda.pth": "import tfprov_cuda\n",
        }

        def planner(host: HostView, venv: Venv) -> Plan:
            owner = host.as_user(venv.user)
            mode = "go+r" if venv.folder.is_public else None
            plan = together(*(ensure_file(owner, *file, mode=mode) for file in files.items()))
            if (write := plan.apply) is None:
                return Plan()

            def apply(host: Host) -> None:
                host.as_user(venv.user).call(dependents.signpost, venv.path)
                write(host.as_user(venv.user))

            return Plan({"msg": f"point {venv.path} at CUDA"}, apply, plan.diff)

        return found.guarded(host, context, planner)


def _suitable(fact: Any, version: str | None) -> Any:
    """A toolkit from earlier in the run may have been for another environment."""
    return fact if fact and major(fact["version"]) == major(version or fact["version"]) else None


def _settings(stack: Stack, toolkit: Any, cudnn: Any, earlier: dict[str, Any]) -> dict[str, Any]:
    """A play without the toolkits' roles keeps what an earlier one recorded for this CUDA."""
    version = series(toolkit["version"] if toolkit else stack.cuda or "")
    usual = f"/usr/local/cuda-{version}"
    kept = earlier if earlier.get("cuda") == version else {}
    settings = {
        "format": 1,
        "cuda": version,
        "home": usual,
        "data_dir": usual,
        "cuda_dirs": [f"{usual}/lib64", f"{usual}/extras/CUPTI/lib64"],
        "cudnn_dirs": [],
        **kept,
        "prefer_pip": stack.cuda_from == "pip",
    }
    if toolkit:
        settings |= {"home": toolkit["prefix"], "data_dir": toolkit["data_dir"]}
        settings["cuda_dirs"] = toolkit["library_dirs"]
    if cudnn:
        settings["cudnn_dirs"] = [cudnn["library_dir"]]
    return settings
