"""The resolver's answers to real cases, among them each version conflict in the guides."""

import pytest

from tfprov.errors import InputError
from tfprov.gpu.releases.gpus import Gpu
from tfprov.gpu.releases.model import HostToolchain, Request
from tfprov.gpu.releases.resolver import resolve
from tfprov.gpu.releases.tables import find_release, releases
from tfprov.values import SourceFloat

PASCAL, AMPERE = Gpu(address="1", device="1b06"), Gpu(address="2", device="2204")


def ask(text, **more):
    pins = dict(pin.split("=") for pin in text.split())
    gpus = pins.pop("gpu").split(",") if "gpu" in pins else ()
    return resolve(Request(**pins, gpus=gpus, **more))


@pytest.mark.parametrize(
    ("asked", "expected"),
    [
        ("tensorflow=2.15", "tensorflow=2.15.1 python=3.11 bazel=6.1.0 cuda=12.2 cudnn=8.9"),
        ("tensorflow=2.15", "gcc_max=12 driver_min=535.54.03"),
        ("tensorflow=2.15.0", "tensorflow=2.15.0"),
        ("tensorflow=v2.1", "tensorflow=2.1.4 cuda=10.1"),
        ("tensorflow=2.10", "tensorflow=2.10.1 cuda=11.2 gcc=9 gcc_max=10"),
        ("tensorflow=2.0.0a0", "bazel=0.23.0 cudnn=7.5"),
        ("tensorflow=2.0.0", "bazel=0.26.1"),
        ("tensorflow=2.4 gpu=8.6", "cuda=11.1"),
        ("tensorflow=2.4 gpu=8.6 route=wheel", "cuda=11.0"),
        ("tensorflow=2.11 gpu=9.0 route=wheel", "cuda=11.8 cudnn=8.6"),
        ("tensorflow=2.21 gpu=12.0", "cuda=12.8 cudnn=9.10"),
        ("tensorflow=2.22 cuda=13.0", "cudnn=9.19"),
        ("tensorflow=2.21 cuda=13.0 route=file", "cudnn=9.21"),
        ("tensorflow=2.21 gpu=12.0 route=wheel", "driver_min=570"),
        ("tensorflow=2.15.0 route=wheel", "cuda_from=host"),
        ("tensorflow=2.15 route=wheel", "cuda_from=pip"),
        ("tensorflow=2.21 cudnn=9", "cudnn=9"),
        ("tensorflow=2.21 cudnn=9 gpu=6.1", "cudnn=9.10"),
        ("tensorflow=2.20 cudnn=9 gpu=12.0", "cudnn=9.8"),
        ("tensorflow=2.22 cudnn=9 cuda=13.0", "cudnn=9.19"),
        ("tensorflow=1.5 cudnn=7 route=wheel", "cudnn=7.0"),
        ("tensorflow=9.1.0 route=file", "cuda_from=pip"),
        ("tensorflow=1.16.0 route=file", "tensorflow=None"),
        ("tensorflow=1.3 route=wheel", "tensorflow=1.3.0"),
        ("tensorflow=1.15 route=wheel", "package=tensorflow-gpu cuda_from=host"),
        ("tensorflow=2.13 route=wheel", "package=tensorflow cuda_from=host"),
        ("tensorflow=2.21 route=wheel", "package=tensorflow cuda_from=pip"),
        ("tensorflow=2.21 route=wheel", "driver_min=525.60.13"),
        ("tensorflow=2.21 route=wheel cuda=12.6", "cuda_from=host"),
        ("tensorflow=1.15 route=wheel use_gpu=no", "package=tensorflow cuda_from=none"),
        ("route=wheel gpu=5.2", "tensorflow=2.16.2"),
        ("route=wheel gpu=7.5 driver=470.82", "tensorflow=2.14.1"),
        ("route=tools cuda=11.8 gpu=6.1", "tensorflow=None cudnn=9.10 gcc_max=11"),
        ("tensorflow=2.19 gpu=12.0", "cuda=12.8 cudnn=9.7 cuda_from=host"),
        ("tensorflow=2.19 gpu=8.6", "cuda=12.5 cudnn=9.3 cuda_from=pip"),
        ("tensorflow=2.20 gpu=12.0", "cuda=12.8 cudnn=9.8 cuda_from=pip"),
        ("tensorflow=2.20 gpu=12.0", "constraints=('nvidia-cudnn-cu12>=9.8',)"),
        ("tensorflow=2.20 gpu=12.1", "cuda=12.8 gpus=('12.0',)"),
        ("tensorflow=2.7 gpu=8.9", "cuda=11.2 gpus=('8.6',)"),
        ("tensorflow=2.9 gpu=8.6,8.9", "cuda=11.2 gpus=('8.6',)"),
        ("tensorflow=2.10 gpu=8.9", "cuda=11.8 gpus=('8.9',)"),
        ("tensorflow=2.9 cuda=11.7.0", "cuda=11.7.0"),
        ("tensorflow=2.2 cuda=10.2", "cuda=10.2"),
        ("tensorflow=2.21 cuda=12.9", "cuda=12.9"),
        ("tensorflow=1.7 route=wheel", "takes_later_cudnn=False"),
        ("tensorflow=1.8 route=wheel cudnn=7.6", "takes_later_cudnn=True"),
        ("tensorflow=1.7 cudnn=7.6", "cudnn=7.6 takes_later_cudnn=False"),
        ("tensorflow=2.18 gcc=11", "gcc=11"),
        ("tensorflow=2.21 gcc=15 cuda=12.8", "gcc=None gcc_max=None"),
        ("tensorflow=2.13 clang=16", "clang=16 gcc=None"),  # nvcc 11.8 would stop at 14
        ("tensorflow=2.20 clang=18 gcc=15", "clang=18"),
        # What the guides built with success.
        ("tensorflow=2.0.0-alpha0 driver=418 cuda=10.0 cudnn=7.5 bazel=0.23.0", "python=3.6"),
        ("tensorflow=1.7.0 bazel=0.11.1 cuda=9.0 cudnn=7.0 python=3.5 gpu=6.1 gcc=5.4", "gcc=5.4"),
        ("tensorflow=1.9 bazel=0.15.2 cuda=9.2 cudnn=7.1 gpu=6.1", "gcc_max=7"),
        ("tensorflow=0.10 cuda=8.0.27.1 gcc=5.4.0 driver=367.35 python=2.7 gpu=6.1", "cudnn=5.1"),
        ("tensorflow=2.1 bazel=0.29.1 gcc=8.3.0", "cuda=10.1"),
    ],
)
def test_choices(asked, expected):
    answer = ask(asked)
    assert not answer.conflicts
    for name, version in (pair.split("=", 1) for pair in expected.split()):
        assert str(getattr(answer.stack, name)) == version


