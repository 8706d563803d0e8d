"""Lookups that pick values from INI, properties and CSV files."""

import configparser
import csv
import io
import re
from collections.abc import Mapping
from typing import Any

from tfprov.errors import Position
from tfprov.language.pairs import split_pairs
from tfprov.language.source import listed
from tfprov.templating.lookups.options import settled_options
from tfprov.templating.rendering import Renderer, Terms

INI_OPTIONS = {
    "file": "ansible.ini",
    "type": "ini",
    "section": "global",
    "encoding": "utf-8",
    "default": "",
    "re": False,
    "case_sensitive": False,
    "interpolation": True,
    "allow_no_value": False,
    "allow_none": False,
}
CSV_OPTIONS = {
    "file": "ansible.csv",
    "delimiter": "TAB",
    "encoding": "utf-8",
    "default": None,
    "col": 1,
    "keycol": 0,
}
INI_OPTION = re.compile(r"(?:^|\s+)(\w+)=")
"""Unlike other one-line options, those of `ini` know no quotes, and may hold blanks."""


def ini(scope: Renderer, terms: Terms, **given: Any) -> Terms:
    found = []
    for term in terms:
        key, *written = INI_OPTION.split(str(term).strip())
        given |= zip(written[::2], written[1::2], strict=True)
        found += _from_ini(scope, key, settled_options("ini", INI_OPTIONS, given))
    return found


def _from_ini(scope: Renderer, key: str, options: Mapping[str, Any]) -> Terms:
    if not key:
        raise ValueError("the ini lookup needs a key, in front of its options")
    if options["type"] not in ("ini", "properties"):
        raise ValueError("the ini lookup's type must be ini or properties")
    parser = configparser.ConfigParser(
        allow_no_value=options["allow_no_value"] or options["allow_none"],
        interpolation=configparser.BasicInterpolation() if options["interpolation"] else None,
    )
    if options["case_sensitive"]:
        parser.optionxform = str  # type: ignore[assignment,method-assign]
    section = options["section"]
    heading = f"[{section}]\n" if options["type"] == "properties" else ""
    try:
        parser.read_string(heading + _text(scope, options), options["file"])
        if options["re"]:
            return [value for name, value in parser.items(section) if re.match(key, name)]
        return listed(parser.get(section, key))
    except configparser.NoOptionError:
        return listed(options["default"])
    except configparser.Error as error:
        raise ValueError(f"{options['file']}: {error}") from None


def csvfile(scope: Renderer, terms: Terms, **given: Any) -> Terms:
    found = []
    for term in terms or [""]:
        written, key = split_pairs(str(term), Position("csvfile"))
        given |= written
        found += _from_csv(scope, key, settled_options("csvfile", CSV_OPTIONS, given))
    return found


def _from_csv(scope: Renderer, key: str, options: Mapping[str, Any]) -> Terms:
    if not key:
        raise ValueError("the csvfile lookup needs a key, in front of its options")
    delimiter = "\t" if options["delimiter"] in ("TAB", r"\t") else options["delimiter"]
    rows = csv.reader(io.StringIO(_text(scope, options), newline=None), delimiter=delimiter)
    try:
        matches = (row for row in rows if row and row[options["keycol"]] == key)
        return next(([row[options["col"]]] for row in matches), listed(options["default"]))
    except (IndexError, csv.Error) as error:
        said = "the row has too few columns" if isinstance(error, IndexError) else error
        raise ValueError(f"{options['file']}:{rows.line_num}: {said}") from None


def _text(scope: Renderer, options: Mapping[str, Any]) -> str:
    return scope.read_text(scope.find_file(options["file"]), options["encoding"])
