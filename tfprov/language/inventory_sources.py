"""Fills an inventory from INI and YAML files, scripts, folders and lists of hosts."""

import ast
import os
import re
import shlex
import subprocess
import warnings
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tfprov.errors import InputError, NotFound, Position, did_you_mean
from tfprov.language.inventory import Inventory
from tfprov.language.loader import Loader, shown, visible_children
from tfprov.language.patterns import expand_ranges
from tfprov.language.plugins import refusals_of_variable_plugins
from tfprov.language.source import (
    SourceText,
    expect_list,
    expect_mapping,
    position_of,
    trust,
    unknown_keys,
)
from tfprov.values import SourceFloat, as_text

SECTION = re.compile(r"\[\s*([^:\]\s]+)(?::(\w+))?\s*\]\s*(?:[#;].*)?")
WITH_PORT = re.compile(r"(?:\[([0-9a-fA-F.]*:[0-9a-fA-F.]*:[0-9a-fA-F:.]*)\]|(.*[^:])):(\d{1,5})")
YAML_START = re.compile(r"---|\{|[^\s=\[]+:(\s|$)")
NOT_INVENTORIES = (".bak", ".cfg", ".md", ".orig", ".pyc", ".retry", ".rst", ".swp", ".txt")
VARIABLE_FOLDERS = {"group_vars", "host_vars", "vars_plugins"}
SCRIPT_TIMEOUT_S = 300
PASSWORD = re.compile(r"ansible_(\w+_)?pass(word|phrase)?")
CUT_PASSWORD = re.compile(rf"""\s{PASSWORD.pattern}=[^\s'"\\#]*#""")


@dataclass(frozen=True)
class Selection:
    """Which files count as inventories."""

    formats: Collection[str] = ("host_list", "script", "yaml", "ini")
    ignored_endings: tuple[str, ...] = NOT_INVENTORIES
    ignored_patterns: Sequence[re.Pattern[str]] = ()

    def ignores(self, name: str) -> bool:
        matches = any(pattern.search(name) for pattern in self.ignored_patterns)
        return matches or name in VARIABLE_FOLDERS or name.endswith(self.ignored_endings)

    def require(self, kind: str, position: Position) -> None:
        if kind not in self.formats:
            raise InputError(
                f"`enable_plugins` leaves out this kind of inventory, {kind}", position
            )


def load_inventory(sources: list[str], loader: Loader, selection: Selection) -> Inventory:
    def read_again() -> Inventory:
        loader.forget_documents()
        return load_inventory(sources, loader, selection)

    inventory = Inventory(loader)
    inventory.read_again = read_again
    for source in sources:
        path = Path(os.path.abspath(os.path.expanduser(source)))
        if os.path.exists(path):
            inventory.folders.append(path if path.is_dir() else path.parent)
            loader.report(refusals_of_variable_plugins(inventory.folders[-1] / "vars_plugins"))
            _read_path(inventory, path, selection)
        elif "," in source:
            selection.require("host_list", Position("-i"))
            for name in filter(None, map(str.strip, source.split(","))):
                _add_hosts(inventory, name, "all", {}, Position("-i"))
        else:
            hint = f"To name hosts in place of a file, end with a comma: -i {source},"
            raise NotFound("no such inventory", Position(source), hint)
    loader.raise_mistakes()
    return inventory


def _read_path(inventory: Inventory, path: Path, selection: Selection) -> None:
    if path.is_dir():
        for child in visible_children(path):
            if not selection.ignores(child.name):
                _read_path(inventory, child, selection)
        return
    known = len(inventory.hosts)
    with inventory.loader.carrying_on():
        _read_file(inventory, path, selection)
    for host in list(inventory.hosts.values())[known:]:
        host.variables |= {"inventory_file": str(path), "inventory_dir": str(path.parent)}


