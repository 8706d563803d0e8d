"""Asks Ansible where a module is, what its manual says, and which files it needs."""

import re
from typing import Any

from ansible.errors import AnsibleError
from ansible.plugins.loader import action_loader, fragment_loader, module_loader
from ansible.release import __version__


def find(name: str, collections: "list[str]") -> "dict[str, Any]":
    """`action` names the plugin that would run on the controller in the module's place."""
    listed = [*collections, "ansible.legacy"] if collections else None
    module = module_loader.find_plugin_with_context(name, ".py", collection_list=listed)
    if not module.resolved:
        module = module_loader.find_plugin_with_context(name, collection_list=listed)
    action = action_loader.find_plugin_with_context(name, collection_list=listed)
    # A name that has moved to a collection which is not installed leaves a trail.
    tried = ("ansible.builtin.", "ansible.legacy.", *(each + "." for each in collections))
    moved = [each for each in module.redirect_list if "." in each and not each.startswith(tried)]
    return {
        "name": module.resolved_fqcn if module.resolved else [name, *moved][-1],
        "path": module.plugin_resolved_path if module.resolved else None,
        "action": module.action_plugin or (action.resolved_fqcn if action.resolved else None),
    }


def arguments(name: str, path: str) -> "list[str] | None":
    """List the arguments in a module's manual, with their aliases."""
    from ansible.utils.plugin_docs import get_docstring

    collection = name.rpartition(".")[0] or None
    try:
        manual = get_docstring(
            path, fragment_loader, collection_name=collection, plugin_type="module"
        )[0]
        options = manual["options"].items()
        return [each for key, option in options for each in (key, *option.get("aliases", ()))]
    except (AnsibleError, AttributeError, KeyError, TypeError):  # Running it needs no manual.
        return None


def build(name: str, path: str) -> "dict[str, Any]":
    """Have Ansible wrap a module with no arguments, and take the zip out of the wrapping."""
    from ansible.executor.module_common import modify_module
    from ansible.parsing.dataloader import DataLoader
    from ansible.template import Templar

    built = modify_module(
        module_name=name,
        module_path=path,
        module_args={},
        templar=Templar(loader=DataLoader()),
        task_vars={"ansible_python_interpreter": "python3"},
        module_compression="ZIP_DEFLATED",
    )
    # Before ansible-core 2.19 it is a tuple, and modules have no profile.
    wrapper = (built[0] if isinstance(built, tuple) else built.b_module_data).decode()
    archive = re.search(r"""["'](UEsDB[\w+/=]+)["']""", wrapper)
    main = re.search(r"\b(?:mod_name|module_fqn)='([^']+)'", wrapper)
    if not (archive and main):
        raise ValueError(f"tfprov cannot read the modules of ansible-core {__version__}")
    profile = getattr(built, "serialization_profile", None)
    return {"zip": archive[1], "main": main[1], "profile": profile, "version": __version__}
