"""Which compiler of the host a build needs, if any."""

from tfprov.gpu.releases.model import Stack
from tfprov.gpu.releases.tables import Release
from tfprov.gpu.releases.versions import span, within
from tfprov.gpu.source.rules.options import BuildOptions
from tfprov.gpu.source.rules.recipe import Compiler
from tfprov.gpu.toolkits.rules.gcc import GccNeed


def is_downloaded(release: Release, options: BuildOptions) -> bool:
    return release.downloads_compiler and not options.compiler


def is_needed(release: Release, options: BuildOptions) -> bool:
    """Other source may turn out to download none, and only a compiler can say what flags mean."""
    has_other_use = options.ref or options.archive or options.instruction_flags
    return not is_downloaded(release, options) or bool(has_other_use)


def gcc_to_provide(
    stack: Stack, release: Release, options: BuildOptions, version: str | None = None
) -> GccNeed | None:
    """Return None if the user brings the compiler, or Bazel does."""
    if options.compiler or options.modules or not is_needed(release, options):
        return None
    if is_downloaded(release, options):
        return GccNeed(f"TensorFlow {stack.tensorflow}")
    cuda = None if stack.cuda_from == "none" else stack.cuda
    return GccNeed.of(stack, cuda, version, release.gcc_best)


def misfit(compiler: Compiler, stack: Stack) -> str | None:
    low, high = stack.gcc_min, stack.gcc_max
    if compiler.is_clang:
        low, high = stack.clang_min, stack.clang_max
    if within(compiler.version, low, high):
        return None
    return f"{compiler.path} is version {compiler.version}, and this build needs {span(low, high)}"


def identity(compiler: Compiler, release: Release, options: BuildOptions) -> str:
    """Name the compiler as one of a wheel's inputs."""
    if is_downloaded(release, options) and not (options.ref or options.archive):
        return "downloaded by Bazel"
    # Not the distribution's revision, or each of its updates would mean a new build.
    name = f"{'clang' if compiler.is_clang else 'gcc'} {compiler.version}"
    # The wheel looks for a non-standard compiler's libstdc++ in the same place on every host.
    return " in ".join([name, *compiler.own_library_dirs])
