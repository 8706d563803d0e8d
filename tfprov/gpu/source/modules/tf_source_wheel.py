from tfprov.api.module import Context, Module, Plan, Text
from tfprov.errors import TaskFailed, Waiting
from tfprov.gpu.source.builders import assignments_of
from tfprov.gpu.source.rules.manifest import Manifest
from tfprov.gpu.source.wheel_store import store_of
from tfprov.hosts.host import Host, HostView


class TfSourceWheel(Module):
    """Defines `wheel_file` as the stored wheel for this host, which the role `wheel` installs."""

    store: Text
    """The folder on the controller where built wheels are kept."""

    def plan(self, host: HostView, context: Context) -> Plan:
        assignments = assignments_of(context)
        wheel = assignments.wheel_for(host)
        if isinstance(wheel, Manifest):
            store = store_of(self.store)
            if not context.variable("ansible_check_mode"):
                store.mark_used(wheel)
            path = store.path(wheel)
            return Plan(
                {"manifest": wheel.model_dump(), "ansible_facts": {"wheel_file": str(path)}}
            )

        if context.is_waiting(wheel.builder):
            raise Waiting(f"there is no wheel yet, since its builder {wheel.builder} is waiting")

        # Under --check the build is still to come. In a real run it is over, and has failed.
        def give_up(host: Host) -> None:
            raise TaskFailed(
                f"there is no wheel, since the build on {wheel.builder} did not finish"
            )

        return Plan({"msg": f"take the wheel that {wheel.builder} builds"}, give_up)
