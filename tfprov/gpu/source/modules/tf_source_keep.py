from posixpath import dirname

from tfprov.api.module import Context, Module, Plan, Result
from tfprov.gpu.source.builders import assignments_of
from tfprov.gpu.source.remote import checkouts
from tfprov.hosts.host import Host, HostView


class TfSourceKeep(Module):
    """Moves checkouts from folders that the system cleans, such as /var/tmp, to the user's home."""

    def plan(self, host: HostView, context: Context) -> Plan:
        site = assignments_of(context).site(host)
        found = site.acting(host).call(checkouts.at_risk, dirname(site.folders.root))

        def apply(host: Host) -> Result:
            places = [site.acting(host).call(checkouts.rescue, checkout) for checkout in found]
            return {"msg": f"the source is now kept in {', '.join(places)}"}

        return (
            Plan({"msg": f"move {', '.join(found)} to the home folder"}, apply) if found else Plan()
        )
