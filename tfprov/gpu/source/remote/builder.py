"""What a host could build with, and what a wheel may ask of it."""

import os
import re
import shutil
from typing import Any

from tfprov.hosts.agent import commands, files
from tfprov.hosts.agent.accounts import private_folder
from tfprov.hosts.agent.paths import expand
from tfprov.hosts.agent.reading import reads
from tfprov.hosts.agent.runtime import Failure, MissingPrerequisite

BINUTILS = ("ar", "as", "cpp", "dwp", "gcov", "ld", "nm", "objcopy", "objdump", "strip")
# The tool `module` is a shell function, which only a login shell has.
LOAD_MODULES = 'module load "$@" >&2 && printf "\\0" && env -0'
NOT_FROM_MODULES = ("_", "PWD", "OLDPWD", "SHLVL")


@reads
def module_environment(modules: "list[str]") -> "dict[str, str]":
    """Return the variables that loading these environment modules changes."""
    try:
        listing = output(["bash", "-lc", LOAD_MODULES, "bash", *modules])
    except Failure as failure:
        raise MissingPrerequisite("cannot load " + " ".join(modules), **failure.result) from None
    pairs = [entry.partition("=") for entry in listing.split("\0")[1:-1]]
    return {
        name: value
        for name, _, value in pairs
        if os.environ.get(name) != value and name not in NOT_FROM_MODULES
    }


def output(argv: "list[str]", stream: str = "stdout") -> str:
    done = commands.run(argv, {"LC_ALL": "C", "GIT_OPTIONAL_LOCKS": "0"})
    if done["rc"] != 0:
        stderr = done["stderr"].decode(errors="replace")
        raise Failure("{} failed".format(argv[0]), cmd=argv, rc=done["rc"], stderr=stderr)
    return os.fsdecode(done[stream])


@reads
def lacking(programs: "list[str]") -> "list[str]":
    return [name for name in programs if not _which(name)]


def _which(name: str) -> "str | None":
    return shutil.which(expand(name), path=commands.environment(None)["PATH"])


@reads
def compiler(name: str) -> "dict[str, Any] | None":
    """Describe one that compiles C++, with the fields of `recipe.Compiler`."""
    found = _which(name)
    if not found or not _has_cxx(found):
        return None
    path = os.path.realpath(found)
    if os.path.basename(path) == "ccache":  # it goes by the name that it is called with
        path = found
    banner = output([path, "--version"]).splitlines()[0]
    search = output([path, "-E", "-v", "-xc++", os.devnull], "stderr")
    listed = re.findall(r"^ (/.*)$", search.partition("search starts here")[2], re.M)
    library = output([path, "-print-file-name=libstdc++.so"]).strip()
    tools = {name: _tool(path, name) for name in BINUTILS}
    return {
        "path": path,
        "version": (re.findall(r"\b\d+\.\d+\.\d+", re.sub(r"\(.*?\)", "", banner)) or ["0"])[0],
        "is_clang": "clang" in banner,
        "include_dirs": [os.path.realpath(folder) for folder in listed if os.path.isdir(folder)],
        "library_dir": os.path.dirname(os.path.realpath(library)) if "/" in library else None,
        "binutils": {name: tool for name, tool in tools.items() if tool},
    }


def _has_cxx(cc: str) -> bool:
    """A gcc that was installed for the kernel's modules has no g++ beside it."""
    return not commands.run([cc, "-E", "-xc++", os.devnull])["rc"]


def _tool(cc: str, name: str) -> "str | None":
    """Find a compiler's own tool, or else the system's. Never gcc-ar, which fails on @file."""
    own = output([cc, "-print-prog-name=" + name]).strip()
    beside = os.path.join(os.path.dirname(cc), name)
    return next(filter(None, (_which(tool) for tool in (beside, own, name))), None)


@reads
def macros(cc: str, flags: "list[str]") -> "list[str]":
    listing = output([cc, *flags, "-dM", "-E", "-xc", os.devnull])
    return re.findall(r"^#define (\w+)", listing, re.M)


@reads
def unknown_instructions(cc: str, samples: "dict[str, list[str]]") -> "list[str]":
    """Name the samples, each a flag and an instruction, that a compiler cannot build."""

    def builds(flag: str, instruction: str) -> bool:
        source = '__asm__("{}");'.format(instruction).encode()
        return not commands.run([cc, flag, "-c", "-xc", "-", "-o", os.devnull], stdin=source)["rc"]

    return [name for name in sorted(samples) if not builds(*samples[name])]


@reads
def inspect_builder(scratch: "str | None", name: str) -> "dict[str, Any]":
    """Return the fields of `Survey` for the work folder with this name."""
    default = os.path.join(private_folder("/var/lib/tfprov", create=False), "source")
    folder = os.path.realpath(
        os.path.join(os.path.expanduser("~"), expand(scratch or default), name)
    )
    existing = folder
    while not os.path.exists(existing):
        existing = os.path.dirname(existing)
    disk, variables = os.statvfs(existing), commands.environment(None)
    features = re.search(r"^(?:flags|Features)\s*:(.*)", _text("/proc/cpuinfo"), re.M)
    return {
        "machine": os.uname().machine,
        "glibc": (os.confstr("CS_GNU_LIBC_VERSION") or "").split()[-1],
        "cpu_features": features.group(1).split() if features else [],
        "cpus": len(os.sched_getaffinity(0)),
        "memory": _available_memory(),
        "folder": folder,
        "free": disk.f_bavail * disk.f_frsize,
        "file_system": output(["stat", "--file-system", "--format=%T", existing]).strip(),
        "writable": os.access(existing, os.W_OK),
        "has_cache": os.path.isdir(os.path.join(folder, "bazel")),
        "unfinished": _text(os.path.join(folder, "order.json")),
        "path": variables["PATH"],
        "library_path": variables.get("LD_LIBRARY_PATH", ""),
    }


def _available_memory() -> int:
    """What others' jobs leave, within the limits of this session's control groups."""
    amounts = [1024 * int(kb) for kb in re.findall(r"MemAvailable: +(\d+)", _text("/proc/meminfo"))]
    group = _text("/proc/self/cgroup").rpartition("0::")[2].strip()
    while group.startswith("/"):
        limit = _text("/sys/fs/cgroup{}/memory.max".format(group)).strip()
        amounts += [int(limit)] if limit.isdigit() else []
        group = "" if group == "/" else os.path.dirname(group)
    return min(amounts)


def _text(path: str) -> str:
    return (files.read(path) or b"").decode(errors="replace")


@reads
def texts(folder: str, names: "list[str]") -> "dict[str, str]":
    """Return the content of those of the files that exist."""
    paths = {name: os.path.join(folder, name) for name in names}
    return {name: _text(path) for name, path in paths.items() if os.path.isfile(path)}


@reads
def real_paths(paths: "list[str]") -> "list[str]":
    return [os.path.realpath(path) for path in paths]


def claim(folder: str, order: str, is_default: bool) -> str:
    """Write down what is built in a work folder, unless something is. Return what is."""
    if is_default:
        private_folder("/var/lib/tfprov")
    os.makedirs(os.path.join(folder, "tmp"), exist_ok=True)
    path = os.path.join(folder, "order.json")
    draft = "{}.{}".format(path, os.urandom(8).hex())
    with open(draft, "w") as file:
        file.write(order)
    try:
        os.link(draft, path)  # fails if it exists, even between hosts that share the folder
    except FileExistsError:
        return _text(path)
    finally:
        os.unlink(draft)
    return order