@pytest.mark.parametrize(
    ("asked", "between", "way_out"),
    [
        # What went wrong in the guides.
        ("tensorflow=1.7 bazel=0.12.0", "tensorflow bazel", "Bazel 0.10.0"),
        ("tensorflow=0.10 cuda=8.0.27 gcc=5.4.0", "cuda gcc", "gcc 5.3, or CUDA 8.0"),
        ("tensorflow=2.0 gcc=4.8.5", "tensorflow gcc", "gcc 5"),
        ("tensorflow=2.0 gpu=3.6", "gpu cuda", "tfprov doctor"),
        ("tensorflow=2.0 bazel=0.29.1", "tensorflow bazel", "TensorFlow 2.1 is the nearest"),
        ("tensorflow=0.10 bazel=0.1.0", "tensorflow bazel", "Bazel 0.3.1"),
        ("tensorflow=0.10 route=wheel", "tensorflow wheel", "`source` playbook"),
        # Other limits.
        ("tensorflow=2.15 gcc=13.2.0", "cuda gcc", "gcc 12, or CUDA 12.4"),
        ("tensorflow=2.17 cuda=11.8", "tensorflow cuda", "CUDA 12.3"),
        ("tensorflow=1.15 cuda=11.0 cudnn=7.6", "tensorflow cuda", "CUDA 10.0"),
        ("tensorflow=1.15 gpu=8.6", "cuda gpu", "TensorFlow 2.4 is the nearest"),
        ("tensorflow=1.12 gpu=7.5", "cuda gpu", "CUDA 10.0"),
        ("tensorflow=2.21 gpu=6.1 cudnn=9.11", "cudnn gpu", "cuDNN 9.10"),
        ("tensorflow=2.22 gpu=6.1 cuda=13.0", "cuda gpu", "CUDA 12.9"),
        ("tensorflow=2.15 gpu=12.0", "cudnn gpu", "TensorFlow 2.19 is the nearest"),
        ("tensorflow=2.15 cudnn=8.6", "cudnn cuda", "cuDNN 8.9"),
        ("tensorflow=2.15 driver=470.256.02", "cuda driver", "driver 535.54.03, or CUDA 11.8"),
        ("tensorflow=0.10 cuda=8.0 driver=367.35", "cuda driver", "driver 367.48"),
        ("tensorflow=1.11 bazel=7.4.1", "tensorflow bazel", "Bazel 0.15.0"),
        ("tensorflow=2.21 gpu=6.1 driver=595", "driver gpu", "driver 555.42.02"),
        ("route=tools gpu=8.9 driver=470", "driver gpu", "driver 520"),
        ("tensorflow=2.15 python=3.12", "tensorflow python", "TensorFlow 2.16 is the nearest"),
        ("tensorflow=2.17 cuda=12.8", "tensorflow cuda", "12.3"),
        ("tensorflow=2.20 cuda=12.7", "cuda data", "12.5"),
        ("tensorflow=2.17 gpu=5.2 route=wheel", "tensorflow gpu", "TensorFlow 2.16 is the nearest"),
        ("tensorflow=2.20 gpu=12.0 route=wheel", "tensorflow gpu", "`source` playbook"),
        ("tensorflow=1.7 cuda=9.2 route=wheel", "tensorflow cuda", "CUDA 9.0"),
        ("tensorflow=1.15 python=2.7 route=wheel", "tensorflow python", "TensorFlow 1.15.0"),
        ("tensorflow=1.15.0 python=3.4 route=wheel", "tensorflow python", "TensorFlow 1.14 is"),
        # What the real trees fail with.
        ("tensorflow=2.20 cuda=12.9", "tensorflow cuda", "TensorFlow 2.21 is the nearest"),
        ("tensorflow=2.21 cuda=13.0", "tensorflow cuda", "TensorFlow 2.22 is the nearest"),
        ("tensorflow=2.7 cuda=11.5", "tensorflow cuda", "TensorFlow 2.8 is the nearest"),
        ("tensorflow=2.9 cuda=11.7", "tensorflow cuda", "TensorFlow 2.10 is the nearest"),
        ("tensorflow=2.1 cuda=10.2", "tensorflow cuda", "TensorFlow 2.2 is the nearest"),
        ("tensorflow=1.13 cuda=10.1", "tensorflow cuda", "TensorFlow 1.14 is the nearest"),
        ("tensorflow=2.0.0a0 cuda=10.1", "tensorflow cuda", "CUDA 10.0"),
        ("tensorflow=2.21 cuda=12.0", "tensorflow cuda", "CUDA 12.5"),
        ("tensorflow=2.18 cuda=12.6.3", "tensorflow cuda", "TensorFlow 2.19 is the nearest"),
        ("tensorflow=2.19 cudnn=9.8", "tensorflow cudnn", "TensorFlow 2.20 is the nearest"),
        ("tensorflow=2.18 gpu=12.0", "tensorflow gpu", "TensorFlow 2.19 is the nearest"),
        ("tensorflow=1.7 cudnn=7.6 route=wheel", "tensorflow cudnn", "cuDNN 7.0"),
        ("tensorflow=1.15 gcc=13 use_gpu=no", "tensorflow gcc", "gcc 12"),
        ("tensorflow=2.21 gcc=14 names_compiler=yes", "cuda gcc", "gcc 13"),
        ("tensorflow=2.21 gcc=15 cuda=12.8 installs_cuda=yes", "cuda gcc", "gcc 14"),
        ("tensorflow=2.14 clang=17", "tensorflow clang", "Clang 16"),
        ("tensorflow=2.20 clang=18 gpu=12.0", "clang gpu", "Clang 20"),
        ("tensorflow=2.15 clang=17 route=wheel", "cuda clang", "Clang 16"),
        ("tensorflow=2.8 gpu=8.9 names_capabilities=yes", "cuda gpu", "capability 8.6 alone"),
        # No one change is enough.
        ("tensorflow=2.20 cuda=12.9 cudnn=9.10", "tensorflow cuda", "CUDA 12.5 with cuDNN 9.3"),
        ("tensorflow=2.21 gpu=3.7,12.0", "cuda gpu", "capability 12.0 alone"),
        ("tensorflow=2.21 gpu=2.0", "cuda gpu", "the CPU alone"),
        ("tensorflow=9.1", "tensorflow data", "Pin python, bazel, cuda, cudnn"),
    ],
)
def test_conflicts(asked, between, way_out):
    found = [one.fix for one in ask(asked).conflicts if one.between == tuple(between.split())]
    assert way_out in " ".join(found)


