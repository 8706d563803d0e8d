from tfprov.api.module import Context, Plan, Result, Text
from tfprov.builtin.downloads import transfer
from tfprov.builtin.downloads.modules.git import Git
from tfprov.builtin.files.remote import entries
from tfprov.builtin.files.turns import turn
from tfprov.errors import TaskFailed
from tfprov.gpu.releases.tables import find_release
from tfprov.gpu.releases.versions import series
from tfprov.gpu.source.builders import ORDER, BuildHost, WithReleases, is_copied, stamp, work_of
from tfprov.gpu.source.remote import builder, source_copy
from tfprov.gpu.source.rules import fixes, needs
from tfprov.gpu.source.rules.manifest import WheelRequest
from tfprov.hosts.host import Host, HostView
from tfprov.values import as_text


class TfSourceFetch(WithReleases):
    """Gives a builder a patched copy of its source, from a checkout or an archive.

    An old release also gets the fixes that it needs today.

    Defines `tf_source_tree`, with the tree's `version` and `era`, and the `bazel` and `programs`
    that it needs.
    """

    bazel_version: Text | None = None
    """The Bazel to use, whatever the tree names."""

    def plan(self, host: HostView, context: Context) -> Plan:
        site, order = work_of(host, context)
        _refuse_edited_copy(site.acting(host), site)
        is_ready = site.survey.unfinished_order == order and is_copied(host, site, order)
        if is_ready and not _fixes_due(self, host, site, order):
            return Plan(_describe(self, host, site, order))
        site.wait_for_other_build(host)

        def apply(host: Host) -> Result:
            user = site.acting(host)
            _claim(user, site, order)
            if not is_copied(host, site, order):
                _copy(user, context, site, order)
                _patch(user, context, site)
                user.call(source_copy.seal, site.folders.copy)
                user.write(stamp(site, "copied"), order.id.encode())
            _fix(user, site, _fixes_due(self, host, site, order))
            return _describe(self, host, site, order)

        return Plan({"msg": f"fetch {site.origin.name}"}, apply)


def _refuse_edited_copy(user: HostView, site: BuildHost) -> None:
    """Compilers name the copy's files, so that is where people are led to mend an error."""
    if edited := user.call(source_copy.changed_since_sealed, site.folders.copy):
        place = "tf_source_patches" + ("" if site.options.archive else f" or in {site.checkout}")
        raise TaskFailed(
            f"{edited[0]} was edited, but the next build would replace it. Make the change in"
            f" {place}, and then delete {site.folders.copy}.",
            stdout="\n".join(edited),
        )


def _claim(user: Host, site: BuildHost, order: WheelRequest) -> None:
    user.stop_job(site.job)  # or an earlier build's success would pass for this one's
    earlier, path = site.survey.unfinished_order, site.folders / ORDER
    if site.survey.unfinished and (earlier is None or earlier.builder == order.builder):
        user.call(entries.remove, path)
    text = order.model_dump_json(indent=2)
    if user.call(builder.claim, site.folders.root, text, not site.options.scratch) != text:
        raise TaskFailed(
            f"{site.folders.root} is shared with another builder. Give each its own"
            f" tf_source_scratch, or remove {path} if that build is over."
        )


def _copy(user: Host, context: Context, site: BuildHost, order: WheelRequest) -> None:
    if site.options.archive:
        archive = site.folders / "archive"
        transfer.fetch(user, context, site.options.archive, archive, order.inputs.source)
        context.progress(f"unpacking {site.origin.name}")
        user.call(source_copy.unpack, archive, site.folders.copy)
        return
    # Builders may share the checkout, in a home folder.
    with turn(context, f"checkout {site.options.path or user.name}"):
        _check_out(user, context, site, order)
    context.progress("copying the source")
    user.call(source_copy.copy, site.checkout, site.folders.copy)


def _check_out(user: Host, context: Context, site: BuildHost, order: WheelRequest) -> None:
    def is_wanted() -> bool:
        state = user.call(source_copy.state, site.checkout) or {}
        at_commit = (state.get("commit") or "").startswith(order.inputs.source)
        return at_commit and state["edits"] == order.inputs.edits

    if order.inputs.edits and is_wanted():
        return
    # A user's own checkout keeps its history, and the URL of its origin.
    depth = None if site.options.path else 1
    remote = "tfprov" if site.options.path and user.stat(f"{site.checkout}/.git") else "origin"
    repo, ref = site.options.repo, site.origin.label
    git = Git(repo=repo, dest=site.checkout, version=ref, depth=depth, remote=remote)
    try:
        move = git.plan(user, context).apply
    except TaskFailed as failure:
        if "local modifications" not in str(failure):
            raise
        raise TaskFailed(
            f"{site.checkout} has edits, and is not at {site.origin.label}. Stash them, or turn"
            " them into tf_source_patches."
        ) from None
    if move:
        move(user)
    if not is_wanted():
        raise TaskFailed(f"{site.origin.name} or {site.checkout} has just changed: apply again")


def _patch(user: Host, context: Context, site: BuildHost) -> None:
    for name in site.options.patches:
        user.run(
            ["patch", "-p1", "--batch", "--forward", "--fuzz=0"],
            cwd=site.folders.copy,
            stdin=context.find_file(name).read_bytes(),
        ).check(f"the patch {name} does not fit {site.origin.label}")


def _fixes_due(
    task: TfSourceFetch, host: HostView, site: BuildHost, order: WheelRequest
) -> dict[str, str]:
    """Return the new text of the copy's files. The user's patches are in them already."""
    needed = fixes.needed(site.tree(host, task.stack).version, order.runs_on.glibc)
    texts = site.acting(host).call(builder.texts, site.folders.copy, fixes.files_of(needed))
    return fixes.changes(needed, texts)


def _fix(user: Host, site: BuildHost, texts: dict[str, str]) -> None:
    if texts:
        user.call(source_copy.unseal, site.folders.copy)
        for name, text in texts.items():
            user.write(f"{site.folders.copy}/{name}", text.encode())
        user.call(source_copy.seal, site.folders.copy)


def _describe(task: TfSourceFetch, host: HostView, site: BuildHost, order: WheelRequest) -> Result:
    stack, tree, options = task.stack, site.tree(host, task.stack), site.options
    release = find_release(tree.version, task.releases)
    advice = f'set tensorflow_version to "{series(tree.version)}"'
    if order.inputs.cuda and tree.since("hermetic_cuda") != (site.cuda is None):
        raise TaskFailed(f"this source gets CUDA in another way than {stack.tensorflow}: {advice}")
    bazel: object = task.bazel_version
    if options.ref or options.archive:
        bazel = bazel or tree.bazel or (release and release.bazel)
    fact = {
        "version": tree.version,
        "era": tree.era,
        "bazel": as_text(bazel or stack.bazel),
        "programs": needs.programs(tree.version),
    }
    result: Result = {"ansible_facts": {"tf_source_tree": fact}}
    if release and series(tree.version) != series(stack.tensorflow or ""):
        result["warnings"] = [f"Python and CUDA were chosen for {stack.tensorflow}: {advice}"]
    return result
