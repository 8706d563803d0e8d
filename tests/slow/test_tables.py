"""The tables of PyTorch and JAX against the package index. It downloads no whole wheel."""

import re
from functools import cache

import pytest
from packaging.utils import canonicalize_name
from packaging.version import Version

from tests.slow.package_index import requirements_in, wheels
from tfprov.gpu.releases.model import Request
from tfprov.gpu.releases.prebuilt_tables import prebuilt_releases
from tfprov.gpu.releases.resolver import answer

pytestmark = pytest.mark.slow

TORCH, JAX = prebuilt_releases("torch"), prebuilt_releases("jax")
ARCHITECTURES = ("x86_64", "aarch64")


def each(releases):
    return pytest.mark.parametrize("release", releases, ids=lambda release: release.version)


def pythons_of(found):
    return {python for wheel in found for python in wheel.pythons}


def glibc_of(found):
    """The oldest wheels claim less than the 2.17 that they were built on."""
    return max(["2.17", *(wheel.glibc for wheel in found)], key=Version)


def cuda_named_in(version_py):
    """Return "126" for a build with CUDA 12.6, and None for one without."""
    found = re.search(r"__version__ = '[^+']*\+cu(\d+)", version_py)
    return found and found[1]


def series(version):
    return ".".join(version.split(".")[:2])


@pytest.mark.parametrize(("package", "known"), [("torch", TORCH), ("jax", JAX)])
def test_the_table_has_every_release_since_its_first(package, known):
    listed = {Version(wheel.version) for wheel in wheels(package)}
    since = [one for one in listed if one >= Version(known[0].version) and not one.is_prerelease]
    assert [release.version for release in known] == list(map(str, sorted(since)))


@each(TORCH)
@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_pytorch_on_pypi(release, architecture):
    [build] = [build for build in release.builds(architecture) if not build.own_index]
    found = wheels("torch", release.version, architecture)
    assert pythons_of(found) == set(build.pythons)
    assert glibc_of(found) == build.glibc_min
    version_py, metadata = found[0].read("torch/version.py", ".dist-info/METADATA")
    assert cuda_named_in(version_py) == (build.cuda and build.cuda.replace(".", ""))
    if build.cuda:
        [cudnn] = [one for one in requirements_in(metadata) if "cudnn" in one.name]
        [pin] = cudnn.specifier
        assert (pin.operator, series(pin.version)) == ("==", release.cudnn[build.cuda])


@each(TORCH)
@pytest.mark.parametrize("package", ["torchvision", "torchaudio"])
def test_a_companion_takes_its_pytorch_and_has_the_same_cuda(release, package):
    found = wheels(package, release.companions[package])
    python = answer(Request(torch=release.version)).stack.python
    assert any(wheel.runs_on(python) for wheel in found)
    version_py, metadata = found[0].read(f"{package}/version.py", ".dist-info/METADATA")
    assert cuda_named_in(version_py) == release.pypi.replace(".", "")
    for requirement in requirements_in(metadata):
        assert requirement.name != "torch" or release.version in requirement.specifier


@cache
def requirements_of(package, version):
    return requirements_in(*wheels(package, version)[0].read(".dist-info/METADATA"))


def taken_by(release, extra, package, architecture="x86_64"):
    """Return the wheels of the newest version of a package that jax[extra] accepts."""
    accepted = {wheel.version for wheel in wheels(package, None, architecture)}
    asked = [
        one
        for one in requirements_of("jax", release.version)
        if canonicalize_name(one.name) == package
        and (not one.marker or one.marker.evaluate({"extra": extra}))
    ]
    for one in asked:
        accepted = set(one.specifier.filter(accepted))
    if not (asked and accepted):
        return []
    return wheels(package, max(accepted, key=Version), architecture)


@each(JAX)
@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_jax_has_the_plugins_of_the_table_and_no_others(release, architecture):
    builds = {build.cuda: build for build in release.builds(architecture)}
    jaxlib = taken_by(release, "", "jaxlib", architecture)
    assert pythons_of(jaxlib) == set(builds[None].pythons)
    assert glibc_of(jaxlib) == builds[None].glibc_min
    for cuda in ("12", "13"):
        plugin = taken_by(release, f"cuda{cuda}", f"jax-cuda{cuda}-plugin", architecture)
        runtime = plugin and wheels(f"jax-cuda{cuda}-pjrt", plugin[0].version, architecture)
        assert bool(runtime) == (cuda in builds)
        if runtime:
            assert pythons_of(plugin) == set(builds[cuda].pythons)
            assert glibc_of(jaxlib + plugin + runtime) == builds[cuda].glibc_min


@each(JAX)
def test_the_oldest_cudnn_of_each_plugin(release):
    for cuda in release.cuda:
        name = f"jax-cuda{cuda}-plugin"
        version = taken_by(release, f"cuda{cuda}", name)[0].version
        [cudnn] = [one for one in requirements_of(name, version) if "cudnn" in one.name]
        [oldest] = [one.version for one in cudnn.specifier if one.operator == ">="]
        assert series(oldest) == release.cudnn[cuda]
        if cuda == "12":  # there must be one left for Maxwell, Pascal and Volta
            listed = (wheel.version for wheel in wheels(canonicalize_name(cudnn.name)))
            assert list((cudnn.specifier & "<9.11").filter(listed))