@pytest.mark.parametrize(
    ("machine", "between"),
    [
        (HostToolchain(has_avx=False), "cpu"),
        (HostToolchain(architecture="aarch64"), "cpu"),
        (HostToolchain(glibc="2.12"), "glibc"),
    ],
)
def test_a_wheel_must_suit_the_machine(machine, between):
    [conflict] = ask("tensorflow=2.9 route=wheel", machine=machine).conflicts
    assert conflict.between == ("tensorflow", between)


@pytest.mark.parametrize(
    ("asked", "note"),
    [
        ("tensorflow=2.15 cuda=12.4", "untested with CUDA 12.4"),
        ("tensorflow=2.15 driver=530.30.02", "exact capability"),
        ("tensorflow=2.15.9", "last patch that tfprov knows is 2.15.1"),
        ("tensorflow=2.15 gpu=9.0 route=wheel", "compile its kernels"),
        ("tensorflow=9.1 python=3.19 bazel=12.0.0 cuda=15.0 cudnn=11.2", "newer than tfprov's"),
    ],
)
def test_what_is_merely_untested_goes_ahead(asked, note):
    answer = ask(asked)
    assert not answer.conflicts
    assert note in " ".join(answer.notes)


@pytest.mark.parametrize("release", releases(), ids=lambda release: release.version)
def test_what_upstream_tested_has_no_conflict(release):
    answer = resolve(Request(tensorflow=release.version))
    assert (answer.conflicts, answer.notes) == ((), ())
    assert (answer.stack.cuda, answer.stack.cudnn) == (release.cuda, release.cudnn)


