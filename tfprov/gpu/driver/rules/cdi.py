"""CDI specifications that still describe an earlier driver."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from tfprov.gpu.driver.rules.evidence import Evidence
from tfprov.gpu.driver.rules.repairs import Finding, LoadModule, RefreshCdi

STALE = "container-cdi-out-of-date"


def stale_specs(evidence: Evidence, earlier: Sequence[Finding]) -> Iterator[Finding]:
    """nvidia-ctk asks the loaded module, so the repair comes after those of a broken driver."""
    version = evidence.library_version
    broken = next((it for it in earlier if it.severity == "broken"), None)
    loads = broken and any(isinstance(it, LoadModule) for it in broken.repairs[:1])
    if not (version and evidence.own_gpus) or (broken and not loads):
        return
    for spec in evidence.cdi_specs:
        if not (fault := spec.fault(version)):
            continue
        problem = f"containers cannot use {spec.path}, which {fault}"
        by_hand = f"run `nvidia-ctk cdi generate --output={spec.path}`"
        refresh = RefreshCdi(spec, version)
        if not evidence.has_nvidia_ctk:
            by_hand = "apply the role nvidia_container_toolkit, or delete the file"
            yield Finding(STALE, "advice", problem, (), by_hand)
        elif broken:
            repairs = (*broken.repairs, refresh)
            yield replace(broken, cause=STALE, problem=problem, repairs=repairs)
        else:
            yield Finding(STALE, "broken", problem, (refresh,), by_hand)
