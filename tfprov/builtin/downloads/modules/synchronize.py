import errno
import os
import re
import shlex
from threading import Semaphore
from typing import Literal

from pydantic import NonNegativeInt, PositiveInt

from tfprov.api.module import Context, Module, Plan, Result, Text, TextList
from tfprov.builtin.downloads import rsync
from tfprov.builtin.files.attributes import HostPath, split_command
from tfprov.builtin.files.lines import joined
from tfprov.builtin.files.remote import trees
from tfprov.errors import MissingPrerequisite, TaskFailed
from tfprov.hosts.agent.commands import NOT_FOUND
from tfprov.hosts.agent.paths import literal
from tfprov.hosts.fleet import Address, Fleet
from tfprov.hosts.host import Completed, Host, HostView

MARK = "changed: "
UNCHANGED = re.compile(MARK + r"\.\w {9}")  # listed only if rsync_opts ask for much detail
ELSEWHERE = re.compile(r"[^/]*:")  # as rsync tells HOST:PATH and rsync:// from a path
IN_ARCHIVE = ("recursive", "links", "perms", "times", "owner", "group")
SWITCHES = {
    "archive": ["--archive"],
    "checksum": ["--checksum"],
    "compress": ["--compress"],
    "copy_links": ["--copy-links"],
    "delay_updates": ["--delay-updates", "-F"],
    "delete": ["--delete-after"],
    "dirs": ["--dirs"],
    "existing_only": ["--existing"],
    "link_dest": ["--hard-links"],
    "partial": ["--partial"],
}
AT_ONCE = 2  # for one delegate: sshd allows ten sessions, of which agents may take eight


