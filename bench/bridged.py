"""Times one more converged call of one of Ansible's modules, from a short loop and a long one."""

import os
from functools import partial

from bench.fleet import fleet
from bench.peers import peer
from bench.timing import in_turns, timed

FEW = 2


def compare(reruns: int) -> None:
    ansible = peer("ansible-playbook")
    tools = {"tfprov": (["tfprov", "apply"], 200), "ansible": ([ansible], 20)}
    costs = {}
    with fleet(1) as hosts:
        env = {
            "PATH": f"{os.environ['PATH']}{os.pathsep}{ansible.parent}",
            "ANSIBLE_PIPELINING": "1",
            "ANSIBLE_SSH_CONTROL_PATH_DIR": str(hosts.folder),
        }
        for name, (command, more) in tools.items():
            play = [*command, "-i", hosts.inventory, "bridged.yml", "-e"]
            runs = [partial(timed, [*play, f"calls={n}"], env=env) for n in (FEW, FEW + more)]
            runs[0]()
            short, long = in_turns(reruns, *runs)
            costs[name] = (long.seconds - short.seconds) / more
            print(f"{name:8} {FEW} calls {short.seconds:5.2f} s", end="   ")
            print(f"each further call {1000 * costs[name]:6.1f} ms", flush=True)
    print(f"a bridged call costs {costs['tfprov'] / costs['ansible']:.3f} of ansible-playbook's")
