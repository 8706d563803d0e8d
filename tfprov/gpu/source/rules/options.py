"""The user's choices. Each field is the role variable tf_source_NAME."""

import re
import shlex
from collections.abc import Mapping
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field, PositiveInt, model_validator

from tfprov.gpu.releases.cards import gpus_in
from tfprov.gpu.releases.gpus import Record
from tfprov.gpu.releases.model import Capability
from tfprov.urls import has_login
from tfprov.values import as_text

SECRET = re.compile(r"^--(remote|bes)\w*_header|(?i:token|secret|password)=")
# A manifest is made from the variables, so nothing else may decide what the wheel runs on.
OWN_VARIABLES = {
    "CUDA_COMPUTE_CAPABILITIES": "tf_source_capabilities",
    "CC_OPT_FLAGS": "tf_source_cpu_flags",
    "--config=native_arch_linux": "tf_source_cpu_flags",
    "--config=avx": "tf_source_cpu_flags",
    "TF_NEED_CUDA": "tf_source_cuda",
}


def _words(value: object) -> object:
    return shlex.split(value) if isinstance(value, str) else value


def _items(value: object) -> object:
    if isinstance(value, list | tuple):
        return value
    return re.findall(r"[^,\s]+", as_text(value))


def _gpus(value: object) -> object:
    return value if isinstance(value, list | tuple) else gpus_in(as_text(value))


def _paths(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _answer(value: object) -> str:
    """The scripts take 1 and 0 for yes and no."""
    return as_text(int(value) if isinstance(value, bool) else "" if value is None else value)


def _no_option(text: str) -> str:
    if text.startswith("-"):
        raise ValueError(f"{text!r} must not start with a dash")
    return text


def _no_secret(text: str) -> str:
    if has_login(text) or SECRET.search(text):
        raise ValueError("these credentials would be shown to others; put them in ~/.netrc")
    return text


Text = Annotated[str, BeforeValidator(as_text)]
Name = Annotated[Text, AfterValidator(_no_option)]
Public = Annotated[Text, AfterValidator(_no_secret)]
Words = Annotated[tuple[Public, ...], BeforeValidator(_words)]
Variable = Annotated[str, Field(pattern=r"^[A-Za-z_]\w*$")]
FileSystem = Literal["gcp", "hdfs", "s3", "kafka"]


class Choices(Record):
    """Those that change the wheel. None leaves a choice to the release, or to the hosts."""

    capabilities: Annotated[tuple[Capability, ...], BeforeValidator(_gpus)] = ()
    cpu_flags: Words | None = None
    xla: bool | None = None
    mkl: bool = False
    file_systems: Annotated[tuple[FileSystem, ...], BeforeValidator(_items)] | None = None
    cxx11_abi: bool | None = None
    flags: Words = ()
    targets: Annotated[tuple[Name, ...], BeforeValidator(_words)] = ()
    answers: Mapping[Variable, Annotated[str, BeforeValidator(_answer)]] = {}
    python_packages: Annotated[
        tuple[Annotated[Name, AfterValidator(_no_secret)], ...], BeforeValidator(_paths)
    ] = ()

    @model_validator(mode="after")
    def _known_to_the_manifest(self) -> "Choices":
        answers = [_no_secret(f"{name}={value}") for name, value in self.answers.items()]
        for text in (*self.flags, *answers):
            for mark, variable in OWN_VARIABLES.items():
                if mark in text:
                    raise ValueError(f"use {variable} instead of {text}")
        return self

    @property
    def instruction_flags(self) -> list[str]:
        """All the compiler flags that may ask for instruction sets."""
        extra = re.findall(r"--(?:copt|cxxopt|conlyopt)[= ](-m\S+)", " ".join(self.flags))
        return [*(self.cpu_flags or ()), *extra]


class BuildOptions(Choices):
    """Adds where the source is, and where and how it is built."""

    repo: Name = ""
    ref: Name | None = None
    archive: str | None = None
    checksum: str | None = None
    patches: Annotated[tuple[str, ...], BeforeValidator(_paths)] = ()
    path: str | None = None
    compiler: str | None = None
    modules: Annotated[tuple[Name, ...], BeforeValidator(_items)] = ()
    launcher: Words = ()
    scratch: str | None = None
    jobs: PositiveInt | None = None
    disk_gb: float = 0
    may_build: bool = True
    remote_cache: Public | None = None
    remote_executor: Public | None = None
    store: str = ""

    @model_validator(mode="after")
    def _consistent(self) -> "BuildOptions":
        if self.launcher and not self.jobs:
            raise ValueError("tf_source_launcher needs tf_source_jobs: the node is not seen yet")
        if self.archive and (self.ref or self.path):
            raise ValueError("tf_source_archive cannot go with tf_source_ref or tf_source_path")
        if self.archive and "://" in self.archive and not self.checksum:
            raise ValueError("a URL in tf_source_archive needs tf_source_checksum (sha256:...)")
        return self

    @property
    def choices(self) -> Choices:
        return Choices(**self.model_dump(include=set(Choices.model_fields)))
