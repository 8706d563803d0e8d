"""Finds whose an environment is, also when its owner has no account any more."""

import os
import pwd
from typing import Any, Dict, Optional

from tfprov.builtin.files.remote import entries, owners
from tfprov.gpu.environments.remote import inspect, install_job
from tfprov.gpu.prefixes.remote import dependents, removal
from tfprov.hosts.agent.accounts import user_name
from tfprov.hosts.agent.reading import reads


@reads
def has_account(user: str) -> bool:
    try:
        pwd.getpwuid(int(user)) if user.isdigit() else pwd.getpwnam(user)
    except KeyError:
        return False
    return True


@reads
def owner_of(path: str) -> Dict[str, Any]:
    """Root is not led to an environment by a link of anyone but its owner."""
    path = entries.resolve(path)
    nearest = owners.nearest(path)
    uid = os.stat(nearest).st_uid
    name = user_name(uid)
    return {"name": name, "uid": uid, "has_account": has_account(name), "is_seen": nearest == path}


def prepare_removal(path: str, uid: Optional[int]) -> None:
    """Undo an unfinished install: half of a package is in no listing, and would be kept."""
    dependents.take_signpost_down(path)
    with removal.acting_as(uid):
        site = inspect.site_packages(path)
        if site and os.path.lexists(path + "/bin/python"):
            install_job.Snapshot(os.path.join(path, inspect.OURS), path, site).restore()
