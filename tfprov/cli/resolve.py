"""`tfprov resolve`: which versions work together."""

import json
from pathlib import Path
from typing import Any

import click
from pydantic import ValidationError

from tfprov.errors import InputError, Position, did_you_mean, first_problem
from tfprov.gpu.releases.cards import gpus_in
from tfprov.gpu.releases.model import (
    FRAMEWORKS,
    LATEST,
    NAMES,
    Request,
    Resolution,
    Stack,
    conflict_lines,
)
from tfprov.gpu.releases.prebuilt_tables import TABLES
from tfprov.gpu.releases.resolver import resolve
from tfprov.language.documents import parse_yaml

PINS = (*FRAMEWORKS, "cuda", "cudnn", "bazel", "python", "gcc", "clang", "driver", "gpu")
SHOWN = ("tensorflow", "python", "bazel", "cuda", "cudnn", "gcc_min", "gcc_max", "driver_min")
SHOWN_IF_PREBUILT = ("python", "cuda", "cudnn", "index", "driver_min")
ONLY_FOR_TENSORFLOW = ("cudnn", "bazel", "gcc", "clang")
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
    help="A file of variables that holds your own `tensorflow_releases`, `pytorch_releases`"
    " or `jax_releases`.",
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def command(pins: tuple[str, ...], wheel: bool, releases: Path | None, as_json: bool) -> None:
    """Choose the versions that fit a release of TensorFlow, PyTorch or JAX, with reasons.

    NAME is tensorflow, torch, jax, cuda, cudnn, bazel, python, gcc, clang, driver or gpu. A
    framework's version can be `latest`, for the newest that fits. A gpu is a compute capability, a
    card's name or `none`, and several are joined by commas. Exits with 1 on a conflict.

    \b
    tfprov resolve tensorflow=2.15 gpu=8.6 driver=535
    tfprov resolve tensorflow=2.20 gpu="RTX 5090"
    tfprov resolve torch=latest gpu="GTX 1080 Ti" driver=580
    """
    fields = _parse(pins)
    framework = _framework(fields)
    variable = f"{TABLES.get(framework, framework)}_releases"
    if fields.get("tensorflow") == LATEST:
        del fields["tensorflow"]
    try:
        entries = _entries(releases, variable) if releases else ()
        request = Request(**fields, route="wheel" if wheel else "source", entries=entries)
    except ValidationError as error:
        names = {"gpus": "gpu", "entries": variable}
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
            meant = "torch" if name == "pytorch" else name
            hint = did_you_mean(meant, set(PINS) - {name}) or f"NAME is one of {', '.join(PINS)}."
            raise InputError(f"{pin!r} is not NAME=VERSION, as in tensorflow=2.15", hint=hint)
        if name in TABLES:
            version = version or LATEST
        if name == "gpu":
            parsed["gpus"] += gpus_in(version)
        elif version and parsed.setdefault(name, version) != version:
            raise InputError(f"{name} is given twice, as {parsed[name]} and as {version}")
    if [gpu.lower() for gpu in parsed["gpus"]] in ([word] for word in NO_GPU):
        return parsed | {"gpus": [], "use_gpu": False}
    return parsed


def _framework(fields: dict[str, Any]) -> str:
    framework, *others = [name for name in FRAMEWORKS if name in fields] or ["tensorflow"]
    if others:
        hint = "Each needs an environment of its own: resolve one at a time."
        raise InputError(f"both {framework} and {others[0]} are given", hint=hint)
    for name in ONLY_FOR_TENSORFLOW:
        if name in fields and framework in TABLES:
            hint = f"{NAMES[framework]} comes prebuilt, with its own cuDNN."
            raise InputError(f"{name} cannot be chosen for {framework}", hint=hint)
    return framework


def _entries(path: Path, variable: str) -> Any:
    variables = parse_yaml(
        path.read_bytes(), str(path), lambda warning: click.echo(warning, err=True)
    )
    if not isinstance(variables, dict) or variable not in variables:
        raise InputError(f"this file does not define {variable}", Position(str(path)))
    return variables[variable]


def _as_json(request: Request, resolution: Resolution) -> dict[str, Any]:
    stack, rows = resolution.stack, _rows(request, resolution)
    always = SHOWN if request.framework == "tensorflow" else SHOWN_IF_PREBUILT
    versions = stack.model_dump(include={*always, *rows})
    return resolution.model_dump() | {"stack": versions, "pip": _for_pip(stack)}


def _for_pip(stack: Stack) -> list[str]:
    if stack.framework in TABLES:
        return [*stack.requirements, *stack.constraints]
    return [stack.package + stack.extras, *stack.constraints]


def _rows(request: Request, resolution: Resolution) -> list[str]:
    """Name the parts of the stack that matter to this request."""
    if request.framework != "tensorflow":
        names = [request.framework, *SHOWN_IF_PREBUILT]
        return [name for name in names if name in resolution.reasons]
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
