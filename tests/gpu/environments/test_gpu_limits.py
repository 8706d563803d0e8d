import pytest
from packaging.requirements import Requirement

from tfprov.errors import InputError, Position
from tfprov.gpu.environments.rules.gpu_limits import jax_limits, torch_limits
from tfprov.gpu.environments.rules.requirements_file import Entry, PackageList


def limits(text, gpus, *options):
    listed = PackageList([Entry(text, position=Position("list", 3))], options=list(options))
    return torch_limits(listed, [Requirement(text)], gpus, "x86_64")


@pytest.mark.parametrize(
    ("text", "gpus", "expected"),
    [
        ("torch", ["6.1"], ["torch<=2.7.1"]),
        ("lightning", ["6.1", "8.6"], ["torch<=2.7.1"]),
        ("torch>=2", ["7.0"], ["torch<=2.10.0"]),
        ("torch", ["12.0"], ["torch>=2.8.0"]),
        ("torch", ["8.6"], []),
        ("torch", [], []),
        ("torch==1.13.1", ["6.1"], ["torch<=2.7.1"]),
        ("torch==2.14.1+cu126", ["6.1"], []),
        ("torch==2.14.1+cpu", ["6.1"], []),
    ],
)
def test_limits(text, gpus, expected):
    assert limits(text, gpus) == expected


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("torch==2.14.1", []),
        ("torch>=2.8", []),
        ("torch", ["--index-url https://mirror.example/whl/cu130"]),
    ],
)
def test_a_build_without_code_for_the_card_is_refused(text, options):
    with pytest.raises(InputError, match=r"(?s)list:3: no build of torch.*role `pytorch`"):
        limits(text, ["6.1"], *options)


@pytest.mark.parametrize(
    ("text", "gpu", "expected"),
    [
        ("jax[cuda12]", "7.0", ["nvidia-cudnn-cu12<9.11"]),
        ("jax[cuda12]", "12.0", []),
        ("nvidia-cudnn-cu12==9.20.0", "6.1", []),
    ],
)
def test_cudnn_is_held_to_the_card(text, gpu, expected):
    assert jax_limits(PackageList([Entry(text)]), [Requirement(text)], [gpu], "x86_64") == expected


def test_another_index_does_not_let_pypis_newest_in():
    index = "--extra-index-url https://mirror.example/whl/cu126"
    assert limits("torch", ["6.1"], index) == ["torch<=2.14.1"]
