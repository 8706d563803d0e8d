from tfprov.api.module import Context, Plan, Text
from tfprov.gpu.environments import pythons
from tfprov.gpu.environments.environment import Venv
from tfprov.gpu.environments.modules.venv_packages import VenvPackages
from tfprov.gpu.source.builders import WithStack, work_of
from tfprov.gpu.source.rules import needs
from tfprov.hosts.host import Host, HostView


class TfSourcePython(WithStack):
    """Gives a build the packages that it imports, apart from the venv that people work in."""

    python: Text
    """The Python to make the build's environment with."""

    def plan(self, host: HostView, context: Context) -> Plan:
        site, order = work_of(host, context)
        tree = site.tree(host, self.stack)
        wanted = needs.python_packages(tree.version)
        wanted += site.options.python_packages
        venv = Venv.find(host, site.folders.venv(order.inputs.python), site.account.name)
        packages = VenvPackages(path=venv.path, user=venv.user, stack=self.stack, packages=wanted)
        if venv.python_version and (pythons.has_good_pip(venv) or not wanted):
            return packages.plan(host, context)

        def apply(host: Host) -> None:
            if not venv.python_version:
                # Debian's Python.h needs /usr/include, which conda-forge's gcc does not search.
                as_conda = not tree.since("hermetic_python") and site.compiler.has_own_libc
                pythons.create(host, context, venv, order.inputs.python, self.python, as_conda)
            if wanted:
                pythons.provide_pip(host, context, Venv.made(host, venv.path, venv.user))
            packages.plan(host, context).run(host)

        return Plan({"msg": f"set up Python {order.inputs.python} in {venv.path}"}, apply)
