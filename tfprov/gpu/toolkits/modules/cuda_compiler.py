from dataclasses import asdict

from tfprov.api.module import Context, Module, Plan, Result, Text
from tfprov.errors import TaskFailed
from tfprov.gpu.prefixes.remote.inspect import planted_by
from tfprov.gpu.releases.model import Dotted, Stack
from tfprov.gpu.toolkits.compilers import CompilerPaths, GccSearch
from tfprov.gpu.toolkits.facts import Toolkit, check_for_nvcc
from tfprov.gpu.toolkits.rules.gcc import GccNeed
from tfprov.hosts.host import HostView

WAY_OUT = "Name one in cuda_host_compiler, or, for a prebuilt wheel, set cuda_profile to runtime."


class CudaCompiler(Module):
    """Finds or installs a g++ that nvcc accepts, and adds it to the fact `cuda_toolkit`.

    The system's default compiler stays as it is.
    """

    stack: Stack
    """The fact `tensorflow_stack`."""
    toolkit: Toolkit
    """The fact `cuda_toolkit`."""
    compiler: Text = "auto"
    """The path of a compiler to use, or `conda` for conda-forge's even if the host's would do."""
    version: Dotted | None = None
    """The gcc to use. Unset, any that suits both nvcc and the TensorFlow to be built."""

    def plan(self, host: HostView, context: Context) -> Plan:
        if self.compiler in ("auto", "conda"):
            need = GccNeed.of(self.stack, self.toolkit.version, self.version)
            search = GccSearch(need, self._fact, WAY_OUT)
            return search.plan(host, context, only_conda=self.compiler == "conda")
        path = host.expand(self.compiler)
        if not path.startswith("/") or not host.stat(path, follow=True):
            raise TaskFailed(f"cuda_host_compiler is auto, conda or a path; {path} is none")
        if stranger := host.call(planted_by, path):
            raise TaskFailed(f"root does not run {path}, since {stranger} could replace it")
        return Plan(self._fact(CompilerPaths.beside(path)))

    def _fact(self, paths: CompilerPaths) -> Result:
        check_for_nvcc(paths.cxx)
        variables = self.toolkit.environment | {"CUDAHOSTCXX": paths.cxx}
        # nvcc reads this from CUDA 11.5, and splits it at every space.
        if paths.cxx != "/usr/bin/g++" and " " not in paths.cxx:
            variables["NVCC_PREPEND_FLAGS"] = f"-ccbin {paths.cxx}"
        return self.toolkit.model_copy(update={**asdict(paths), "environment": variables}).fact
