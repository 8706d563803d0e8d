"""Lookups that read variables, and the inventory through them."""

import re
from typing import Any

from tfprov.errors import Position
from tfprov.language.inventory import Inventory
from tfprov.language.loader import Loader
from tfprov.language.patterns import select_hosts
from tfprov.templating import containers
from tfprov.templating.markers import UndefinedValue
from tfprov.templating.rendering import Renderer, Terms


def variables(scope: Renderer, terms: Terms, **options: Any) -> Terms:
    return [scope.get(name, options.get("default", UndefinedValue(name=name))) for name in terms]


def variable_names(scope: Renderer, terms: Terms) -> Terms:
    return [name for pattern in terms for name in scope if re.search(pattern, name)]


def inventory_hostnames(scope: Renderer, terms: Terms) -> Terms:
    inventory = Inventory(Loader())
    for group, hosts in scope.value("groups", {}).items():
        inventory.add_group(group)
        for host in hosts:
            inventory.add_host(host, group)
    pattern = ",".join(map(str, containers.flatten(terms)))
    return select_hosts(inventory, pattern, Position("inventory_hostnames"))