@pytest.mark.parametrize(
    ("gpus", "pins"),
    [
        ("8.6", ()),
        ("6.1,8.6", ("nvidia-cudnn-cu12<9.11",)),
        ("12.0", ("nvidia-cudnn-cu12>=9.7",)),
        ("7.0,12.0", ("nvidia-cudnn-cu12>=9.7,<9.11",)),
    ],
)
def test_pips_cudnn_is_held_to_what_the_gpus_support(gpus, pins):
    assert ask(f"tensorflow=2.21 route=wheel gpu={gpus}").stack.constraints == pins


def test_a_compiler_that_nobody_asked_for_is_not_blamed():
    [conflict] = ask("tensorflow=2.17 cuda=11.8").conflicts
    assert conflict.between == ("tensorflow", "cuda")


@pytest.mark.parametrize(
    ("named", "cards", "left_out"),
    [
        ("6.1,8.6", [PASCAL, AMPERE], []),
        ("6.1", [PASCAL, AMPERE], [AMPERE]),
        ("8.0", [AMPERE], []),
        ("8.0", [PASCAL, AMPERE], [PASCAL]),
        ("8.6", [Gpu(address="3", device="ffff")], []),
    ],
)
def test_which_gpus_need_not_compute(named, cards, left_out):
    assert ask(f"tensorflow=2.21 gpu={named}").stack.left_out(cards) == left_out


def test_the_hosts_own_python_and_gcc_are_preferred_where_they_fit():
    machine = HostToolchain(pythons=("3.12", "3.10"), gcc="11.4.0")
    new, old = (ask(f"tensorflow={version}", machine=machine).stack for version in ("2.15", "1.15"))
    assert (new.python, new.gcc) == ("3.10", "11.4.0")
    assert (old.python, old.gcc) == ("3.7", "7")


def test_a_gpu_that_older_code_serves_must_compute_too():
    ada = Gpu(address="3", device="2684")
    assert ask("tensorflow=2.8 gpu=8.6,8.9").stack.left_out([AMPERE, ada]) == []


@pytest.mark.parametrize(
    ("asked", "gcc", "glibc", "chosen", "needs_older_headers"),
    [
        ("tensorflow=2.4 use_gpu=no", "11.4.0", "2.35", "10", False),
        ("tensorflow=2.14 use_gpu=no", "13.3.0", "2.39", "12", False),
        ("tensorflow=2.18", "11.4.0", "2.35", "11.4.0", False),
        ("tensorflow=2.18", "13.3.0", "2.39", "13.3.0", False),
        ("tensorflow=2.18", "13.3.0", "2.41", "13", True),
        ("tensorflow=2.18 use_gpu=no", "14.2.0", "2.41", "14.2.0", False),
        ("tensorflow=2.18 use_gpu=no", "15.2.0", "2.43", "14", False),
        ("tensorflow=2.21", "15.2.0", "2.43", None, False),
        ("tensorflow=2.21 names_compiler=yes", "15.2.0", "2.43", "13", True),
        ("tensorflow=2.22 cuda=13.0 names_compiler=yes", "14.2.0", "2.41", "14.2.0", False),
    ],
)
def test_which_gcc_builds(asked, gcc, glibc, chosen, needs_older_headers):
    answer = ask(asked, machine=HostToolchain(gcc=gcc, glibc=glibc))
    assert not answer.conflicts
    assert (answer.stack.gcc, answer.stack.needs_older_headers) == (chosen, needs_older_headers)


