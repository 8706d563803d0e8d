"""`tfprov roles`: installs shared roles and collections, and describes those at hand."""

import json
import textwrap
from pathlib import Path
from typing import Any

import click

from tfprov.errors import Position
from tfprov.language.collections import collection_around
from tfprov.language.config import load_config
from tfprov.language.loader import Loader, shown
from tfprov.language.roles import BUNDLED, Role, RoleFinder
from tfprov.language.source import listed
from tfprov.role_install.lock import Pin, read_receipt
from tfprov.values import SourceFloat

COMMAND_LINE = Position("the command line")


@click.group("roles")
def command() -> None:
    """Install, list and describe roles."""


@command.command()
@click.option(
    "-r",
    "--role-file",
    default="requirements.yml",
    show_default=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="The roles and collections to install, in ansible-galaxy's format.",
)
@click.option(
    "-p",
    "--roles-path",
    type=click.Path(file_okay=False, path_type=Path),
    help="Where roles go.  [default: ansible.cfg's roles_path, or roles/ beside the file]",
)
@click.option(
    "--collections-path",
    type=click.Path(file_okay=False, path_type=Path),
    help="Where collections go.  [default: ansible.cfg's collections_path, or collections/]",
)
@click.option("-s", "--server", help="The Galaxy server: a URL, or a name from server_list.")
@click.option("--update", is_flag=True, help="Move the lock file to what each version means now.")
def install(role_file: Path, **given: Any) -> None:
    """Install roles, collections and their dependencies, as the lock file pins them."""
    from tfprov.role_install.installing import Installer  # It brings in ssl and pydantic.

    role_file, loader = role_file.absolute(), Loader()
    installed = Installer(role_file, load_config(), loader, **given).install()
    for warning in loader.warnings:
        click.echo(f"warning: {warning}", err=True)
    if not installed:
        click.echo(f"{shown(role_file)} names no roles or collections.")
    for each in installed:
        status = "installed" if each.fetched else "ok"
        edits = " (with local edits, which are kept)" if each.is_edited else ""
        click.echo(f"{status:9} {each.name} {_version(each.receipt.pin)}{edits}")


@command.command("list")
def list_roles() -> None:
    """List the roles that a playbook in this folder can use."""
    role_finder, rows = _role_finder(), []
    for name, path in sorted(role_finder.available(Path.cwd()).items()):
        receipt = read_receipt(path) or read_receipt(collection_around(path) or path)
        origin = "bundled" if path.is_relative_to(BUNDLED / "roles") else shown(path)
        summary = _spec(role_finder.find(name, Path.cwd(), COMMAND_LINE)).get(
            "short_description", ""
        )
        rows.append((name, _version(receipt.pin) if receipt else origin, summary))
    widths = [max((len(row[column]) for row in rows), default=0) for column in (0, 1)]
    for name, origin, summary in rows:
        click.echo(f"{name:{widths[0]}}  {origin:{widths[1]}}  {summary}".rstrip())


def _complete(ctx: click.Context, parameter: click.Parameter, start: str) -> list[str]:
    return [name for name in _role_finder().available(Path.cwd()) if name.startswith(start)]


@command.command()
@click.argument("name", shell_complete=_complete)
def show(name: str) -> None:
    """Show a role's variables, with their types and defaults."""
    role = _role_finder().find(name, Path.cwd(), COMMAND_LINE)
    spec = _spec(role)
    summary = spec.get("short_description", shown(role.path))
    click.echo(f"{click.style(role.full_name, bold=True)}: {summary}")
    _paragraphs(spec.get("description"), indent=0)
    options = spec.get("options", {})
    for variable in {**options, **role.defaults}:
        option = options.get(variable, {})
        traits = [option.get("type", "str")] if variable in options else []
        if option.get("required"):
            traits.append("required")
        elif variable in role.defaults or "default" in option:
            traits.append(f"default {_spelled(role.defaults.get(variable, option.get('default')))}")
        if choices := option.get("choices"):
            traits.append(f"one of {', '.join(map(_spelled, choices))}")
        click.echo(f"\n{click.style(variable, bold=True)}  ({'; '.join(traits)})")
        _paragraphs(option.get("description"), indent=4)


def _role_finder() -> RoleFinder:
    config = load_config()
    return RoleFinder(Loader(), config.role_folders(), collections=config.collections)


def _spec(role: Role) -> dict[str, Any]:
    return role.argument_specs.get("main", {})


def _version(pin: Pin) -> str:
    return f"{pin.release or pin.version} {pin.revision.removeprefix('sha256:')[:12]}".strip()


def _spelled(value: object) -> str:
    return (
        value.spelling
        if isinstance(value, SourceFloat)
        else json.dumps(value, default=lambda _: "(vault)")
    )


def _paragraphs(description: object, indent: int) -> None:
    for paragraph in listed(description):
        click.echo(textwrap.indent(textwrap.fill(str(paragraph), 96 - indent), " " * indent))
