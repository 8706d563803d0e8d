import pytest

from tfprov.gpu.releases.installers import (
    CudnnRange,
    bazel_url,
    cudnn_archive,
    is_cudnn_for,
    runfiles,
)


@pytest.mark.parametrize(
    ("name", "fits", "does_not"),
    [
        ("cudnn-10.0-linux-x64-v7.5.0.56.tgz", "10.0", "10.1"),
        ("cudnn-11.2-linux-x64-v8.1.1.33.tgz", "11.8", "12.0"),
        ("cudnn-linux-x86_64-8.9.7.29_cuda11-archive.tar.xz", "11.2", "12.2"),
        ("libcudnn7-dev_7.5.0.56-1+cuda10.0_amd64.deb", "10.0", "9.0"),
        ("libcudnn9-cuda-12_9.1.0.70-1_amd64.deb", "12.4", "11.8"),
        ("8.9.7.29-1+cuda12.2", "12.4", "11.8"),
    ],
)
def test_a_cudnns_name_says_which_cuda_it_is_for(name, fits, does_not):
    assert is_cudnn_for(name, fits) and not is_cudnn_for(name, does_not)


def test_the_downloads_that_a_limit_calls_for_are_known():
    assert "/v7.0.5/" in cudnn_archive(CudnnRange.of("7.0"), "9.0").src
    assert "cuda_11.7.0_" in runfiles("11.7.0")[0].src
    assert "cuda_11.7.1_" in runfiles("11.7")[0].src


def test_bazels_binary_for_arm_is_not_named_as_uname_has_it():
    assert bazel_url("7.4.1", "binary", "aarch64").endswith("/bazel-7.4.1-linux-arm64")


def test_a_name_that_does_not_say_is_accepted():
    assert is_cudnn_for("cudnn-local-repo-debian12-9.1.0_1.0-1_amd64.deb", "12.4")