def _read_file(inventory: Inventory, path: Path, selection: Selection) -> None:
    loader, position = inventory.loader, Position(shown(path), 1)
    if os.access(path, os.X_OK) and loader.read(path).startswith(b"#!"):
        selection.require("script", position)
        _read_script(inventory, path)
    elif path.suffix in (".yml", ".yaml", ".json") or _looks_like_yaml(loader.text(path)):
        selection.require("yaml", position)
        groups = expect_mapping(loader.document(path), "an inventory", position)
        if "plugin" in groups:
            hint = "Use an inventory script, or save `ansible-inventory --list -y` to a file."
            raise InputError("inventory plugins are not supported", position, hint)
        for name, group in groups.items():
            _read_yaml_group(inventory, name, group, position)
    else:
        selection.require("ini", position)
        _read_ini(inventory, loader.text(path), shown(path))


def _looks_like_yaml(text: str) -> bool:
    lines = (line for line in map(str.strip, text.splitlines()) if line and line[0] not in "#;")
    return bool(YAML_START.match(next(lines, "")))


def _add_hosts(
    inventory: Inventory, name: str, group: str, variables: dict[str, Any], position: Position
) -> None:
    address = WITH_PORT.fullmatch(name)
    if address and (address[1] or ":" not in re.sub(r"\[[^\[\]]*\]", "", address[2])):
        name, variables = address[1] or address[2], {"ansible_port": int(address[3]), **variables}
    for host in expand_ranges(name, position):
        inventory.define(inventory.add_host(host, group, position), variables)


def _read_yaml_group(inventory: Inventory, key: object, body: object, outer: Position) -> None:
    name, position = as_text(key), position_of(key, outer)
    group = expect_mapping(body, f"group '{name}'", position)
    known = ("hosts", "vars", "children")
    inventory.loader.report(unknown_keys(group, known, "key of a group", position))
    hosts, variables, children = (
        {value: None} if isinstance(value, str) and key != "vars" else value
        for key, value in ((key, group.get(key)) for key in known)
    )
    inventory.define(inventory.add_group(name), expect_mapping(variables, "`vars`", position))
    for host, own in expect_mapping(hosts, "`hosts`", position).items():
        place = position_of(host, position)
        own = expect_mapping(own, f"the variables of '{host}'", place)
        _add_hosts(inventory, as_text(host), name, own, place)
    for child, inner in expect_mapping(children, "`children`", position).items():
        inventory.add_child(name, as_text(child), position_of(child, position))
        _read_yaml_group(inventory, child, inner, position)


def _read_ini(inventory: Inventory, text: str, file: str) -> None:
    group, kind = "ungrouped", "hosts"
    declared = dict.fromkeys(inventory.groups, 0)
    mentioned: dict[str, Position] = {}
    links: list[tuple[str, str, Position]] = []
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        position = Position(file, number)
        if not line or line[0] in "#;":
            continue
        if section := SECTION.fullmatch(line):
            group, kind = section[1], section[2] or "hosts"
            if kind not in ("hosts", "vars", "children"):
                hint = did_you_mean(kind, ["vars", "children"])
                raise InputError(f"unknown kind of section '{kind}'", position, hint)
            inventory.add_group(group)
            mentioned.setdefault(group, position)
            if kind != "vars":
                declared.setdefault(group, number)
            continue
        with inventory.loader.carrying_on():
            if kind == "vars":
                variable = _group_variable(line, position, inventory.loader)
                inventory.define(inventory.groups[group], variable)
            elif kind == "children":
                child = line.split("#")[0].strip()
                mentioned.setdefault(child, position)
                links.append((group, child, position))
            else:
                name, *words = _words(line, position)
                _add_hosts(inventory, name, group, _assignments(words, position), position)
    # As in Ansible, a child joins its parent once both lines have been read.
    for link in sorted(links, key=lambda link: max(link[2].line, declared.get(link[1], 0))):
        inventory.add_child(*link)
    inventory.loader.report(
        InputError(f"there is no group '{name}'", position, did_you_mean(name, declared))
        for name, position in mentioned.items()
        if name not in declared
    )


def _group_variable(line: str, position: Position, loader: Loader) -> dict[str, Any]:
    name, equals, text = map(str.strip, line.partition("="))
    if PASSWORD.fullmatch(name) and not isinstance(_literal(text), str):
        text = re.split(r"\s+#", text)[0]  # As in Ansible, a comment may follow a number.
    given = _assignments([name + equals + text], position)
    if given[name] == text and " # " in text:
        message = "as in Ansible, the comment on this line is part of the value"
        loader.warnings.append(InputError(message, position))
    return given


