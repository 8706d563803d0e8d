"""Resolves a request for a host, and for all the hosts that share its environment."""

import json
from collections.abc import Callable
from functools import partial
from typing import Any

from pydantic import ValidationError

from tfprov.api.module import Context
from tfprov.errors import InputError, TaskFailed, first_problem
from tfprov.gpu.environments.environment import Venv
from tfprov.gpu.hardware.remote import gpus as remote
from tfprov.gpu.releases.gpus import GpuSurvey
from tfprov.gpu.releases.model import Request, Resolution, Stack, conflict_lines
from tfprov.gpu.releases.resolver import answer, resolve
from tfprov.gpu.releases.versions import matches
from tfprov.gpu.stack import shared_gpus
from tfprov.gpu.stack.request import StackRequest
from tfprov.gpu.stack.shared_gpus import Sharer
from tfprov.hosts.host import HostView
from tfprov.values import as_text

VARIABLES = {
    "tensorflow": "tensorflow_version",
    "python": "venv_python",
    "bazel": "bazel_version",
    "cuda": "cuda_version",
    "cudnn": "cudnn_version",
    "gcc": "cuda_gcc_version",
    "driver": "nvidia_driver_version",
    "entries": "tensorflow_releases",
}
"""What messages call each pin."""
GPU_VARIABLES = "wheel_gpus (for a build, tf_source_capabilities or tf_source_cuda)"


def resolution_of(task: StackRequest, host: HostView, context: Context) -> Resolution:
    """Fail on a conflict. Equal hosts share an answer."""
    try:
        request = task.for_resolver(host, context)
        resolution = _resolved(context, request)
        if resolution.conflicts:
            raise _refusal(context, request)
        return _for_all_sharers(task, host, context, request, resolution)
    except ValidationError as error:
        problem = first_problem(error, lambda field: VARIABLES.get(field, "the list of GPUs"))
        raise TaskFailed(problem) from None
    except InputError as error:
        raise TaskFailed(str(error)) from None


def _resolved(
    context: Context, fields: dict[str, Any], how: Callable[[Request], Resolution] = answer
) -> Resolution:
    request = Request(**fields)
    key = (how, json.dumps(request.model_dump(), default=as_text))
    return context.shared(key, lambda: how(request))


def _for_all_sharers(
    task: StackRequest, host: HostView, context: Context, request: dict[str, Any], own: Resolution
) -> Resolution:
    """Widen a host's stack to the GPUs of those that share its environment.

    Hosts that only mount it are served too, if one stack can do that.
    """
    venv = task.venv(host, context)
    if not (venv and venv.folder.may_be_shared and task.installs.venv):
        return own
    sharers = _sharers(task, context, venv, own.stack)
    if task.named_gpus(context) is not None:
        shared_gpus.remember(host, context, venv.folder, [s for s in sharers if not s.is_bystander])
        return own
    cards = task.inspect_host(host, context)[1]
    this = Sharer(venv.folder.machine, task.gpus_to_serve(context, cards), False)
    for served in (sharers, [sharer for sharer in sharers if not sharer.is_bystander]):
        gpus, wide = shared_gpus.union([this, *served]), own
        # The driver has only this host's GPUs to serve.
        for_all = request | {"gpus": gpus, "use_gpu": True, "driver": None}
        if gpus != shared_gpus.union([this]):
            wide = _resolved(context, for_all)
            stack = wide.stack.model_copy(update={"driver_min": own.stack.driver_min})
            wide = wide.model_copy(update={"stack": stack})
        if not wide.conflicts:
            shared_gpus.remember(host, context, venv.folder, served)
            return wide
    names = ", ".join(sorted({sharer.machine for sharer in served}))
    raise _refusal(
        context,
        for_all,
        f"{venv.path} is shared, and cannot serve the GPUs of all of {names}."
        " Give some of them another venv_path, or name the GPUs to serve in wheel_gpus.",
    )


def _sharers(task: StackRequest, context: Context, venv: Venv, stack: Stack) -> list[Sharer]:
    """Hosts outside the play are asked only when TensorFlow is to be installed."""
    installed = (venv.versions[name] for name in venv.tensorflows)
    is_there = any(matches(version, stack.tensorflow or version) for version in installed)
    is_due = task.installs.wheel and not is_there
    return context.shared(
        (_sharers, venv.folder.place, task.route, task.play(context)),
        lambda: shared_gpus.sharers_of(context, venv.folder, partial(_wish, task, context), is_due),
    )


def _wish(task: StackRequest, context: Context, name: str) -> shared_gpus.Wish:
    """Return where another host would have the environment, and for which GPUs."""
    other, theirs = context.other_host(name), context.for_host(name)
    if name in context.variable("ansible_play_batch", []) and (venv := task.venv(other, theirs)):
        return venv.folder, task.gpus_to_serve(theirs, task.inspect_host(other, theirs)[1])
    # Kept apart from the host's own looks, which must be fresh when its turn comes.
    path, user = task.venv_place(theirs)
    venv, cards = task.once_a_play(
        other,
        theirs,
        (_wish, path, user),
        lambda: (
            Venv.find(other, path or "~/", user),
            GpuSurvey(**other.call(remote.list_gpus)),
        ),
    )
    return venv.folder, task.gpus_to_serve(theirs, cards)


def _refusal(context: Context, request: dict[str, Any], *preface: str) -> TaskFailed:
    conflicts = _resolved(context, request, resolve).conflicts
    sides = [side for conflict in conflicts for side in conflict.between]
    sides += (name for way in conflicts[0].ways_out for name in way.changes)
    known = VARIABLES | dict.fromkeys(("gpus", "use_gpu"), GPU_VARIABLES)
    variables = ", ".join(dict.fromkeys(known[side] for side in sides if side in known))
    problems, fixes = conflict_lines(conflicts)
    lines = [*preface, *problems, *fixes, f"The variables concerned: {variables}."]
    return TaskFailed("\n".join(lines), conflicts=[each.model_dump() for each in conflicts])
