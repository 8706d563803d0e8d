"""Answers a request: with its release, or the newest that fits, and with ways out of a conflict."""

from packaging.version import Version

from tfprov.errors import InputError
from tfprov.gpu.releases.choices import choose
from tfprov.gpu.releases.model import Conflict, Request, Resolution, WayOut
from tfprov.gpu.releases.prebuilt import choose_prebuilt
from tfprov.gpu.releases.tables import find_release, releases
from tfprov.gpu.releases.versions import below, series
from tfprov.gpu.releases.ways_out import PrebuiltSearch, Search


def resolve(request: Request) -> Resolution:
    """Raise InputError if there is no such release; return any other obstacle as a conflict."""
    resolution = answer(request)
    if not resolution.conflicts:
        return resolution
    search = Search if request.framework == "tensorflow" else PrebuiltSearch
    ways = tuple(search(request, resolution, answer).ways_out())
    conflicts = tuple(
        conflict.model_copy(update={"ways_out": ways, "fix": _fix(conflict.fix, ways)})
        for conflict in resolution.conflicts
    )
    return resolution.model_copy(update={"conflicts": conflicts})


def _fix(advice: str, ways: tuple[WayOut, ...]) -> str:
    changes = ", or ".join(str(way) for way in ways if not way.is_another_release)
    nearest = [f"{way} is the nearest release that fits" for way in ways if way.is_another_release]
    return ". ".join(filter(None, [advice, changes and f"Use {changes}", *nearest]))


def answer(request: Request) -> Resolution:
    """Resolve without the search for ways out, which takes some hundred answers."""
    if request.framework != "tensorflow":
        return choose_prebuilt(request)
    if request.route == "tools":
        return choose(request, None)
    if request.tensorflow is None:
        return _newest_that_fits(request)
    release = find_release(request.tensorflow, request.entries)
    return choose(request, release) if release else _beyond_the_data(request, request.tensorflow)


def _newest_that_fits(request: Request) -> Resolution:
    known = releases(request.entries)[::-1]
    answers = (choose(request, one) for one in known if not Version(one.version).is_prerelease)
    return next((one for one in answers if not one.conflicts), None) or choose(request, known[0])


def _beyond_the_data(request: Request, version: str) -> Resolution:
    """A later release stands on the user's pins, and otherwise on the newest known one."""
    known = releases(request.entries)
    newest = known[-1].version
    if not below(newest, version):
        if request.route == "file":
            return choose(request, None)
        later = next(release.version for release in known if below(version, release.version))
        raise InputError(f"tfprov knows no TensorFlow {version}", hint=f"The next one is {later}.")
    needed = [] if request.route == "file" else ["python"]
    if request.route == "source":
        needed += ["bazel", "cuda", "cudnn"] if request.use_gpu else ["bazel"]
    pins = request.model_dump(include={"python", "bazel", "cuda", "cudnn"}, exclude_none=True)
    if request.python:
        pins["python"] = [series(request.python)]
    entries = (*request.entries, {"version": series(version), **pins})
    resolution = answer(request.model_copy(update={"entries": entries}))
    reasons = {
        name: f"as for TensorFlow {newest}" if f"TensorFlow {series(version)}" in reason else reason
        for name, reason in resolution.reasons.items()
    }
    resolution = resolution.model_copy(update={"reasons": reasons})
    unknown = f"TensorFlow {version} is newer than tfprov's data, which ends at {newest}"
    if missing := [name for name in needed if name not in pins]:
        fix = f"Pin {', '.join(missing)}, or describe the release in `tensorflow_releases`"
        conflict = Conflict(between=("tensorflow", "data"), problem=unknown, fix=fix)
        return resolution.model_copy(update={"conflicts": (conflict,)})
    note = f"{unknown}: what you did not pin is taken from that release"
    return resolution.model_copy(update={"notes": (note, *resolution.notes)})
