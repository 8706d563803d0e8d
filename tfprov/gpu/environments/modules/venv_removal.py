from tfprov.api.module import Context, Module, Plan, Text
from tfprov.errors import TaskFailed, Waiting
from tfprov.gpu.environments.environment import BUILD_JOB, default_user
from tfprov.gpu.environments.remote import ownership
from tfprov.gpu.prefixes.removal import NOTHING, Removal
from tfprov.hosts.agent import paths
from tfprov.hosts.host import HostView


class VenvRemoval(Module):
    """Remove a virtual environment that tfprov has made, and keep people's own files in it.

    Returns `freed_bytes`, `linked_bytes` and `kept`. See docs/removal.md.
    """

    path: Text
    """The environment's folder."""
    user: Text | None = None
    """Its owner, who need not have an account any more if `path` is written in full."""

    def plan(self, host: HostView, context: Context) -> Plan:
        user = self.user or default_user(host, self.path)
        has_account = host.call(ownership.has_account, user)
        if not has_account and self.path.startswith(("~/", "$HOME/")):
            return Plan(NOTHING | {"warnings": self._left_behind(host, user)})
        actor = host.as_user(user) if has_account else host
        path = actor.call(paths.absolute, self.path)
        owner = (actor if self.user else host).call(ownership.owner_of, path)
        removal = Removal(path, actor.user.name, None if has_account else owner["uid"])
        found = removal.look(host)
        if not (found.is_environment or found.origin == "half removed"):
            return Plan(NOTHING)
        is_theirs = owner["uid"] == actor.user.uid if has_account else not owner["has_account"]
        if owner["is_seen"] and not is_theirs:
            raise TaskFailed(
                f"{path} belongs to {owner['name']}, not to {user}."
                f" Set `venv_user: {owner['name']}` if it is the one to remove."
            )
        if not found.is_removable:
            raise TaskFailed(
                f"{path} is left as it is: nothing shows that tfprov has made it."
                " Delete it by hand if it is to go."
            )
        for job in actor.jobs() if has_account else []:
            if job.label.startswith(BUILD_JOB):
                raise Waiting(f"{path} is left as it is: {user}'s {job.label} may use it")
        return removal.plan(
            host,
            context,
            found,
            lambda host: host.as_user(removal.user).call(
                ownership.prepare_removal, path, removal.uid
            ),
        )

    def _left_behind(self, host: HostView, user: str) -> list[str]:
        """Without an account there is no home, but one may have been kept in the usual place."""
        path = f"/home/{user}/{self.path.partition('/')[2]}"
        if not host.stat(f"{path}/bin/python"):
            return []
        return [f"there is no user {user}. To remove {path}, write venv_path in full."]