class Synchronize(Module):
    """Makes a folder like another with rsync, which both machines need.

    It runs between the controller and the host, or between a delegate and the host. The data
    travels over tfprov's own connections, and `become` applies on the host.
    """

    ignored_arguments = (
        "set_remote_user",
        "ssh_connection_multiplexing",
        "use_ssh_args",
        "verify_host",
    )

    src: HostPath
    """What to copy, looked for in `files/`. A final `/` copies only what is in the folder."""
    dest: HostPath
    """Where it goes."""
    mode: Literal["push", "pull"] = "push"
    """With `pull`, `src` is on the host."""
    delete: bool = False
    """Remove from `dest` what `src` does not have."""
    archive: bool = True
    """Turn on `recursive`, `links`, `perms`, `times`, `owner` and `group`, and copy devices."""
    recursive: bool | None = None
    """Copy what is in folders."""
    links: bool | None = None
    """Copy links as links."""
    perms: bool | None = None
    """Keep permissions."""
    times: bool | None = None
    """Keep modification times."""
    owner: bool | None = None
    """Keep owners, which takes root."""
    group: bool | None = None
    """Keep groups."""
    checksum: bool = False
    """Compare files by content, and not by size and time."""
    compress: bool = True
    """Compress on the way."""
    copy_links: bool = False
    """Copy what links lead to."""
    dirs: bool = False
    """Copy folders without what is in them."""
    existing_only: bool = False
    """Make no new files."""
    partial: bool = False
    """Keep a file that was cut off, to go on with it next time."""
    delay_updates: bool = True
    """Put all the files in place at the end, and heed `.rsync-filter` files."""
    link_dest: TextList = []
    """Folders beside `dest`, whose files are linked to where they are the same."""
    rsync_opts: TextList = []
    """More options for rsync, as a shell would read them."""
    rsync_path: Text = "rsync"
    """The command that starts rsync on the host."""
    rsync_timeout: NonNegativeInt = 0
    """Give up after this many seconds without data."""
    dest_port: PositiveInt | None = None
    """For a path written as `HOST:PATH`, which rsync reaches with ssh itself: the port."""
    private_key: Text | None = None
    """For such a path: the key."""

    def plan(self, host: HostView, context: Context) -> Plan:
        foreseen = self._result(self._run(host, context))
        # A dry run tells neither of the links to make, nor of the sources to remove.
        unforeseen = self.link_dest or "--remove-source-files" in self._options()
        if not (foreseen["changed"] or unforeseen):
            return Plan(foreseen)
        return Plan(foreseen, lambda host: self._result(self._run(host, context)))

    def _run(self, host: HostView, context: Context) -> Completed:
        """Find the two ends, as Ansible does. With a mere view of the host, it is a dry run."""
        own = context.variable("inventory_hostname")
        if host.name != own:
            far = context.other_host(own)
            if host.is_controller and far.is_controller:
                return self._transfer(host, None, context)
            with context.shared((Synchronize, host.name), lambda: Semaphore(AT_ONCE)):
                far = host.along_with(far) if isinstance(host, Host) else far
                return self._transfer(host.as_user(host.login), far, context)
        if host.is_controller or own in context.variable("ansible_delegated_vars", {}):
            return self._transfer(host, None, context)
        with Fleet() as fleet:
            controller = fleet.host(Address("localhost", "local"))
            near = controller if isinstance(host, Host) else controller.view()
            return self._transfer(near, host, context)

    def _transfer(self, near: HostView, far: HostView | None, context: Context) -> Completed:
        far_path = self.dest if self.mode == "push" else self.src
        far = None if ELSEWHERE.match(far_path) else far
        src = self._place(far if self.mode == "pull" else None, near, context, is_source=True)
        dest = self._place(far if self.mode == "push" else None, near, context, is_source=False)
        options = [context.variable("ansible_rsync_path") or "rsync", *self._options()]
        options += ["--dry-run"] * (not isinstance(near, Host)) + [f"--out-format={MARK}%i %n%L"]
        if far:
            return rsync.between(near, far, options, [src, dest], self.rsync_path)
        ssh = ["ssh", "-oBatchMode=yes"]
        ssh += [f"-p{self.dest_port}"] if self.dest_port else []
        ssh += [f"-i{near.expand(self.private_key)}"] if self.private_key else []
        route = [f"--rsh={shlex.join(ssh)}", f"--rsync-path={self.rsync_path}"]
        return rsync.run(near, [options[0], *route, *options[1:], "--", src, dest])

    def _place(
        self, far: HostView | None, near: HostView, context: Context, is_source: bool
    ) -> str:
        path = self.src if is_source else self.dest
        if ELSEWHERE.match(path):
            return path
        if not far and near.is_controller and not path.startswith(("/", "~", "$")):
            if is_source:
                path = literal(str(context.find_file(path)) + "/" * path.endswith(("/", "/.")))
            else:
                path = os.path.join(literal(context.variable("playbook_dir")), path)
        path = (far or near).call(trees.reachable, path)
        return f"{rsync.FAR}:{path}" if far else path

    def _options(self) -> list[str]:
        options = [
            word for name, words in SWITCHES.items() if getattr(self, name) for word in words
        ]
        for name in IN_ARCHIVE:
            if (wanted := getattr(self, name)) is not None:
                options.append(f"--{name}" if wanted else f"--no-{name}")
        options += [f"--timeout={self.rsync_timeout}"] * bool(self.rsync_timeout)
        options += [f"--link-dest={folder}" for folder in self.link_dest]
        # A quiet rsync would not say that there is work to do.
        more = split_command(" ".join(self.rsync_opts))
        more = [
            word.replace("q", "") if re.fullmatch("-[a-zA-Z]+", word) else word for word in more
        ]
        return options + [word for word in more if word not in ("-", "--quiet")]

    def _result(self, done: Completed) -> Result:
        said = {"cmd": shlex.join(done.argv), "rc": done.rc}
        if done.rc == NOT_FOUND:
            raise MissingPrerequisite(f"install rsync on both machines: {done.stderr}", **said)
        if done.rc:
            is_missing = os.strerror(errno.ENOENT) in done.stderr
            raise (MissingPrerequisite if is_missing else TaskFailed)(done.stderr.strip(), **said)
        lines = [line for line in done.stdout.split("\n") if line]
        changed = any(line.startswith(MARK) and not UNCHANGED.match(line) for line in lines)
        lines = [line.removeprefix(MARK) for line in lines]
        return said | {"changed": changed, "msg": joined(lines), "stdout_lines": lines}
