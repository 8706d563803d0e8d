from typing import Literal

from tfprov.api.module import Context, Module, Plan, Result, Text
from tfprov.bridge.results import JOB_PREFIX, result_of
from tfprov.builtin.commands.running import NOT_STARTED, checked, output
from tfprov.errors import TaskFailed
from tfprov.hosts.agent.commands import TIMED_OUT
from tfprov.hosts.host import Host, HostView


class AsyncStatus(Module):
    """Reports on a task that was started with `async` and `poll: 0`. Use it with `until`."""

    jid: Text
    """The `ansible_job_id` in that task's result."""
    mode: Literal["status", "cleanup"] = "status"
    """`cleanup` removes the output of a job that has ended."""

    def plan(self, host: HostView, context: Context) -> Plan:
        progress: Result = {"ansible_job_id": self.jid, "started": True, "finished": True}
        result = dict(progress)
        if self.jid == NOT_STARTED:
            return Plan(result | output(0))
        job = host.job_status(self.jid)
        if job is None:
            raise TaskFailed(f"this user has no job {self.jid}", **result)
        if job.state == "running":
            return Plan(result | {"finished": False, "stdout": "", "stderr": ""})
        if self.mode == "cleanup":
            return Plan(result, self._forget)
        result |= output(job.rc or 0, *host.job_output(self.jid))
        if job.state == "interrupted":
            raise TaskFailed("the job was killed, or the host restarted", **result | {"rc": None})
        if self.jid.startswith(JOB_PREFIX) and job.rc != TIMED_OUT:
            return Plan(progress | result_of(job.rc or 0, result["stdout"], result["stderr"]))
        checked(result, limited=True)
        return Plan(result, lambda host: None)  # the job's change is reported here

    def _forget(self, host: Host) -> Result:
        host.stop_job(self.jid)
        return {"changed": False}
