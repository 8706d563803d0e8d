"""Runs Ansible's modules. This file is a whole program, in a Python apart from the agent's."""

import atexit
import base64
import importlib
import io
import json
import os
import runpy
import shlex
import shutil
import signal
import site
import sys
import tempfile
import traceback
import zipfile
from contextlib import suppress
from typing import Any, Callable

LIBRARY = "ansible.module_utils.basic"
JSON_MARK = b"<<INCLUDE_ANSIBLE_MODULE_JSON_ARGS>>"


def serve(folder: str) -> None:
    """Answer each line of JSON with two: the process that runs the module, and its output."""
    requests, answers = os.fdopen(os.dup(0), "rb"), os.dup(1)

    def answer(value: object) -> None:
        with open(answers, "w", closefd=False) as file:
            file.write(json.dumps(value) + "\n")

    def detach() -> None:
        os.setsid()
        answer(os.getpid())
        os.close(answers)
        requests.close()

    for line in requests:
        answer(_run(folder, json.loads(line.decode()), detach))


def run_once(request: "dict[str, Any]") -> None:
    """Be a detached job, which has a folder of its own since it outlives the agent's."""
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    with tempfile.TemporaryDirectory(prefix="tfprov-modules-") as folder:
        request["environment"] = dict(os.environ)
        done = _run(folder, request, lambda: signal.signal(signal.SIGTERM, signal.SIG_DFL))
    # A job's output is stored. A module masks the secrets in its result, but not in a crash.
    for line in done["stdout"].split("\n"):
        try:
            result = json.loads(line)
            result.pop("invocation", None)  # It repeats the arguments.
            line = json.dumps(result)
        except (ValueError, AttributeError, TypeError):
            line = _masked(line, request["secrets"])
        sys.stdout.buffer.write(line.encode(errors="surrogateescape") + b"\n")
    errors = _masked(done["stderr"], request["secrets"])
    sys.stderr.buffer.write(errors.encode(errors="surrogateescape"))
    sys.exit(done["rc"])


def _masked(text: str, secrets: "list[str]") -> str:
    for secret in secrets:
        text = text.replace(secret, "********")
    return text


def _run(folder: str, request: "dict[str, Any]", in_child: "Callable[[], object]") -> Any:
    request["arguments"]["_ansible_remote_tmp"] = folder
    if request["style"] == "python":
        _prepare(folder, request.get("content"))
    with tempfile.TemporaryFile(dir=folder) as out, tempfile.TemporaryFile(dir=folder) as err:
        pid = os.fork()
        if not pid:
            try:
                in_child()
                os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
                os.dup2(out.fileno(), 1)
                os.dup2(err.fileno(), 2)
                os._exit(_be_module(folder, request))
            finally:
                os._exit(1)
        status = os.waitpid(pid, 0)[1]
        rc = os.WEXITSTATUS(status) if os.WIFEXITED(status) else 128 + os.WTERMSIG(status)
        shutil.rmtree(os.path.join(folder, str(pid)), ignore_errors=True)
        return {"rc": rc, "stdout": _text(out), "stderr": _text(err)}


def _text(file: Any) -> str:
    file.seek(0)
    return str(file.read(), "utf-8", "surrogateescape")


def _prepare(folder: str, content: "str | None") -> None:
    """Import only the common library before forking, since a task may install any other."""
    if content:
        archive = zipfile.ZipFile(io.BytesIO(base64.b64decode(content)))
        for member in archive.infolist():
            # One module's zip may have an empty stand-in for a file that another needs whole.
            path = os.path.join(folder, member.filename)
            if not os.path.exists(path) or os.path.getsize(path) < member.file_size:
                archive.extract(member, folder)
        importlib.invalidate_caches()
    if LIBRARY not in sys.modules:
        sys.path[:] = [folder] + [each for each in sys.path if each]
        with suppress(Exception, SystemExit):  # The child meets it again, and tells of it.
            importlib.import_module(LIBRARY)


def _be_module(folder: str, request: "dict[str, Any]") -> int:
    os.environ.clear()
    os.environ.update(request["environment"])
    atexit._clear()
    try:
        (_run_python if request["style"] == "python" else _run_program)(folder, request)
        rc = 0
    except SystemExit as ending:
        if isinstance(ending.code, str):
            sys.stderr.write(ending.code)
        rc = ending.code if isinstance(ending.code, int) else int(bool(ending.code))
    except BaseException:
        traceback.print_exc()
        rc = 1
    atexit._run_exitfuncs()  # A whole shutdown would take longer than most modules do.
    sys.stdout.flush()
    sys.stderr.flush()
    return rc


def _run_python(folder: str, request: "dict[str, Any]") -> None:
    site.main()  # An earlier task may have installed packages in a new place.
    importlib.invalidate_caches()
    tempfile.tempdir = None
    library = importlib.import_module(LIBRARY)  # type: Any
    library._ANSIBLE_ARGS = json.dumps({"ANSIBLE_MODULE_ARGS": request["arguments"]}).encode()
    library._ANSIBLE_PROFILE = request["profile"]
    del sys.argv[1:]
    # With these, a module can start itself again under another Python.
    whereabouts = {"_module_fqn": request["main"], "_modlib_path": folder}
    runpy.run_module(request["main"], whereabouts, "__main__", alter_sys=True)


def _run_program(folder: str, request: "dict[str, Any]") -> None:
    """Such a module reads its arguments from a file, which goes when the module ends."""
    own = os.path.join(folder, str(os.getpid()))
    os.mkdir(own, 0o700)
    program, arguments = os.path.join(own, "module"), os.path.join(own, "arguments")
    text = json.dumps(request["arguments"])
    content = base64.b64decode(request["content"])
    if request["style"] == "pairs":
        pairs = request["arguments"].items()
        text = " ".join("{}={}".format(name, shlex.quote(str(value))) for name, value in pairs)
    elif request["style"] == "embedded":
        content = content.replace(JSON_MARK, text.encode())
    for path, data in ((program, content), (arguments, text.encode(errors="surrogateescape"))):
        with open(os.open(path, os.O_WRONLY | os.O_CREAT, 0o700), "wb") as file:
            file.write(data)
    argv = [word or sys.executable for word in request["interpreter"]] + [program, arguments]
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    try:
        os.execvp(argv[0], argv)
    except OSError as error:
        sys.exit("cannot run {}: {}".format(argv[0], error.strerror))
