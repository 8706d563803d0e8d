"""What the resolver is asked, and what it answers."""

import re
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal, Self

from packaging.version import InvalidVersion, Version
from pydantic import (
    AfterValidator,
    BeforeValidator,
    ValidationInfo,
    WrapValidator,
    field_validator,
    model_validator,
)

from tfprov.gpu.releases.cards import capability_of
from tfprov.gpu.releases.gpus import Gpu, Record
from tfprov.gpu.releases.tables import Number
from tfprov.gpu.releases.versions import below, parts
from tfprov.values import as_text

Framework = Literal["tensorflow", "torch", "jax"]
FRAMEWORKS: tuple[Framework, ...] = ("tensorflow", "torch", "jax")
LATEST = "latest"
NAMES = {
    "tensorflow": "TensorFlow",
    "torch": "PyTorch",
    "jax": "JAX",
    "python": "Python",
    "bazel": "Bazel",
    "cuda": "CUDA",
    "cudnn": "cuDNN",
    "gcc": "gcc",
    "clang": "Clang",
    "driver": "driver",
}


def _dotted(text: str) -> str:
    if not re.fullmatch(r"\d{1,9}(\.\d{1,9}){0,3}", text, re.ASCII):
        raise ValueError(f"{text!r} is not a version: write numbers joined by dots")
    return text


def _with_minor(text: str) -> str:
    if "." not in text:
        raise ValueError(f"{text!r} needs a minor version too, as in {text}.0")
    return text


def _release(text: str) -> str:
    try:
        Version(text)
    except InvalidVersion:
        raise ValueError(f"{text!r} is not a version such as 2.15 or 2.15.1") from None
    return _with_minor(text)


Capability = Annotated[str, BeforeValidator(lambda value: capability_of(as_text(value)))]
"""Given as a number, or as a card's name."""
Dotted = Annotated[Number, AfterValidator(_dotted)]
Minor = Annotated[Dotted, AfterValidator(_with_minor)]
ReleaseNumber = Annotated[Number, AfterValidator(_release)]
ReleaseOrLatest = Annotated[
    ReleaseNumber, WrapValidator(lambda value, check: value if value == LATEST else check(value))
]


class HostToolchain(Record):
    """What a host already has. Whatever is unknown goes unchecked."""

    pythons: tuple[str, ...] = ()
    """Its Pythons, the most wanted first."""
    gcc: str | None = None
    glibc: str | None = None
    has_avx: bool = True
    architecture: str | None = None
    """As `uname -m` prints it."""


class Request(Record):
    """The user's pins, and the host that they are for."""

    tensorflow: ReleaseNumber | None = None
    torch: ReleaseOrLatest | None = None
    """Asks for PyTorch instead: 2.8, 2.8.0, 2.8.0+cu126, or `latest` for the newest that fits."""
    jax: ReleaseOrLatest | None = None
    """Likewise. For these two, `route` and the pins of a build's tools play no part."""
    installed: ReleaseNumber | None = None
    """The whole version of the PyTorch or JAX in the environment. With `latest` its release is
    kept, and in any case its variant is, if that fits."""
    python: Minor | None = None
    bazel: Minor | None = None
    cuda: Dotted | None = None
    cudnn: Dotted | None = None
    gcc: Dotted | None = None
    clang: Dotted | None = None
    """The Clang to build with, instead of gcc."""
    driver: Dotted | None = None
    gpus: tuple[Capability, ...] = ()
    """Compute capabilities."""
    use_gpu: bool = True
    route: Literal["wheel", "file", "source", "tools"] = "source"
    """How TensorFlow arrives: prebuilt, as the user's own wheel, built here, or not at all."""
    names_compiler: bool = False
    """Whether the user names the build's compiler, so that Bazel downloads none."""
    names_capabilities: bool = False
    """Whether a build must be for just these `gpus`, and not for others that run on them."""
    installs_cuda: bool = False
    """Whether the host gets a toolkit if TensorFlow needs one, and so a gcc for its nvcc."""
    machine: HostToolchain = HostToolchain()
    entries: tuple[Mapping[str, Any], ...] = ()
    """The user's own entries for the framework's table of releases."""

    @field_validator("cuda")
    @classmethod
    def _toolkit_has_minor(cls, cuda: str | None, info: ValidationInfo) -> str | None:
        """A major is enough to choose among prebuilt variants."""
        is_variant = info.data.get("torch") or info.data.get("jax")
        return cuda if cuda is None or is_variant else _with_minor(cuda)

    @model_validator(mode="after")
    def _one_framework(self) -> Self:
        named = [NAMES[one] for one in FRAMEWORKS if getattr(self, one)]
        if len(named) > 1:
            raise ValueError(f"{' and '.join(named)} each need an environment of their own")
        return self

    @property
    def framework(self) -> Framework:
        return _framework_of(self) or "tensorflow"

    @property
    def version(self) -> str | None:
        version: str | None = getattr(self, self.framework)
        return version

    @property
    def has_cuda(self) -> bool:
        """A toolkit that the user names counts also where TensorFlow will not use it."""
        return self.use_gpu or self.cuda is not None


