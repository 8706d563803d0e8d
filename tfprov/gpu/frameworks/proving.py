"""The command line of a framework's proof."""

from importlib.resources import files

from tfprov.gpu.environments.frameworks import framework_of
from tfprov.gpu.releases.gpus import GpuSurvey
from tfprov.gpu.releases.model import Stack


def proof_arguments(cards: GpuSurvey, stack: Stack) -> list[str]:
    spared = [gpu.address for gpu in stack.left_out(cards.own_gpus)]
    scripts = files("tfprov.gpu.frameworks.scripts")
    program = "".join(scripts.joinpath(name).read_text() for name in framework_of(stack).proof)
    return ["-E", "-s", "-c", program, str(len(cards.own_gpus) - len(spared)), *spared]
