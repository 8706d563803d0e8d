#!/usr/bin/python3
"""Stands in for `nvidia-ctk cdi generate`, with the options, names and layout of release 1.20."""

import argparse
import json
import os
import sys
from pathlib import Path

NAMES = {"index": "0", "type-index": "gpu0", "uuid": "GPU-5a1b"}

parser = argparse.ArgumentParser()
parser.add_argument("command", nargs=2)
parser.add_argument("--output", type=Path)
parser.add_argument("--device-name-strategy", action="append", choices=NAMES)
parser.add_argument("--vendor", default="nvidia.com")
parser.add_argument("--class", dest="class_", default="gpu")
options = parser.parse_args()

module = Path("/sys/module/nvidia/version")
version = module.read_text().strip() if module.exists() else "none"
library = f"/usr/lib/x86_64-linux-gnu/libcuda.so.{version}"
if not os.path.exists(library):
    sys.exit('level=error msg="failed to generate CDI spec: failed to initialize NVML"')

edits = {"deviceNodes": [{"path": "/dev/nvidia0"}]}
if "no-additional-gids" not in os.environ.get("NVIDIA_CTK_CDI_GENERATE_FEATURE_FLAGS", ""):
    edits["additionalGids"] = [44]
names = [NAMES[it] for it in options.device_name_strategy or ("index", "uuid")]
spec = {
    "cdiVersion": "0.7.0" if "additionalGids" in edits else "0.5.0",
    "kind": f"{options.vendor}/{options.class_}",
    "devices": [{"name": name, "containerEdits": edits} for name in [*names, "all"]],
    "containerEdits": {"mounts": [{"hostPath": library, "containerPath": library}]},
}
as_yaml = "---\n" + "".join(f"{key}: {json.dumps(value)}\n" for key, value in spec.items())
options.output.write_text(json.dumps(spec) if options.output.suffix == ".json" else as_yaml)
