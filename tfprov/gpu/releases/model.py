"""What the resolver is asked, and what it answers."""

import re
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal

from packaging.version import InvalidVersion, Version
from pydantic import AfterValidator, BeforeValidator

from tfprov.gpu.releases.gpus import Gpu, Record
from tfprov.gpu.releases.tables import Number
from tfprov.gpu.releases.versions import below
from tfprov.values import as_text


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


def _capability(value: object) -> str:
    match = re.fullmatch(r"(?:sm_|compute_)?(\d{1,2}?)\.?(\d)", text := as_text(value), re.ASCII)
    if not match:
        raise ValueError(f"{text!r} is not a compute capability such as 8.6")
    return f"{match[1]}.{match[2]}"


Capability = Annotated[str, BeforeValidator(_capability)]
Dotted = Annotated[Number, AfterValidator(_dotted)]
Minor = Annotated[Dotted, AfterValidator(_with_minor)]


class HostToolchain(Record):
    """What a host already has. Whatever is unknown goes unchecked."""

    pythons: tuple[str, ...] = ()
    """Its Pythons, the most wanted first."""
    gcc: str | None = None
    glibc: str | None = None
    has_avx: bool = True


class Request(Record):
    """The user's pins, and the host that they are for."""

    tensorflow: Annotated[Number, AfterValidator(_release)] | None = None
    python: Minor | None = None
    bazel: Minor | None = None
    cuda: Minor | None = None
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
    installs_cuda: bool = False
    """Whether the host gets a toolkit if TensorFlow needs one, and so a gcc for its nvcc."""
    machine: HostToolchain = HostToolchain()
    entries: tuple[Mapping[str, Any], ...] = ()
    """The user's own entries for the table of releases."""

    @property
    def has_cuda(self) -> bool:
        """A toolkit that the user names counts also where TensorFlow will not use it."""
        return self.use_gpu or self.cuda is not None


class Stack(Record):
    """Versions that work together."""

    tensorflow: str | None = None
    python: str | None = None
    bazel: str | None = None
    cuda: str | None = None
    cudnn: str | None = None
    gcc: str | None = None
    """The pin, else the host's own gcc if that fits, else the major to install. None for a build
    whose compiler Bazel downloads."""
    gcc_min: str | None = None
    gcc_max: str | None = None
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
    """Where TensorFlow finds CUDA and cuDNN when it runs."""
    takes_later_cudnn: bool = True
    """Whether a later minor than `cudnn` serves too."""
    package: str = "tensorflow"
    constraints: tuple[str, ...] = ()
    """For pip."""

    @property
    def extras(self) -> str:
        return "[and-cuda]" if self.cuda_from == "pip" else ""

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


class Conflict(Record):
    """Two parts that cannot work together."""

    between: tuple[str, str]
    problem: str
    fix: str

    def __str__(self) -> str:
        return f"{self.problem}. {self.fix}."


class Resolution(Record):
    stack: Stack
    reasons: Mapping[str, str]
    """Why each part of the stack was chosen."""
    conflicts: tuple[Conflict, ...]
    notes: tuple[str, ...]
    """What may work, but was not tested upstream."""
