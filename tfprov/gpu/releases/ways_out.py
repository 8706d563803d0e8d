"""Finds changes to a request that end all its conflicts, by resolving each one."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from packaging.version import Version

from tfprov.gpu.releases.gpus import chips, with_capability
from tfprov.gpu.releases.model import Request, Resolution, Stack, WayOut
from tfprov.gpu.releases.prebuilt_tables import PrebuiltRelease, prebuilt_releases
from tfprov.gpu.releases.tables import cudnns, find_release, find_toolkit, releases, toolkits
from tfprov.gpu.releases.versions import below, major, parts, series

Changes = dict[str, Any]
TOOLS = ("python", "bazel", "gcc", "clang", "driver", "cuda", "cudnn")
OF_WHEELS = {"wheel", "cpu", "glibc", "gpu"}
"""What a prebuilt wheel settles, and a build does not."""


@dataclass(frozen=True)
class Search:
    request: Request
    resolution: Resolution
    """The answer to the request, with its conflicts."""
    resolve: Callable[[Request], Resolution]

    def ways_out(self) -> list[WayOut]:
        """Return a way for each side that has one. To give up a GPU is the last resort."""
        sides, framework = _sides(self.resolution), self.request.framework
        same_release: list[list[Changes]] = [
            *([{tool: one} for one in self._versions(tool)] for tool in TOOLS if tool in sides),
            [{framework: patch} for patch in self._patches()],
            self._older_capabilities(),
            [{"route": "source"}] if self._can_be_built and sides & OF_WHEELS else [],
        ]
        other_releases: list[Changes] = [{framework: version} for version in self._releases()]
        found = (
            self._first_of_each(same_release, self._alone)
            or self._first_of_each(same_release, self._with_more)[:1]
        )
        found += self._first_of_each([other_releases], self._alone)
        for changes in (other_releases, self._fewer_gpus(other_releases)):
            found = found or self._first_of_each([changes], self._with_more)
        return [WayOut(changes=changes) for changes in found]

    @property
    def _can_be_built(self) -> bool:
        return self.request.route == "wheel" and self.request.framework == "tensorflow"

    @staticmethod
    def _first_of_each(
        groups: Iterable[Iterable[Changes]], attempt: Callable[[Changes], Changes | None]
    ) -> list[Changes]:
        firsts = (next(filter(None, map(attempt, group)), None) for group in groups)
        return [changes for changes in firsts if changes]

    def _after(self, changes: Changes) -> Resolution:
        held = {self.request.framework: self.request.version or self.resolution.stack.version}
        return self.resolve(self.request.model_copy(update=held | changes))

    def _alone(self, changes: Changes) -> Changes | None:
        return None if self._after(changes).conflicts else changes

    def _with_more(self, changes: Changes) -> Changes | None:
        """Replace the pins that still conflict with what the resolver would choose for them."""
        freed: Changes = {}
        while (resolution := self._after(changes | freed)).conflicts:
            blamed = (tool for tool in TOOLS if tool in _sides(resolution))
            pinned = (tool for tool in blamed if getattr(self.request, tool))
            tool = next((tool for tool in pinned if tool not in changes | freed), None)
            if tool is None:
                return None
            freed[tool] = None
        more = {tool: _chosen(resolution.stack, tool) for tool in freed}
        for tool in freed:
            fewer = {other: more[other] for other in more if other != tool}
            more = fewer if self._alone(changes | fewer) else more
        return self._alone(changes | more)

    def _versions(self, tool: str) -> Sequence[str | None]:
        """Return what to try for a tool, the best first."""
        stack, request = self.resolution.stack, self.request
        release = find_release(stack.tensorflow or "0", request.entries)
        if tool == "gcc":
            toolkit = find_toolkit(stack.cuda or "")
            limits = (stack.gcc_max, stack.gcc_min, toolkit.gcc_max if toolkit else None)
            return _by_distance(filter(None, limits), request.gcc)
        if tool == "clang":  # None: with the compiler that tfprov chooses
            return [*filter(None, (stack.clang_max, stack.clang_min)), None]
        if tool == "driver":
            known = filter(None, map(with_capability, request.gpus))
            ends = {end for chip in known for end in (chip.branch_first, chip.branch_last) if end}
            return [one for one in (stack.driver_min, *map(str, sorted(ends))) if one]
        if tool == "python":
            usable = release.python if release and request.route != "file" else ()
            return _by_distance(usable, stack.python)
        tested = [getattr(release, tool)] if release else []
        if tool == "bazel":
            return tested
        listed = list(toolkits()) if tool == "cuda" else [run.offer for run in cudnns()]
        listed += map(series, release.downloads(tool) if release else ())
        nearest = _by_distance(listed + tested, getattr(stack, tool))
        # The tested version is the best cure where the release itself objects.
        objects = any(one.between == ("tensorflow", tool) for one in self.resolution.conflicts)
        return tested + nearest if objects else nearest

    def _patches(self) -> list[str]:
        stack = self.resolution.stack
        release = find_release(stack.tensorflow or "0", self.request.entries)
        if release is None or self.request.route != "wheel":
            return []
        ends = (release.wheels_end.get(series(stack.python or "")), release.last_wheel)
        return [patch for patch in ends if patch and series(patch) == release.version]

    def _releases(self) -> list[str]:
        """The user's own wheel is of one release, and tools alone are of none."""
        if self.request.route in ("file", "tools"):
            return []
        return self._nearest(release.version for release in releases(self.request.entries))

    def _nearest(self, known: Iterable[str]) -> list[str]:
        stable = [version for version in known if not Version(version).is_prerelease]
        own = series(self.resolution.stack.version or "")
        return [version for version in _by_distance(stable, own) if version != own]

    def _older_capabilities(self) -> list[Changes]:
        """Code for an older GPU runs on the later ones of its major, but its driver may not."""
        if not self.request.names_capabilities or "driver" in _sides(self.resolution):
            return []
        gpus = self.request.gpus
        return [
            {"gpus": tuple(dict.fromkeys(chip.capability if one == gpu else one for one in gpus))}
            for gpu in gpus
            for chip in reversed(chips())
            if major(chip.capability) == major(gpu) and below(chip.capability, gpu)
        ]

    def _fewer_gpus(self, other_releases: list[Changes]) -> Iterator[Changes]:
        """Leave out the oldest GPUs, else the newest, else all."""
        gpus = tuple(sorted(set(self.request.gpus), key=parts))
        cuts = range(1, len(gpus))
        for some in [*(gpus[cut:] for cut in cuts), *(gpus[:-cut] for cut in cuts)]:
            yield {"gpus": some}
        if self.request.route != "tools":
            for release in [{}, *other_releases]:
                yield release | {"use_gpu": False}


