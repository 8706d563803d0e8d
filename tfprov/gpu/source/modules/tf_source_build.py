import re
from datetime import UTC, datetime

from tfprov.api.module import Context, Plan, Result
from tfprov.builtin.files.remote import entries
from tfprov.errors import TaskFailed
from tfprov.gpu.source.builders import ORDER, BuildHost, WithBazel, assignments_of, recipe_of
from tfprov.gpu.source.remote import built_wheel
from tfprov.gpu.source.rules import commands
from tfprov.gpu.source.rules.built_wheel import contradictions
from tfprov.gpu.source.rules.manifest import Manifest
from tfprov.gpu.source.rules.recipe import BuildRecipe
from tfprov.gpu.source.wheel_store import store_of
from tfprov.hosts.host import Host, HostView

SUMMARY = re.compile(r"^INFO: (\d+ process(?:es)?\b.*?)\.?$", re.M)


class TfSourceBuild(WithBazel):
    """Builds a builder's wheel as a detached job, or joins that job, and stores the wheel."""

    def plan(self, host: HostView, context: Context) -> Plan:
        site, recipe = recipe_of(self, host, context)

        def apply(host: Host) -> Result:
            user = site.acting(host)
            log = _build(user, context, site, recipe)
            manifest = _store(user, context, site, recipe)
            assignments_of(context).built[manifest.id] = manifest
            user.call(entries.remove, site.folders / ORDER)
            return {"msg": ", ".join([f"built {manifest.wheel}", *SUMMARY.findall(log)[-1:]])}

        return Plan({"msg": f"build TensorFlow {recipe.tree.version}"}, apply)


def _build(user: Host, context: Context, site: BuildHost, recipe: BuildRecipe) -> str:
    def show(line: str) -> None:
        if counts := commands.progress(line):
            context.progress("building TensorFlow", *counts)

    earlier = user.job_status(site.job)
    context.progress("starting Bazel")
    done = user.job(
        [*site.options.launcher, "bash", "-c", commands.build_script(recipe)],
        key=site.job,
        label=site.job,
        env=site.environment(recipe),
        cwd=site.folders.copy,
        # A failure that nobody saw may have been mended since, and Bazel soon finds it again.
        reuse=earlier is not None and earlier.rc in (0, None),
        on_output=show,
    )
    if done.rc != 0:
        raise TaskFailed(
            f"the build failed; its whole log is {site.folders / 'build.log'}",
            cmd=commands.bazel_build(recipe),
            rc=done.rc,
            stdout=done.stdout,
            stderr=done.stderr,
        )
    return done.stdout


def _store(user: Host, context: Context, site: BuildHost, recipe: BuildRecipe) -> Manifest:
    name, sha256, build_info = user.call(built_wheel.only_wheel, site.folders.wheels)
    path = f"{site.folders.wheels}/{name}"
    if problems := contradictions(recipe.order, recipe.tree.version, name, build_info):
        raise TaskFailed(
            f"{path} is not what was asked for, and was not stored: {'; '.join(problems)}."
            " Look for a flag, a patch or a ~/.bazelrc that overrides the role."
        )
    manifest = Manifest(
        **recipe.order.model_dump(),
        wheel=name,
        sha256=sha256,
        built=datetime.now(UTC).isoformat(timespec="seconds"),
        origin=site.origin.name,
        bazel=recipe.bazel,
        fixes=recipe.tree.fixes,
    )
    context.progress(f"fetching {name}")
    store_of(site.options.store).add(user, path, manifest)
    return manifest
