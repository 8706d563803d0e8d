"""The companion's main program: a line of JSON in, a line of JSON out."""

import importlib.util
import json
import os
import signal
import sys
from functools import lru_cache
from types import ModuleType
from typing import Any

HERE = os.path.dirname(os.path.realpath(__file__))


class Places:
    """Tells Ansible where plugins and collections are, as the reading of playbooks finds them."""

    def __init__(self) -> None:
        self.homes: list[str] = []
        self.collections: list[str] | None = None

    def update(self, homes: "list[str]", collections: "list[str]") -> None:
        from ansible.plugins import loader
        from ansible.utils.collection_loader import AnsibleCollectionConfig

        if self.collections is None:
            self.collections = collections
            loader.init_plugin_loader(collections)
        if homes != self.homes:
            for home in homes[len(self.homes) :]:
                loader.add_all_plugin_dirs(home)
            self.homes = homes
            AnsibleCollectionConfig.playbook_paths = homes


@lru_cache(maxsize=None)
def script(name: str) -> ModuleType:
    path = os.path.join(HERE, name + ".py")
    spec = importlib.util.spec_from_file_location("tfprov_" + name, path)
    assert spec and spec.loader
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def answer(request: "dict[str, Any]", places: Places) -> str:
    file, function = request["handler"].split(".")
    try:
        places.update(*request["places"])
        return json.dumps({"result": getattr(script(file), function)(**request["arguments"])})
    except Exception as error:
        return json.dumps({"error": str(error) or repr(error), "type": type(error).__name__})


def main() -> None:
    sys.path[:] = [folder for folder in sys.path if folder != HERE]
    signal.signal(signal.SIGINT, lambda *_: None)  # What Ctrl-C means is for tfprov to decide.
    # Plugins may print, or start programs that read.
    requests, answers = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    places = Places()
    for line in requests:
        print(answer(json.loads(line), places), file=answers, flush=True)


if __name__ == "__main__":
    main()
