"""`tfprov resolve`: which versions work together."""

import json
from pathlib import Path
from typing import Any

import click
from pydantic import ValidationError

from tfprov.errors import InputError, Position, did_you_mean, first_problem
from tfprov.gpu.releases.cards import gpus_in
from tfprov.gpu.releases.model import Request, Resolution, Stack, conflict_lines
from tfprov.gpu.releases.resolver import resolve
from tfprov.language.documents import parse_yaml

PINS = ("tensorflow", "cuda", "cudnn", "bazel", "python", "gcc", "clang", "driver", "gpu")
SHOWN = ("tensorflow", "python", "bazel", "cuda", "cudnn", "gcc_min", "gcc_max", "driver_min")
CLANG = ("clang", "clang_min", "clang_max")
ONLY_FOR_BUILDING = ("bazel", "gcc_min", "gcc_max")
ONLY_FOR_GPUS = ("cuda", "cudnn", "driver_min")
NO_GPU = ("none", "cpu")


@click.command("resolve")
@click.argument("pins", nargs=-1, metavar="[NAME=VERSION]...")
@click.option("--wheel", is_flag=True, help="For the prebuilt wheel, not for a source build.")
@click.option(
    "--releases",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A file of variables that holds your own `tensorflow_releases`.",
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def command(pins: tuple[str, ...], wheel: bool, releases: Path | None, as_json: bool) -> None:
    """Choose the versions that fit a TensorFlow release, with a reason for each.

    NAME is tensorflow, cuda, cudnn, bazel, python, gcc, clang, driver or gpu. A gpu is a compute
    capability, a card's name or `none`, and several are joined by commas. Exits with 1 on a
    conflict.

    \b
    tfprov resolve tensorflow=2.15 gpu=8.6 driver=535
    tfprov resolve tensorflow=2.20 gpu="RTX 5090"
    """
    try:
        entries = _entries(releases) if releases else ()
        request = Request(**_parse(pins), route="wheel" if wheel else "source", entries=entries)
    except ValidationError as error:
        names = {"gpus": "gpu", "entries": "tensorflow_releases"}
        raise InputError(first_problem(error, lambda field: names.get(field, field))) from None
    resolution = resolve(request)
    if as_json:
        click.echo(json.dumps(_as_json(request, resolution)))
    else:
        _show(request, resolution)
    if resolution.conflicts:
        raise SystemExit(1)


def _parse(pins: tuple[str, ...]) -> dict[str, Any]:
    parsed: dict[str, Any] = {"gpus": []}
    for before, pin in zip(("", *pins), pins, strict=False):
        name, equals, version = pin.partition("=")
        if not equals and before.startswith("gpu=") and pin not in PINS:
            hint = 'Quote a name with spaces, as in gpu="RTX 5090", and join several by commas.'
            raise InputError(f"{pin!r} is not NAME=VERSION", hint=hint)
        if name not in PINS or not equals:
            hint = did_you_mean(name, set(PINS) - {name}) or f"NAME is one of {', '.join(PINS)}."
            raise InputError(f"{pin!r} is not NAME=VERSION, as in tensorflow=2.15", hint=hint)
        if name == "gpu":
            parsed["gpus"] += gpus_in(version)
        elif version and parsed.setdefault(name, version) != version:
            raise InputError(f"{name} is given twice, as {parsed[name]} and as {version}")
    if [gpu.lower() for gpu in parsed["gpus"]] in ([word] for word in NO_GPU):
        return parsed | {"gpus": [], "use_gpu": False}
    return parsed


def _entries(path: Path) -> Any:
    variables = parse_yaml(
        path.read_bytes(), str(path), lambda warning: click.echo(warning, err=True)
    )
    if not isinstance(variables, dict) or "tensorflow_releases" not in variables:
        raise InputError("this file does not define tensorflow_releases", Position(str(path)))
    return variables["tensorflow_releases"]


def _as_json(request: Request, resolution: Resolution) -> dict[str, Any]:
    stack, rows = resolution.stack, _rows(request, resolution)
    versions = stack.model_dump(include={*SHOWN, *rows})
    return resolution.model_dump() | {"stack": versions, "pip": _for_pip(stack)}


def _for_pip(stack: Stack) -> list[str]:
    return [stack.package + stack.extras, *stack.constraints]


def _rows(request: Request, resolution: Resolution) -> list[str]:
    """Name the parts of the stack that matter to this request."""
    names = [*SHOWN[:-1], *(CLANG if request.clang else ()), SHOWN[-1]]
    hidden: tuple[str, ...] = () if resolution.stack.source else ONLY_FOR_BUILDING
    hidden += () if request.has_cuda else ONLY_FOR_GPUS
    return [name for name in names if name in resolution.reasons and name not in hidden]


def _show(request: Request, resolution: Resolution) -> None:
    stack = resolution.stack
    for name in _rows(request, resolution):
        click.echo(f"{name:<11} {getattr(stack, name):<11} {resolution.reasons[name]}")
    if stack.source and not (stack.gcc or stack.clang):
        click.echo(f"{'compiler':<11} {'Clang':<11} downloaded by Bazel, whatever the host's gcc")
    if stack.gpus:
        click.echo(f"{'gpu':<11} {','.join(stack.gpus):<11} the compute capabilities to serve")
    if not stack.source:
        click.echo(f"{'pip':<11} {' '.join(_for_pip(stack))}")
    for note in resolution.notes:
        click.echo(f"{click.style('note:', fg='yellow')} {note}.")
    problems, fixes = conflict_lines(resolution.conflicts)
    for problem in problems:
        click.echo(f"{click.style('conflict:', fg='red')} {problem}")
    for fix in fixes:
        click.echo(f"  {fix}")
