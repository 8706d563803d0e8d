"""Which version the toolkit's packages are to have. They work only at the same one."""

from collections.abc import Mapping, Sequence

from tfprov.gpu.driver.rules.evidence import upstream

PACKAGES = (
    *("nvidia-container-toolkit", "nvidia-container-toolkit-base"),
    *("libnvidia-container-tools", "libnvidia-container1"),
)


def fits(version: str, wanted: str | None) -> bool:
    """1.17 stands for any 1.17.x, and 1.17.8 for any revision of it, but not for a candidate."""
    is_release = "~rc" not in version
    return wanted in (None, version) or (
        is_release and f"{upstream(version)}.".startswith(f"{wanted}.")
    )


def is_complete(installed: Mapping[str, str], wanted: str | None) -> bool:
    versions = {installed.get(name) for name in PACKAGES}
    return len(versions) == 1 and all(it and fits(it, wanted) for it in versions)


def common_versions(offered: Mapping[str, Sequence[str]]) -> list[str]:
    first, *others = (offered.get(name, ()) for name in PACKAGES)
    return [version for version in first if all(version in it for it in others)]


def choose(versions: Sequence[str], installed: Mapping[str, str], wanted: str | None) -> str | None:
    """Complete what is there if that will do, or else take the first that fits."""
    fitting = [version for version in versions if fits(version, wanted)]
    return min(fitting, key=lambda it: (it not in installed.values(), "~rc" in it), default=None)
