from tfprov.api.module import Context, Plan
from tfprov.builtin.packages import apt
from tfprov.errors import TaskFailed
from tfprov.gpu.releases.model import Stack
from tfprov.gpu.source.builders import BuildUser, WithOptions, options_of, work_of
from tfprov.gpu.source.remote import builder
from tfprov.gpu.source.rules.programs import WHEEL_RULE, Program, particular
from tfprov.hosts.host import HostView


class TfSourceTools(WithOptions):
    """Sees that a build's programs are there: installed with root, or else named as missing."""

    programs: list[str]
    """Their names, which are also those of their Debian packages."""
    required: bool = True
    """If false, those that cannot be installed are left for a later check."""
    stack: Stack | None = None
    """The fact `tensorflow_stack`. With it, a builder's source and compiler may ask for more."""

    def plan(self, host: HostView, context: Context) -> Plan:
        user = BuildUser.find(host, self, options_of(self.options).modules).on(host)
        wanted = {name: Program(name, (name,)) for name in self.programs}
        if self.stack:
            wanted |= {one.package: one for one in _particular(host, context, self.stack)}
        places = [place for program in wanted.values() for place in program.places]
        lacking = set(user.call(builder.lacking, [*places, "apt-get"]))
        missing = [program for program in wanted.values() if lacking.issuperset(program.places)]
        if missing and host.user.uid == 0 and "apt-get" not in lacking:
            return apt.ensure(host, context, [program.package for program in missing])
        if missing and self.required:
            raise TaskFailed(_refusal(missing))
        return Plan()


def _particular(host: HostView, context: Context, stack: Stack) -> list[Program]:
    site, order = work_of(host, context)
    tree = site.tree(host, stack)
    texts = site.acting(host).call(builder.texts, site.folders.copy, [WHEEL_RULE])
    compiler = None if tree.since("hermetic_cc") and not site.options.compiler else site.compiler
    return particular(tree, texts.get(WHEEL_RULE, ""), compiler, bool(order.inputs.cuda))


def _refusal(missing: list[Program]) -> str:
    needs = f"the build needs {', '.join(program.package for program in missing)}."
    if fixed := [one.places[0] for one in missing if all("/" in place for place in one.places)]:
        return (
            f"{needs} Run with -b to install them. This source runs {' and '.join(fixed)} whatever"
            " is on PATH, so one from a module or an environment will not do."
        )
    return f"{needs} Run with -b to install them, or put them on PATH (tf_source_modules)."
