from typing import Any

from tfprov.api.module import Context, Plan, Result
from tfprov.gpu.releases.model import Dotted
from tfprov.gpu.source.builders import WithReleases, options_of
from tfprov.gpu.source.modules.tf_source_survey import release_of
from tfprov.gpu.source.rules.compiler import gcc_to_provide
from tfprov.gpu.toolkits.compilers import GccSearch
from tfprov.hosts.host import HostView


class TfSourceGcc(WithReleases):
    """Finds or installs a gcc that suits a build, unless the user or Bazel brings the compiler.

    Defines `tf_source_gcc`, its path. The system's default compiler stays as it is.
    """

    options: dict[str, Any]
    """The role's variables, without `tf_source_` before their names."""
    toolkit: dict[str, Any] | None = None
    """The fact `cuda_toolkit`, whose host compiler is taken if there is one."""
    version: Dotted | None = None
    """The gcc to use. Unset, any that suits TensorFlow and its CUDA."""

    def plan(self, host: HostView, context: Context) -> Plan:
        need = gcc_to_provide(self.stack, release_of(self), options_of(self.options), self.version)
        for_nvcc = (self.toolkit or {}).get("cc")
        if need is None or for_nvcc:
            return Plan(_fact(for_nvcc))
        search = GccSearch(need, lambda paths: _fact(paths.cc), "Name one in tf_source_compiler.")
        return search.plan(host, context)


def _fact(path: str | None) -> Result:
    return {"ansible_facts": {"tf_source_gcc": path}}
