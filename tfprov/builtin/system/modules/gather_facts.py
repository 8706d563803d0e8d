from tfprov.builtin.system.modules.setup import Setup


class GatherFacts(Setup):
    """Gather facts as a play does: after it, `gathering = smart` passes the host over."""

    completes_facts = True
    ignored_arguments = ("parallel",)
