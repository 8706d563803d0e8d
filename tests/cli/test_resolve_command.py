import json

import pytest


def test_each_choice_has_its_reason(project):
    lines = project.tfprov("resolve", "tensorflow=2.10", "gpu=8.9").stdout.splitlines()
    assert lines[0].split(None, 2) == ["tensorflow", "2.10.1", "the last patch of 2.10"]
    assert "11.8" in lines[3] and "supports the GPU" in lines[3]
    assert lines[-1].startswith("note: TensorFlow 2.10 is untested with CUDA 11.8")


def test_json_and_the_exit_code_of_a_conflict(project):
    run = project.tfprov("resolve", "tensorflow=2.15", "gcc=13", "--json", expect=1)
    answer = json.loads(run.stdout)
    assert answer["stack"].items() >= {
        ("tensorflow", "2.15.1"),
        ("python", "3.11"),
        ("bazel", "6.1.0"),
        ("cuda", "12.2"),
        ("cudnn", "8.9"),
        ("gcc_max", "12"),
        ("driver_min", "535.54.03"),
    }
    assert all(isinstance(version, str) for version in answer["stack"].values())
    assert [conflict["between"] for conflict in answer["conflicts"]] == [["cuda", "gcc"]]


def test_pytorch_for_an_old_card(project):
    run = project.tfprov("resolve", "torch=latest", "gpu=GTX 1080 Ti", "driver=580", "--json")
    answer = json.loads(run.stdout)
    assert answer["stack"].items() >= {("torch", "2.14.1"), ("cuda", "12.6"), ("index", "cu126")}
    assert answer["pip"][0] == "torch==2.14.1+cu126"
    lines = project.tfprov("resolve", "torch=2.16", "gpu=V100", expect=1).stdout.splitlines()
    assert lines[-1] == "  PyTorch 2.14 is the nearest release that fits."


def test_a_release_of_jax_from_the_users_file(project, tmp_path):
    file = tmp_path / "all.yml"
    file.write_text("jax_releases: [{version: 0.20, python: [3.16]}]")
    run = project.tfprov("resolve", "jax=0.20", "gpu=a100", "--releases", str(file))
    assert run.stdout.splitlines()[-1].split() == ["pip", "jax[cuda13]==0.20.0"]


@pytest.mark.parametrize(
    ("pins", "message"),
    [
        ("torch=2.8 jax=0.6", "both torch and jax"),
        ("torch=2.8 bazel=6.1", "bazel cannot be chosen for torch"),
        ("pytorch=2.8", "'torch'"),
        ("torch=1.13", "The next one is 2.0.0"),
        ("jax=0.4.32", "The next one is 0.4.33"),
        ("jax=new", "not a version"),
    ],
)
def test_bad_input_for_a_prebuilt_framework(project, pins, message):
    run = project.tfprov("resolve", *pins.split(), expect=None)
    assert run.code != 0 and message in run.stderr and "Traceback" not in run.stderr


def test_cards_by_name_and_a_way_out_that_is_taken(project):
    pins = ["tensorflow=2.20", "gpu=RTX 5090, a100,8.6"]
    run = project.tfprov("resolve", *pins, "clang=18", "--json", expect=1)
    [conflict] = json.loads(run.stdout)["conflicts"]
    [way] = conflict["ways_out"]
    assert way["changes"] == {"clang": "20"}
    rows = [
        line.split()[:2]
        for line in project.tfprov("resolve", *pins, "clang=20").stdout.splitlines()
    ]
    assert ["clang", "20"] in rows and ["gpu", "8.0,8.6,12.0"] in rows


def test_a_build_for_the_cpu_is_free_of_cudas_limits(project):
    project.tfprov("resolve", "tensorflow=2.16", "gcc=13", expect=1)
    assert "cuda" not in project.tfprov("resolve", "tensorflow=2.16", "gcc=13", "gpu=none").stdout


def test_the_wheel_for_a_users_own_release(project):
    project.write({"all.yml": "tensorflow_releases:\r\n- {version: 9.10, python: [3.20]}\r\n"})
    run = project.tfprov("resolve", "tensorflow=9.10", "gpu=sm_61", "--wheel", "--releases=all.yml")
    assert "3.20" in run.stdout
    assert "tensorflow[and-cuda] nvidia-cudnn-cu12<9.11" in run.stdout


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        ("tensorflw=2.15", "Did you mean 'tensorflow'?"),
        ("2.15", "is not NAME=VERSION"),
        ("tensorflow=newest", "not a version"),
        ("tensorflow=1.16", "knows no TensorFlow 1.16"),
        ("cuda=12", "needs a minor version"),
        ("gpu=rtx", "not a compute capability"),
        ("gpu=RTX 6000", "RTX 6000 Ada (8.9)"),
    ],
)
def test_bad_input(project, argument, message):
    run = project.tfprov("resolve", argument, expect=None)
    assert run.code != 0
    assert message in run.stderr


def test_no_ssh_library_is_imported(project):
    project.env["PYTHONPROFILEIMPORTTIME"] = "1"
    imports = project.tfprov("resolve", "tensorflow=2.15").stderr
    assert "tfprov.gpu.releases.resolver" in imports
    assert "paramiko" not in imports and "fabric" not in imports
