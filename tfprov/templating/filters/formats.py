"""Filters to and from JSON, YAML, base64, digests and dates."""

import base64
import hashlib
import json
import re
import time
import uuid
from collections.abc import Callable, Mapping
from datetime import UTC, date, datetime
from typing import Any

import yaml

from tfprov.language.documents import parse_data
from tfprov.templating.markers import plain
from tfprov.templating.passwords import password_hash

ANSIBLE_NAMESPACE = "361e6d51-faec-444a-9079-341386da8e2e"


def to_json(value: Any, **options: Any) -> str:
    return json.dumps(plain(value), default=_spelled, **options)


def _spelled(value: object) -> str:
    return value.isoformat() if isinstance(value, date) else str(value)


def to_nice_json(value: Any, indent: int = 4, sort_keys: bool = True, **options: Any) -> str:
    return to_json(value, indent=indent, sort_keys=sort_keys, **options)


def to_yaml(value: Any, default_flow_style: bool | None = None, **options: Any) -> str:
    options = {"allow_unicode": True, "default_flow_style": default_flow_style, **options}
    return str(yaml.dump(plain(value), Dumper=_Dumper, **options))


def to_nice_yaml(value: Any, indent: int = 4, **options: Any) -> str:
    return to_yaml(value, **{"default_flow_style": False, "indent": indent, **options})


class _Dumper(yaml.CSafeDumper):
    """Writes text and numbers that remember their source as any others."""


_Dumper.add_multi_representer(str, lambda dumper, text: dumper.represent_str(str(text)))
_Dumper.add_multi_representer(float, lambda dumper, number: dumper.represent_float(float(number)))


def from_yaml(text: Any) -> Any:
    return parse_data(text, "from_yaml") if isinstance(text, str) else text


def from_yaml_all(text: Any) -> Any:
    return [from_yaml(yaml.serialize(node)) for node in yaml.compose_all(str(text or ""))]


def hashed(value: Any, hashtype: str = "sha1") -> str:
    return hashlib.new(hashtype, _encoded(value)).hexdigest()


def b64encode(text: Any, encoding: str = "utf-8", urlsafe: bool = False) -> str:
    return base64.b64encode(_encoded(text, encoding), b"-_" if urlsafe else None).decode()


def b64decode(text: Any, encoding: str = "utf-8", urlsafe: bool = False) -> str:
    return base64.b64decode(text, b"-_" if urlsafe else None).decode(encoding, "surrogateescape")


def to_uuid(name: Any, namespace: str = ANSIBLE_NAMESPACE) -> str:
    return str(uuid.uuid5(uuid.UUID(namespace), str(name)))


def _encoded(value: Any, encoding: str = "utf-8") -> bytes:
    return str(value).encode(encoding, "surrogateescape")


def strftime(format: str, second: float | None = None, utc: bool = False) -> str:
    seconds = time.time() if second is None else float(second)
    moment = datetime.fromtimestamp(seconds, UTC if utc else None)
    offset = "+00:00" if utc else ""  # Python has %:z only from 3.12.
    return moment.strftime(re.sub("%%|%:z", lambda at: "%%" if at[0] == "%%" else offset, format))


FILTERS: Mapping[str, Callable[..., Any]] = {
    "b64decode": b64decode,
    "b64encode": b64encode,
    "checksum": hashed,
    "from_json": json.loads,
    "from_yaml": from_yaml,
    "from_yaml_all": from_yaml_all,
    "hash": hashed,
    "md5": lambda value: hashed(value, "md5"),
    "password_hash": password_hash,
    "sha1": hashed,
    "strftime": strftime,
    "to_datetime": lambda text, format="%Y-%m-%d %H:%M:%S": datetime.strptime(text, format),
    "to_json": to_json,
    "to_nice_json": to_nice_json,
    "to_nice_yaml": to_nice_yaml,
    "to_uuid": to_uuid,
    "to_yaml": to_yaml,
}
