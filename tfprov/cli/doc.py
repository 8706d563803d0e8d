"""`tfprov doc`: a module's arguments, or a role's variables."""

import inspect
import subprocess
import textwrap
from pathlib import Path

import click

from tfprov.api.module import Module
from tfprov.bridge import installation
from tfprov.bridge.modules import Bridged
from tfprov.catalog import manual, native
from tfprov.cli import roles
from tfprov.cli.options import FleetFlags
from tfprov.errors import NotFound, Position, did_you_mean
from tfprov.language.tasks import Inherited
from tfprov.names import BUILTIN

HERE = Position("the command line")
WIDTH = 96


def _complete(ctx: click.Context, parameter: click.Parameter, start: str) -> list[str]:
    return [name for name in native.module_files() if name.startswith(start)]


@click.command("doc")
@click.argument("name", required=False, shell_complete=_complete)
@click.option(
    "-t",
    "--type",
    "kind",
    type=click.Choice(["module", "role"]),
    help="Which, if a module and a role have this name.",
)
@click.option("-l", "--list", "listing", is_flag=True, help="List the modules, or the roles.")
@click.pass_context
def command(ctx: click.Context, name: str | None, kind: str | None, listing: bool) -> None:
    """Show the arguments of the module NAME, or the variables of the role NAME."""
    if name is None or listing:
        ctx.invoke(roles.list_roles) if kind == "role" else _list_modules(name or "")
        return
    flags = FleetFlags()
    is_role = flags.role_finder.locate(name, Path.cwd(), None) is not None
    # The bundled roles' modules matter less to a user than the roles do.
    if kind == "role" or (is_role and not kind and not native.find_module(f"{BUILTIN}.{name}")):
        ctx.invoke(roles.show, name=name)
        return
    flags.role_finder.plugins.add_beside(Path.cwd())
    entry = flags.catalog.module(name, Inherited((Path.cwd(),)), HERE)
    if not entry:
        known = [*flags.catalog.names(), *flags.role_finder.available(Path.cwd())]
        raise NotFound(f"there is no module or role '{name}'", HERE, did_you_mean(name, known))
    if issubclass(entry.module, Bridged):
        ctx.exit(subprocess.call([_ansible_doc(name), "--playbook-dir=.", "--", name]))
    _show_module(entry.name, entry.module)


def _ansible_doc(name: str) -> Path:
    if not (program := installation.find_program()):
        raise NotFound(f"'{name}' would come from Ansible", HERE, installation.HOW_TO_INSTALL)
    return Path(program).with_name("ansible-doc")


def _list_modules(part: str) -> None:
    for name in sorted(name for name in native.module_files() if part in name):
        summary = (inspect.getdoc(native.find_module(name)) or "").partition("\n")[0]
        click.echo(f"{name:25} {textwrap.shorten(summary, WIDTH - 26)}")


def _show_module(name: str, module: type[Module]) -> None:
    click.echo(f"{click.style(name, bold=True)}: {inspect.getdoc(module) or ''}")
    for argument in manual.arguments_of(module):
        own, *aliases = argument.spellings
        traits = ["required"] * argument.is_required
        traits += [f"default {argument.default}"] * bool(argument.default)
        traits += [f"also {', '.join(aliases)}"] * bool(aliases)
        click.echo(f"\n{click.style(own, bold=True)}" + f"  ({'; '.join(traits)})" * bool(traits))
        click.echo(textwrap.indent(textwrap.fill(argument.meaning, WIDTH - 4), "    "))
    for sentence in manual.other_arguments(module):
        click.echo(f"\n{textwrap.fill(sentence, WIDTH)}")
