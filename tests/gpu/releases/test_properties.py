"""No resolved stack breaks a limit in the data, which other code reads here; ways out resolve."""

import re
from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st
from packaging.requirements import Requirement

from tfprov.gpu.releases.gpus import chips
from tfprov.gpu.releases.model import HostToolchain, Request
from tfprov.gpu.releases.resolver import answer as answer_to
from tfprov.gpu.releases.resolver import resolve
from tfprov.gpu.releases.tables import cudnns, find_release, releases, toolkits

RELEASES = releases()
CHIPS = {chip.capability: chip for chip in reversed(chips())}
SEEDED = settings(max_examples=300, derandomize=True, deadline=None, database=None)


def numbers(version):
    return [int(number) for number in re.findall(r"\d+", str(version))]


def ordered(*versions):
    """An absent limit is open, and a short one covers what it begins."""
    known = [numbers(version) for version in versions if version]
    return all(a[: len(b)] <= b[: len(a)] for a, b in pairwise(known))


@st.composite
def requests(draw):
    """Pins come from releases nearby, so that a good share of the requests can be met."""
    index = draw(st.integers(0, len(RELEASES) - 1))
    nearby = st.sampled_from(RELEASES[max(0, index - 3) : index + 4])

    def sometimes(strategy):
        return draw(strategy) if draw(st.integers(0, 3)) == 3 else None

    return Request(
        tensorflow=RELEASES[index].version,
        route=draw(st.sampled_from(["wheel", "source"])),
        cuda=sometimes(
            nearby.map(lambda release: release.cuda) | st.sampled_from(list(toolkits()))
        ),
        cudnn=sometimes(nearby.map(lambda release: release.cudnn)),
        bazel=sometimes(nearby.map(lambda release: release.bazel)),
        python=sometimes(nearby.flatmap(lambda release: st.sampled_from(release.python))),
        gcc=sometimes(st.sampled_from(["4.8.5", "5.4", "7", "9.3.0", "11.4", "12.2.0", "14"])),
        clang=sometimes(st.sampled_from(["14", "16", "18.1.8", "20"])),
        use_gpu=draw(st.integers(0, 7)) > 0,
        names_compiler=draw(st.booleans()),
        names_capabilities=draw(st.booleans()),
        installs_cuda=draw(st.booleans()),
        driver=sometimes(st.sampled_from(["390.157", "450.51", "470", "535.54.03", "580", "595"])),
        gpus=draw(st.lists(st.sampled_from(list(CHIPS)), max_size=2)),
        machine=HostToolchain(
            pythons=draw(st.lists(st.sampled_from(["3.5", "3.7", "3.11", "3.13"]), max_size=2)),
            gcc=sometimes(st.sampled_from(["4.8.5", "9.4.0", "14.2.0"])),
            glibc=sometimes(st.sampled_from(["2.23", "2.35", "2.43"])),
        ),
    )


def assert_within_limits(request, stack):
    release, toolkit = find_release(stack.tensorflow), toolkits()[stack.cuda]
    cudnn = [run for run in cudnns() if ordered(run.version, stack.cudnn)][-1]
    assert stack.python in release.python
    if stack.source:
        assert ordered(release.bazel_min, stack.bazel, release.bazel_max)
        assert ordered(release.gcc_min, stack.gcc, release.gcc_max)
        assert ordered(release.clang_min, stack.clang, release.clang_max)
    if not request.use_gpu:
        return
    assert ordered(cudnn.cuda_min, stack.cuda, cudnn.cuda_max)
    assert ordered(stack.gcc, toolkit.gcc_max)
    assert ordered(toolkit.driver_floor or toolkit.driver_min, request.driver)
    if stack.source:
        for tool in ("cuda", "cudnn"):
            low, high = getattr(release, f"{tool}_min"), getattr(release, f"{tool}_max")
            assert ordered(low, getattr(stack, tool), high)
            if listed := getattr(release, f"{tool}_downloads"):
                assert (
                    release.may_download_later
                    or release.download_of(tool, getattr(stack, tool)) in listed
                )
    else:
        assert release.gpu_package
        assert ordered(stack.tensorflow, release.wheels_end.get(stack.python))
        assert ordered(release.cuda, stack.cuda, numbers(release.cuda)[0])
        assert ordered(release.cudnn, stack.cudnn, numbers(release.cudnn)[0])
    for gpu in request.gpus:
        chip = CHIPS[gpu := stack.built_as.get(gpu, gpu)]
        assert ordered(chip.cuda_first if stack.source else None, stack.cuda, chip.cuda_last)
        assert ordered(toolkit.gpu_min, gpu, numbers(toolkit.gpu_max)[0])
        assert ordered(cudnn.gpu_min, gpu, numbers(cudnn.gpu_max)[0])
        assert ordered(stack.cudnn, chip.cudnn_last)
        if request.driver:
            assert ordered(chip.branch_first, request.driver, chip.branch_last)
        if not stack.source:
            assert ordered(release.wheel_gpu_min, gpu, release.wheel_gpu_max)
        if stack.cuda_from == "pip" and chip.cudnn_last:
            assert "9.11.0" not in Requirement(stack.constraints[-1]).specifier


def test_no_resolved_stack_breaks_a_limit():
    resolved = []

    @SEEDED
    @given(requests())
    def check(request):
        answer = answer_to(request)
        resolved.append(not answer.conflicts)
        for name in ("cuda", "cudnn", "bazel", "python", "gcc"):
            if getattr(answer.stack, name) is None:  # a build with Clang has no gcc
                assert name == "gcc" and (request.clang or ordered("2.21", request.tensorflow))
                continue
            assert getattr(request, name) in (None, getattr(answer.stack, name))
            assert answer.reasons[name]
        if not answer.conflicts:
            assert_within_limits(request, answer.stack)

    check()
    assert 0.15 < sum(resolved) / len(resolved) < 0.85


def test_every_release_on_every_gpu_is_within_limits_or_a_conflict():
    for release in RELEASES:
        for gpu in CHIPS:
            for route in ("wheel", "source"):
                request = Request(tensorflow=release.version, gpus=[gpu], route=route)
                if not (answer := answer_to(request)).conflicts:
                    assert_within_limits(request, answer.stack)


@SEEDED
@given(requests(), st.booleans())
def test_every_conflict_names_ways_out_and_each_resolves(request, is_pinned):
    request = request if is_pinned else request.model_copy(update={"tensorflow": None})
    for conflict in resolve(request).conflicts[:1]:
        assert conflict.ways_out
        for way in conflict.ways_out:
            assert str(way) in conflict.fix
            taken = Request(**dict(request) | way.changes)
            answer = resolve(taken)
            assert not answer.conflicts
            assert_within_limits(taken, answer.stack)
