"""What sets one framework apart from another in an environment. Its releases are in `releases`."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from tfprov.gpu.releases.model import NAMES, Stack
from tfprov.gpu.releases.versions import matches


@dataclass(frozen=True)
class Framework:
    name: str
    """As a `Stack` has it."""
    role: str
    """The role that installs it."""
    packages: tuple[str, ...]
    """These all fill the same folder, so an environment can hold only one of them."""
    proof: tuple[str, ...]
    """The files in frameworks/scripts that, one after the other, are its proof."""
    companions: tuple[str, ...] = ()
    """Packages that are built for one build of it."""

    @property
    def title(self) -> str:
        return NAMES[self.name]

    def exactly(self, pins: Iterable[str]) -> list[str]:
        """To pip, torch==2.8.0 is 2.8.0+cpu too. Only === means PyPI's variant and no other."""
        names = "|".join([*self.packages, *self.companions] if self.companions else [])
        return [re.sub(rf"^({names})==([\w.]+)$", r"\1===\2", pin) for pin in pins]

    def rivals_of(self, package: str) -> list[str]:
        """Return constraints under which no dependency writes another build over this one."""
        return [f"{other}<0" for other in self.packages if other != package]


TENSORFLOW = Framework(
    name="tensorflow",
    role="wheel",
    packages=("tensorflow", "tensorflow-gpu", "tensorflow-cpu", "tf-nightly", "tf-nightly-cpu"),
    proof=("tensorflow_proof.py",),
)
TORCH = Framework(
    name="torch",
    role="pytorch",
    packages=("torch",),
    proof=("torch_proof.py", "known_values.py"),
    companions=("torchvision", "torchaudio"),
)
JAX = Framework(
    name="jax",
    role="jax",
    packages=("jax",),
    proof=("jax_proof.py", "known_values.py"),
)
FRAMEWORKS = {framework.name: framework for framework in (TENSORFLOW, TORCH, JAX)}
BY_PACKAGE = {name: framework for framework in FRAMEWORKS.values() for name in framework.packages}
BY_ROLE = {framework.role: framework for framework in FRAMEWORKS.values()}


def framework_of(stack: Stack) -> Framework:
    return FRAMEWORKS[stack.framework or TENSORFLOW.name]


def is_build_of(stack: Stack, version: str) -> bool:
    """Of PyTorch, the variant counts too."""
    return version == stack.version if stack.torch else matches(version, stack.version or version)
