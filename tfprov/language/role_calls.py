"""What a play, a dependency or a task says when it asks for a role."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from tfprov.errors import InputError, Position
from tfprov.language import keywords
from tfprov.language.actions import ActionChecker
from tfprov.language.roles import GALAXY_NAME, Role, name_from_source
from tfprov.language.source import expect_text, position_of
from tfprov.language.tasks import Inherited, Task, Variables
from tfprov.values import as_bool

ENTRY_KEYWORDS = keywords.INHERITED | {"role"}
INSTALLING_KEYWORDS = ("src", "scm", "version")


@dataclass(frozen=True)
class RoleCall:
    name: str
    distinct: list[Any]
    """Two calls of a role that agree in this are duplicates."""
    parameters: Variables = field(default_factory=dict)
    variables: Variables = field(default_factory=dict)
    stems: Mapping[str, str] = field(default_factory=dict)
    """For a part such as `tasks`, the file to read in place of `main`."""
    is_included: bool = False
    public: bool | None = None
    """Whether the play sees its variables, where that is not left to `private_role_vars`."""
    repeats: bool | None = None
    """Whether a duplicate runs, where that is not left to the role."""
    validates: bool = True

    def stem(self, part: str) -> str:
        return self.stems.get(part, "main")


def call_by_entry(entries: Variables, position: Position) -> RoleCall:
    """Read one of a play's `roles`, or of a role's `dependencies`."""
    name = entries.get("role") or entries.get("name")
    if "src" in entries and "role" not in entries:
        source = str(entries["src"])
        name = name or (source if GALAXY_NAME.fullmatch(source) else name_from_source(source))
        entries = {key: value for key, value in entries.items() if key not in INSTALLING_KEYWORDS}
    parameters = {key: value for key, value in entries.items() if key not in ENTRY_KEYWORDS}
    return RoleCall(
        name=expect_text(name, "a role's name", position),
        distinct=[
            sorted(map(repr, parameters.items())),
            *map(entries.get, ("when", "tags", "vars")),
        ],
        parameters=parameters,
        variables=keywords.variables_of(entries, position),
    )


def call_by_task(action: str, arguments: Variables, variables: Any, position: Position) -> RoleCall:
    """Read the rendered arguments of an import_role or include_role, and its `vars`."""
    flag = partial(_flag, arguments, position)
    stems = {
        key.removesuffix("_from"): expect_text(value, f"`{key}`", position)
        for key, value in arguments.items()
        if str(key).endswith("_from")
    }
    return RoleCall(
        name=expect_text(arguments.get("name") or arguments.get("role"), "a role's name", position),
        distinct=[stems, variables],
        stems=stems,
        public=flag("public") if "public" in arguments else None,
        is_included=action == "include_role",
        repeats=flag("allow_duplicates"),
        validates=flag("rolespec_validate"),
    )


def is_rescuable(arguments: Variables, position: Position) -> bool:
    """Whether it only fails the include's hosts, and not the run, if its role is missing."""
    return _flag(arguments, position, "rescuable")


def _flag(arguments: Variables, position: Position, name: str) -> bool:
    try:
        return as_bool(arguments.get(name, True))
    except ValueError as error:
        raise InputError(f"`{name}`: {error}", position) from None


def validation(
    role: Role, call: RoleCall, inherited: Inherited, position: Position, checker: ActionChecker
) -> Task:
    """Return the task that holds a role's variables to its argument spec."""
    options = role.argument_specs[call.stem("tasks")].get("options", {})
    # A bundled role hands its other parameters on to the roles that it depends on.
    prefix = f"{role.name}_" if role.is_bundled else ""
    given = {name: value for name, value in call.parameters.items() if str(name).startswith(prefix)}
    return Task(
        name="Check the role's variables",
        action="validate_argument_spec",
        module=checker.builtin("validate_argument_spec"),
        arguments={"argument_spec": options, "provided_arguments": given},
        position=position_of(next(iter(options), None), position),
        inherited=inherited,
    )