def test_a_users_entry_states_other_limits():
    asked = "tensorflow=2.20 cuda=12.9"
    entry = {"version": "2.20", "cuda_max": "12.9"}
    [conflict] = ask(asked, entries=[entry]).conflicts
    assert "cannot download CUDA 12.9" in conflict.problem
    assert not ask(asked, entries=[entry | {"cuda_downloads": ["12.9.1"]}]).conflicts


def test_an_entry_that_allows_a_later_gcc_gets_it():
    entries, machine = [{"version": "2.4", "gcc_max": "14"}], HostToolchain(gcc="13.3.0")
    assert ask("tensorflow=2.4 use_gpu=no", entries=entries, machine=machine).stack.gcc == "13.3.0"


def test_an_unquoted_version_keeps_its_spelling():
    request = Request(tensorflow=SourceFloat.of(2.1, "2.10"), python=SourceFloat.of(3.1, "3.10"))
    stack = resolve(request).stack
    assert (stack.tensorflow, stack.python) == ("2.10.1", "3.10")


def test_a_users_entry_adds_or_corrects_a_release():
    entries = [
        {"version": "9.1", "last": "9.1.2", "python": ["3.19"], "bazel": "12.0.0"},
        {"version": "2.15", "last": "2.15.7"},
    ]
    new = ask("tensorflow=9.1", entries=entries)
    assert (new.stack.tensorflow, new.stack.bazel, new.conflicts) == ("9.1.2", "12.0.0", ())
    assert new.stack.cuda == releases()[-1].cuda
    assert ask("tensorflow=2.15", entries=entries).stack.tensorflow == "2.15.7"


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"last": "9.1.0"}, "needs a `version`"),
        ({"version": "9.1", "cdua": "13.0"}, "9.1: cdua"),
        ({"version": "9.1", "cudnn": None}, "cudnn: None is not a version"),
        ({"version": "9.1", "cuda": "latest"}, "cuda: 'latest' is not a version"),
    ],
)
def test_a_bad_entry_is_named(entry, message):
    with pytest.raises(InputError, match=message):
        ask("tensorflow=2.15", entries=[entry])


def test_tags():
    tags = [find_release(version).tag for version in ("0.12", "1.0", "2.0.0a0")]
    assert tags == ["0.12.1", "v1.0.1", "v2.0.0-alpha0"]


@pytest.mark.parametrize(
    ("tool", "wanted", "full"),
    [
        ("cuda", "12.5", "12.5.1"),
        ("cuda", "12.8", "12.8.1"),
        ("cuda", "12.8.0", "12.8.0"),
        ("cuda", "12.6.4", None),
        ("cudnn", "9", "9.3.0"),
        ("cudnn", "9.10", "9.10.2"),
        ("cudnn", "8.9.7", "8.9.7.29"),
        ("cudnn", "9.0", None),
        ("cuda", "14.1", None),
    ],
)
def test_bazel_is_given_the_full_version_to_download(tool, wanted, full):
    assert find_release("2.21").download_of(tool, wanted) == full


def test_each_release_has_its_own_downloads():
    newest = [
        find_release(version).download_of("cuda", "12.8") for version in ("2.18", "2.19", "2.20")
    ]
    assert newest == [None, "12.8.0", "12.8.1"]
    assert find_release("2.22").download_of("cuda", "13.3") == "13.3.0"


@pytest.mark.parametrize(
    ("version", "tag"),
    [
        ("2.0.0a0", "v2.0.0-alpha0"),
        ("2.0.0-alpha0", "v2.0.0-alpha0"),
        ("2.0.0b1", "v2.0.0-beta1"),
        ("2.16.0rc0", "v2.16.0-rc0"),
        ("0.12.1", "0.12.1"),
    ],
)
def test_a_version_gives_its_git_tag(version, tag):
    assert find_release(version).tag_of(version) == tag


def test_the_early_patches_of_2_6_are_kept_from_a_later_keras():
    assert "keras<2.7" in ask("tensorflow=2.6.0 route=wheel").stack.constraints
