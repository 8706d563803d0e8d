"""All that is known about one build on its builder."""

from collections.abc import Mapping
from dataclasses import dataclass
from posixpath import dirname

from tfprov.gpu.releases.gpus import Record
from tfprov.gpu.source.rules.manifest import WheelRequest
from tfprov.gpu.source.rules.options import BuildOptions
from tfprov.gpu.source.rules.tree import Tree

SYSTEM_FOLDERS = ("/usr/bin", "/bin")


class Compiler(Record):
    """Every path is a real one: Bazel does not recognise headers that are reached by a link."""

    path: str
    version: str
    is_clang: bool = False
    include_dirs: tuple[str, ...] = ()
    library_dir: str | None = None
    """Where its libstdc++ is."""
    binutils: Mapping[str, str] = {}

    @classmethod
    def absent(cls, any_file: str) -> "Compiler":
        """For a host without one. configure wants a path even where Bazel brings the compiler."""
        return cls(path=any_file, version="")

    @property
    def is_absent(self) -> bool:
        return not self.version

    @property
    def is_system(self) -> bool:
        return dirname(self.path) in SYSTEM_FOLDERS or self.path.startswith("/usr/lib/llvm-")

    @property
    def has_own_libc(self) -> bool:
        return "/usr/include" not in self.include_dirs

    @property
    def own_library_dirs(self) -> list[str]:
        return [self.library_dir] if self.library_dir and not self.is_system else []


@dataclass(frozen=True)
class LocalCuda:
    """The toolkit and cuDNN on the builder, for releases that do not download their own."""

    prefix: str
    cudnn_prefix: str
    search_paths: tuple[str, ...] = ()
    include_dirs: tuple[str, ...] = ()
    library_dirs: tuple[str, ...] = ()


@dataclass(frozen=True)
class Folders:
    """A builder's work on one ref. The build changes a copy, and never the checkout."""

    root: str

    def __truediv__(self, name: str) -> str:
        return f"{self.root}/{name}"

    @property
    def copy(self) -> str:
        return self / "copy"

    @property
    def bin(self) -> str:
        """Holds `bazel` and links to the binutils."""
        return self / "bin"

    def venv(self, python: str) -> str:
        """One for each version, since it decides which Python the wheel is for."""
        return self / f"python{python}"

    @property
    def output(self) -> str:
        return self / "bazel"

    @property
    def wheels(self) -> str:
        return self / "wheel"


@dataclass(frozen=True)
class BuildRecipe:
    order: WheelRequest
    options: BuildOptions
    tree: Tree
    folders: Folders
    compiler: Compiler
    cuda: LocalCuda | None
    bazel: str
    """Its version."""
    jobs: int
    lacking_instructions: tuple[str, ...] = ()
    """Those of XNNPACK's instruction sets that the compiler or its assembler does not know."""

    @property
    def python(self) -> str:
        return f"{self.folders.venv(self.order.inputs.python)}/bin/python"

    @property
    def downloads_compiler(self) -> bool:
        return self.tree.since("hermetic_cc") and not self.options.compiler
