from datetime import datetime

from tfprov.api.module import Context, Module, Plan, Result, Text
from tfprov.hosts.host import HostView


class Pause(Module):
    """Wait for some time, or for the user."""

    concurrency = "once"

    seconds: float | None = None
    """How long to wait."""
    minutes: float | None = None
    """How long to wait, in minutes."""
    prompt: Text = "Press Enter to go on"
    """What to ask, when no time is given. The answer is the result's `user_input`."""
    echo: bool = True
    """Whether the answer is shown as it is typed."""

    def plan(self, host: HostView, context: Context) -> Plan:
        start = datetime.now()
        result = self._wait(context)
        stop = datetime.now()
        seconds = (stop - start).total_seconds()
        times = {"start": str(start), "stop": str(stop), "delta": int(seconds)}
        streams = {"rc": 0, "stdout": f"paused for {seconds:.2f} seconds", "stderr": ""}
        return Plan({"user_input": "", "echo": self.echo, **times, **streams, **result})

    def _wait(self, context: Context) -> Result:
        if self.seconds is None and self.minutes is None:
            answer = context.ask(self.prompt, self.echo)
            if answer is None:
                return {"warnings": ["no terminal, so no pause"]}
            return {"user_input": answer}
        seconds = (self.seconds or 0) + 60 * (self.minutes or 0)
        context.progress(f"pausing for {seconds:g} s")
        context.pause(seconds)
        return {}
