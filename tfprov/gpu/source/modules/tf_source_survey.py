from typing import Any

from tfprov.api.module import Context, Plan, Text
from tfprov.errors import MissingPrerequisite, TaskFailed
from tfprov.gpu.hardware.remote import gpus
from tfprov.gpu.releases.gpus import GpuSurvey
from tfprov.gpu.releases.model import Stack
from tfprov.gpu.releases.tables import Release, find_release
from tfprov.gpu.releases.versions import series
from tfprov.gpu.source import origins
from tfprov.gpu.source.builders import (
    JOB,
    BuildHost,
    BuildUser,
    WithOptions,
    WithReleases,
    assignments_of,
    options_of,
)
from tfprov.gpu.source.remote import builder, checkouts, source_copy
from tfprov.gpu.source.rules import compiler as compilers
from tfprov.gpu.source.rules import needs
from tfprov.gpu.source.rules.builder import Survey
from tfprov.gpu.source.rules.grouping import Candidate
from tfprov.gpu.source.rules.manifest import Inputs, Platform
from tfprov.gpu.source.rules.options import BuildOptions
from tfprov.gpu.source.rules.recipe import Compiler, LocalCuda
from tfprov.gpu.toolkits.facts import DISTRIBUTION_PREFIX, NOT_FOR_BUILDS
from tfprov.hosts.host import HostView


class TfSourceSurvey(WithOptions, WithReleases):
    """Finds which wheel a host needs, and whether it could build one."""

    toolkit: dict[str, Any] | None = None
    """The fact `cuda_toolkit`."""
    cudnn: dict[str, Any] | None = None
    """The fact `cudnn_library`."""
    gcc: Text | None = None
    """The fact `tf_source_gcc`."""

    def plan(self, host: HostView, context: Context) -> Plan:
        options, stack = options_of(self.options), self.stack
        release = release_of(self)
        account = BuildUser.find(host, self, options.modules)
        user = account.on(host)
        origin = origins.resolve(user, context, options, release.tag_of(stack.tensorflow or ""))
        survey = Survey(**user.call(builder.inspect_builder, options.scratch, origin.folder_name))
        compiler = compiler_of(user, options, stack, release, self.gcc)
        local_cuda, versions = _cuda(self, user, release)
        checkout = options.path or user.call(checkouts.checkout_of, survey.folder)
        flags = options.instruction_flags
        macros = user.call(builder.macros, compiler.path, flags) if flags else []
        inputs = Inputs(
            source=origin.source,
            patches=origins.patch_digests(context, options),
            edits=user.call(source_copy.edits, checkout),
            choices=options.choices,
            instructions=needs.features_of(macros),
            compiler=compilers.identity(compiler, release, options),
            python=series(stack.python or ""),
            **versions,
        )
        # A running build has taken the memory and the disk that it was checked for.
        job = user.job_status(JOB + survey.folder) if survey.unfinished else None
        is_building = job is not None and job.state == "running"
        candidate = Candidate(
            name=host.name,
            inputs=inputs,
            platform=_platform(host, options, stack, survey),
            jobs=options.jobs or needs.jobs_for(survey.cpus, survey.memory),
            obstacle=None if is_building else survey.obstacle(options),
            has_cache=survey.has_cache,
            unfinished=survey.unfinished_order if job else None,
        )
        site = BuildHost(
            candidate, options, account, survey, compiler, local_cuda, origin, checkout
        )
        assignments_of(context).add(site)
        warnings = list(origin.warnings)
        if inputs.edits:
            warnings.append(
                f"the edits in {site.checkout} reach only the hosts that have them;"
                " tf_source_patches reaches all"
            )
        return Plan({"inputs": inputs.model_dump(), "warnings": warnings})


def release_of(task: WithReleases) -> Release:
    release = find_release(task.stack.tensorflow or "0", task.releases)
    if release is None:
        raise TaskFailed(f"add TensorFlow {task.stack.tensorflow} to tensorflow_releases")
    return release


def compiler_of(
    user: HostView, options: BuildOptions, stack: Stack, release: Release, gcc: str | None = None
) -> Compiler:
    name = options.compiler or (None if options.modules else gcc) or "gcc"
    found = user.call(builder.compiler, name)
    if found is None and not compilers.is_needed(release, options):
        return Compiler.absent(*user.call(builder.real_paths, ["/bin/false"]))
    if found is None:
        raise MissingPrerequisite(
            f"there is no C++ compiler {name}: run with -b, or set tf_source_compiler"
        )
    compiler = Compiler(**found)
    if problem := compilers.misfit(compiler, stack):
        raise TaskFailed(f"{problem}. Set tf_source_compiler to one that fits.")
    return compiler


def _cuda(
    task: TfSourceSurvey, user: HostView, release: Release
) -> tuple[LocalCuda | None, dict[str, Any]]:
    """Return the host's CUDA if the build uses it, and the versions to build with."""
    stack, toolkit, cudnn = task.stack, task.toolkit, task.cudnn
    if stack.cuda_from == "none":
        return None, {}
    if release.downloads_cuda:
        tools = ("cuda", "cudnn")
        return None, {tool: release.download_of(tool, getattr(stack, tool)) for tool in tools}
    if not (toolkit and toolkit["nvcc"] and cudnn):
        raise MissingPrerequisite("the build needs nvcc and cuDNN: apply the roles cuda and cudnn")
    if toolkit["prefix"] == DISTRIBUTION_PREFIX:
        raise TaskFailed(f"{NOT_FOR_BUILDS}: set cuda_method to runfile")
    groups = [
        [toolkit["prefix"], cudnn["prefix"]],
        toolkit["search_paths"],
        [*toolkit["include_dirs"], cudnn["include_dir"]],
        [*toolkit["library_dirs"], cudnn["library_dir"]],
    ]
    (prefix, cudnn_prefix), *folders = (
        tuple(user.call(builder.real_paths, paths)) for paths in groups
    )
    versions = {"cuda": series(toolkit["version"]), "cudnn": cudnn["version"]}
    return LocalCuda(prefix, cudnn_prefix, *folders), versions


def _platform(host: HostView, options: BuildOptions, stack: Stack, survey: Survey) -> Platform:
    capabilities = stack.gpus
    if options.capabilities:  # the stack has the user's list then, and not this host's
        cards = GpuSurvey(**host.call(gpus.list_gpus)).own_gpus
        left_out = stack.left_out(cards)
        used = [card for card in cards if card not in left_out] or cards
        capabilities = tuple(card.chip.capability for card in used if card.chip)
    return Platform(
        machine=survey.machine,
        cpu_features=survey.cpu_features,
        capabilities=() if stack.cuda_from == "none" else capabilities,
        glibc=survey.glibc,
    )