def _words(line: str, position: Position) -> list[str]:
    if line.startswith("[") and not WITH_PORT.match(line) and ":" not in line.split("]")[0]:
        hint = "A section is written [name], with no spaces in the name."
        raise InputError("this is neither a section nor a host", position, hint)
    try:
        words = shlex.split(line, comments=True)
    except ValueError as error:
        raise InputError(f"cannot split this line: {str(error).lower()}", position) from None
    if (cut := CUT_PASSWORD.search(line)) and words[-1:] == [cut[0][1:-1]]:
        raise InputError("a # cuts this password short", position, "Put quotes around it.")
    if not words or not words[0] or "=" in words[0]:
        hint = "Variables for a whole group go in a [group:vars] section."
        raise InputError("this line does not start with a host's name", position, hint)
    return words


def _assignments(words: list[str], position: Position) -> dict[str, Any]:
    variables: dict[str, Any] = {}
    for word in words:
        name, equals, value = word.partition("=")
        if not equals or not name:
            hint = "Put quotes around a value that has spaces in it."
            raise InputError("expected name=value", position, hint)
        read = _password if PASSWORD.fullmatch(name) else _literal
        variables[SourceText.at(position, name)] = trust(read(value), position)
    return variables


def _password(text: str) -> str:
    """A password is text, even if it looks like a number; only quotes around it are dropped."""
    value = _literal(text)
    is_quoted = re.fullmatch(r"""(['"]).*\1(\s+#.*)?""", text)
    return value if is_quoted and isinstance(value, str) else text


def _literal(text: str) -> Any:
    try:
        with warnings.catch_warnings(action="ignore"):
            value = ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return text
    return SourceFloat.of(value, text) if isinstance(value, float) else _as_data(value)


def _as_data(value: Any) -> Any:
    """Give those of Python's literals that YAML lacks the form that Ansible gives them."""
    if isinstance(value, dict):
        return {key: _as_data(member) for key, member in value.items()}
    if isinstance(value, list | tuple | set):
        return list(map(_as_data, value))
    if isinstance(value, bytes):
        return value.decode(errors="surrogateescape")
    if isinstance(value, complex):
        return str(value)
    return "..." if value is ... else value


def _read_script(inventory: Inventory, path: Path) -> None:
    position = Position(shown(path))
    groups = dict(_ask_script(inventory.loader, path, "--list"))
    known = expect_mapping(groups.pop("_meta", None), "`_meta`", position).get("hostvars")
    hosts: dict[str, None] = {}
    for name, body in groups.items():
        group = expect_mapping({"hosts": body} if isinstance(body, list) else body, name, position)
        inventory.define(
            inventory.add_group(name), expect_mapping(group.get("vars"), "vars", position)
        )
        for host in map(str, expect_list(group.get("hosts"), "`hosts`", position)):
            inventory.add_host(host, name, position)
            hosts[host] = None
        for child in expect_list(group.get("children"), "`children`", position):
            inventory.add_child(name, str(child), position)
    for host in hosts:
        if known is None:
            own: object = _ask_script(inventory.loader, path, "--host", host)
        else:
            own = expect_mapping(known, "`hostvars`", position).get(host)
        inventory.define(
            inventory.hosts[host], expect_mapping(own, f"hostvars of {host}", position)
        )


def _ask_script(loader: Loader, path: Path, *args: str) -> dict[str, Any]:
    position = Position(shown(path))
    try:
        done = subprocess.run([path, *args], capture_output=True, timeout=SCRIPT_TIMEOUT_S)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise InputError(f"the inventory script did not run: {error}", position) from None
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip()[-2000:]
        raise InputError(f"the inventory script exited with {done.returncode}", position, said)
    answer = loader.parse(done.stdout, f"{position} {args[0]}")
    return expect_mapping(answer, "an inventory script's answer", position)