class PrebuiltSearch(Search):
    """The same search among the releases and variants of PyTorch or JAX."""

    @property
    def _known(self) -> list[PrebuiltRelease]:
        return prebuilt_releases(self.request.framework, self.request.entries)

    @property
    def _release(self) -> str:
        version: str = getattr(self.resolution.stack, self.request.framework)
        return version

    def _versions(self, tool: str) -> Sequence[str | None]:
        if tool == "driver":
            return super()._versions(tool)
        release = [one for one in self._known if not below(self._release, one.version)][-1]
        if tool == "python":
            return _by_distance(release.python, self.resolution.stack.python)
        return _by_distance(release.cuda, self.request.cuda) if self.request.cuda else []

    def _patches(self) -> list[str]:
        """Its own comes first, for a user who has named the variant too."""
        own = series(self._release)
        others = [one.version for one in self._known[::-1] if series(one.version) == own]
        return [self._release, *others]

    def _releases(self) -> list[str]:
        return self._nearest(series(one.version) for one in self._known)

    def _fewer_gpus(self, other_releases: list[Changes]) -> Iterator[Changes]:
        """Rather another release for some of the GPUs than the CPU alone."""
        fewer = list(super()._fewer_gpus(other_releases))
        some = [changes for changes in fewer if "gpus" in changes]
        yield from some
        yield from (release | changes for changes in some for release in other_releases)
        yield from fewer[len(some) :]


def _sides(resolution: Resolution) -> set[str]:
    return {side for conflict in resolution.conflicts for side in conflict.between}


def _chosen(stack: Stack, tool: str) -> str | None:
    limits = {"driver": stack.driver_min, "clang": stack.clang_max or stack.clang_min}
    return limits[tool] if tool in limits else getattr(stack, tool)


def _by_distance(versions: Iterable[str], origin: str | None) -> list[str]:
    """Of two that are as many steps away, the later comes first."""
    here = series(origin or "")
    known = set(versions)
    steps = sorted(known | {here}, key=parts)
    return sorted(
        known, key=lambda one: (abs(steps.index(one) - steps.index(here)), -steps.index(one))
    )
