import pytest

from tests.gpu.source.samples import inputs
from tfprov.gpu.source.rules.built_wheel import contradictions
from tfprov.gpu.source.rules.manifest import Platform, WheelRequest

# The forms of build_info.py in the published wheels of these releases.
INFO = {
    "1.7.0": "is_cuda_build = True\n",
    "1.15.0": "is_rocm_build = False\nis_cuda_build = True\ncuda_version_number = '10'\n",
    "2.3.0": "build_info = {'cuda_version': '10.1', 'cuda_compute_capabilities': ['sm_35', 'sm_61',"
    " 'compute_70'], 'is_rocm_build': False, 'is_cuda_build': True}",
    "2.15.1": "build_info = collections.OrderedDict([('cuda_compute_capabilities', ['sm_50',"
    " 'sm_60', 'compute_80']), ('cuda_version', '12.2'), ('is_cuda_build', True)])",
    "2.17.1": "build_info = collections.OrderedDict([('is_cuda_build', False)])",
    "2.21.0": "build_info = collections.OrderedDict([('cuda_compute_capabilities', ['sm_90a',"
    " 'compute_120']), ('cuda_version', '12.8.1'), ('is_cuda_build', True)])",
}


def found(version, cuda=None, gpus=(), name=None):
    runs_on = Platform(machine="x86_64", glibc="2.36", capabilities=gpus)
    order = WheelRequest(builder="a", inputs=inputs(cuda=cuda), runs_on=runs_on)
    name = name or f"tensorflow-{version}-cp311-cp311-linux_x86_64.whl"
    return "; ".join(contradictions(order, version, name, INFO.get(version, "")))


@pytest.mark.parametrize(
    ("version", "cuda", "gpus", "problem"),
    [
        ("0.10.0", "8.0", ["6.1"], ""),
        ("1.7.0", "9.0", ["6.1"], ""),
        ("1.7.0", None, [], "it needs CUDA"),
        ("1.15.0", "10.0", ["6.1"], ""),
        ("1.15.0", "9.0", ["6.1"], "it was built with CUDA 10, not 9.0"),
        ("2.3.0", "10.1", ["6.1", "7.0"], ""),
        ("2.3.0", "10.1", ["7.5"], "it is for the capabilities 3.5, 6.1, 7.0, not 7.5"),
        ("2.15.1", "12.2", ["8.6"], "it is for the capabilities 5.0, 6.0, 8.0, not 8.6"),
        ("2.17.1", None, [], ""),
        ("2.17.1", "12.3", ["8.6"], "it has no CUDA"),
        ("2.21.0", "12.8.1", ["9.0", "12.0"], ""),
        ("2.21.0", "12.5.1", ["9.0"], "it was built with CUDA 12.8.1, not 12.5.1"),
    ],
)
def test_a_wheel_must_be_for_what_its_manifest_says(version, cuda, gpus, problem):
    assert found(version, cuda, gpus) == problem


@pytest.mark.parametrize(
    ("name", "problem"),
    [
        ("tensorflow-2.20.0rc1-cp311-cp311-linux_x86_64.whl", ""),
        ("tf_nightly-2.20.0.dev0+selfbuilt-1-py2.py3-none-any.whl", ""),
        ("tensorflow-2.2.0-cp311-cp311-linux_x86_64.whl", "it is TensorFlow 2.2.0, not 2.20.0"),
        ("tensorflow-2.20.0-cp39-cp39-linux_x86_64.whl", "it is for cp39, not Python 3.11"),
        ("a b-2.20.0-cp311-cp311-linux_x86_64.whl", "its name is not that of a wheel"),
    ],
)
def test_a_wheel_must_have_its_trees_version(name, problem):
    assert found("2.20.0", name=name) == problem
