"""How Docker is installed and started, and what its daemon says of itself."""

import glob
import json
import os
import re
import shutil
import time
from typing import Any, Dict, List, Optional

from tfprov.gpu.driver.remote.usage import ask, blocks, stat
from tfprov.hosts.agent.files import read_text
from tfprov.hosts.agent.reading import reads

# Root's own context may name another machine's daemon.
DOCKER = ["env", "-u", "DOCKER_CONTEXT", "DOCKER_HOST=unix:///var/run/docker.sock", "docker"]
PROPERTIES = "LoadState,ActiveState,MainPID,ExecStart,Environment,EnvironmentFiles"
# The first is a link that the package makes once, and that an upgrade leaves alone.
HOOKS = ("/usr/bin/nvidia-container-toolkit", "/usr/bin/nvidia-container-runtime-hook")
CLOCK_BOOTTIME = 7


@reads
def examine() -> Dict[str, Any]:
    shown = ask(["systemctl", "show", "--property=" + PROPERTIES, "docker.service"]) or ""
    unit = (blocks(shown) or [{}])[0]
    has_unit = unit.get("LoadState") == "loaded"
    pid = unit.get("MainPID", "") if has_unit else read_text("/var/run/docker.pid")
    process = stat(int(pid)) if pid.isdigit() else []
    is_stopped = unit.get("ActiveState") in ("inactive", "failed") and has_unit
    # Asking a stopped daemon would start it, through docker.socket.
    info = (
        {} if is_stopped else json.loads(ask(DOCKER + ["info", "--format", "{{json .}}"]) or "{}")
    )
    runtimes = info.get("Runtimes")
    return {
        "is_installed": bool(has_unit or shutil.which("dockerd")),
        "is_running": not is_stopped and bool(has_unit or process or runtimes),
        "has_unit": has_unit,
        "has_snap": os.path.exists("/snap/bin/docker"),
        "has_rootless": bool(glob.glob("/run/user/*/docker.pid")),
        "flags": flags(shown, pid),
        "runtimes": list(runtimes) if runtimes else None,
        "default_runtime": info.get("DefaultRuntime"),
        "found_hook": found_hook(process),
    }


def flags(unit: str, pid: str) -> str:
    """Join all that may give dockerd a flag, now or at its next start."""
    files = map(read_text, re.findall(r"^EnvironmentFiles=(\S+)", unit, re.MULTILINE))
    running = read_text("/proc/{}/cmdline".format(pid)).replace("\0", " ") if pid.isdigit() else ""
    return "\n".join([running, unit] + [re.sub(r"(?m)^\s*#.*", "", text) for text in files])


def found_hook(process: List[str]) -> Optional[bool]:
    """Say whether the daemon started after the hook came. None if its start is not known."""
    hooks = [os.lstat(path).st_ctime for path in HOOKS if os.path.exists(path)]
    if not (hooks and process):
        return None if hooks else False
    age = time.clock_gettime(CLOCK_BOOTTIME) - int(process[19]) / os.sysconf("SC_CLK_TCK")
    return min(hooks) < time.time() - age


@reads
def containers() -> Optional[List[str]]:
    """Name those that run, are paused or are restarting. None if Docker does not say."""
    listing = ask(DOCKER + ["ps", "--format", "{{.Names}}"])
    return None if listing is None else listing.split()
