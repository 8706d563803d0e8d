"""What went into a wheel, and what it runs on."""

import hashlib
import json
from typing import Annotated, Literal

from pydantic import StringConstraints

from tfprov.gpu.releases.gpus import Record
from tfprov.gpu.releases.versions import major, parts
from tfprov.gpu.source.rules.options import Choices

WHEEL_NAME = r"^\w[\w.+!-]*\.whl$"


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


class Inputs(Record):
    """Hosts whose inputs are equal ask for the same TensorFlow."""

    source: str
    """A commit, or an archive's checksum."""
    patches: tuple[str, ...] = ()
    """Their SHA-256, in order."""
    edits: str | None = None
    """A digest of the uncommitted changes in the checkout."""
    choices: Choices = Choices()
    instructions: tuple[str, ...] = ()
    """What the user's CPU flags came to, since -march=native differs by host."""
    compiler: str
    cuda: str | None = None
    cudnn: str | None = None
    python: str


class Platform(Record):
    """What a host has, or what a wheel needs."""

    machine: str
    cpu_features: tuple[str, ...] = ()
    capabilities: tuple[str, ...] = ()
    glibc: str


class WheelRequest(Record):
    """One build."""

    format: Literal[1] = 1
    builder: str
    inputs: Inputs
    runs_on: Platform
    cpu_flags: tuple[str, ...] = ()

    @property
    def id(self) -> str:
        """Names its folder in the store. Adding a field with a default does not change it."""
        fields = self.model_dump(include={"inputs", "runs_on", "cpu_flags"}, exclude_defaults=True)
        return digest(fields)[:16]

    def suits(self, inputs: Inputs, host: Platform) -> bool:
        wheel = self.runs_on
        return (
            self.inputs == inputs
            and wheel.machine == host.machine
            and parts(wheel.glibc) <= parts(host.glibc)
            and set(wheel.cpu_features) <= set(host.cpu_features)
            and all(map(self._runs_on_gpu, host.capabilities))
        )

    def _runs_on_gpu(self, gpu: str) -> bool:
        """A later major runs only PTX, compiled for minutes at start-up: not unless asked for."""
        chosen = bool(self.inputs.choices.capabilities)
        return any(
            parts(built) <= parts(gpu) and (chosen or major(built) == major(gpu))
            for built in self.runs_on.capabilities
        )


class Manifest(WheelRequest):
    """A finished build."""

    wheel: Annotated[str, StringConstraints(pattern=WHEEL_NAME)]
    sha256: str
    built: str
    """When, in ISO 8601."""
    origin: str
    """The repository and ref, or the archive, without credentials."""
    bazel: str
    fixes: tuple[str, ...] = ()
    """What tfprov mended in the tree. They are no inputs, since none changes what a wheel does."""