class Stack(Record):
    """Versions that work together."""

    tensorflow: str | None = None
    torch: str | None = None
    jax: str | None = None
    index: str | None = None
    """The folder of PyTorch's own index that has the build, such as cu126 or cpu. None: PyPI."""
    python: str | None = None
    bazel: str | None = None
    cuda: str | None = None
    cudnn: str | None = None
    gcc: str | None = None
    """The pin, else the host's own gcc if that fits, else the major to install. None for a build
    whose compiler Bazel downloads."""
    gcc_min: str | None = None
    gcc_max: str | None = None
    clang: str | None = None
    clang_min: str | None = None
    clang_max: str | None = None
    needs_older_headers: bool = False
    """Whether the build's gcc must bring an older C library's headers than the host has, as
    conda-forge's does."""
    driver_min: str | None = None
    gpus: tuple[str, ...] = ()
    """The capabilities to serve, which a source build compiles for."""
    built_as: Mapping[str, str] = {}
    """Capabilities that are too new for the release, each with the one in `gpus` that serves it."""
    source: bool = False
    cuda_from: Literal["none", "pip", "host"] = "none"
    """Where the framework finds CUDA and cuDNN when it runs."""
    takes_later_cudnn: bool = True
    """Whether a later minor than `cudnn` serves too."""
    package: str = "tensorflow"
    constraints: tuple[str, ...] = ()
    """For pip."""

    @property
    def framework(self) -> Framework | None:
        return _framework_of(self)

    @property
    def version(self) -> str | None:
        """The framework's whole version, as pip names it: 2.14.1+cu126."""
        release: str | None = getattr(self, self.framework or "tensorflow")
        return f"{release}+{self.index}" if self.index else release

    @property
    def extras(self) -> str:
        if self.jax:
            return f"[cuda{self.cuda}]" if self.cuda else ""
        return "[and-cuda]" if self.cuda_from == "pip" and not self.torch else ""

    @property
    def requirements(self) -> tuple[str, ...]:
        """What pip is to install, under `constraints`."""
        if self.version is None:
            return ()
        any_patch = ".*" if len(parts(self.version)) < 3 else ""
        return (f"{self.package}{self.extras}=={self.version}{any_patch}",)

    def left_out(self, cards: Sequence[Gpu]) -> list[Gpu]:
        """Return those of a host's GPUs that the user has chosen not to compute on.

        Naming one of its GPUs leaves out the others. Else only those older than all the named
        ones are left out: code for 8.0 is meant for a GPU of 8.6 too.
        """
        if self.cuda_from == "none":
            return list(cards)
        known = {card: card.chip.capability for card in cards if card.chip and self.gpus}
        known = {card: self.built_as.get(own, own) for card, own in known.items()}
        if any(capability in self.gpus for capability in known.values()):
            return [card for card in known if known[card] not in self.gpus]
        return [card for card in known if all(below(known[card], gpu) for gpu in self.gpus)]


def _framework_of(record: Request | Stack) -> Framework | None:
    return next((one for one in FRAMEWORKS if getattr(record, one)), None)


class WayOut(Record):
    """A change to a request, after which it has no conflict."""

    changes: Mapping[str, Any]
    """Fields of the `Request`, with their new values."""

    @property
    def is_another_release(self) -> bool:
        """Whether that is all, and not another patch of the same one."""
        (name, value), *rest = self.changes.items()
        return not rest and name in FRAMEWORKS and len(parts(value)) == 2

    def __str__(self) -> str:
        first, *rest = (_in_words(name, value) for name, value in self.changes.items())
        return f"{first} with {' and '.join(rest)}" if rest else first


def _in_words(name: str, value: Any) -> str:
    if name == "route":
        return "a build by the `source` playbook"
    if name == "use_gpu":
        return "the CPU alone"
    if name == "gpus":
        return f"capability {' and '.join(value)} alone"
    return f"{NAMES[name]} {value}" if value else f"no pin for {NAMES[name]}"


class Conflict(Record):
    """Two parts that cannot work together."""

    between: tuple[str, str]
    problem: str
    ways_out: tuple[WayOut, ...] = ()
    """Each ends the request's other conflicts too."""
    fix: str = ""
    """Those in words, after any advice that is no change of versions."""


def conflict_lines(conflicts: Sequence[Conflict]) -> tuple[list[str], list[str]]:
    """Return the problems, and then the fixes, which conflicts share, each once."""
    fixes = dict.fromkeys(conflict.fix for conflict in conflicts if conflict.fix)
    return [f"{conflict.problem}." for conflict in conflicts], [f"{fix}." for fix in fixes]


class Resolution(Record):
    stack: Stack
    reasons: Mapping[str, str]
    """Why each part of the stack was chosen."""
    conflicts: tuple[Conflict, ...]
    notes: tuple[str, ...]
    """What may work, but was not tested upstream."""
