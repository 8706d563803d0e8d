"""The one rule by which a full name, such as `ansible.builtin.copy`, means something of ours."""

BUILTIN, LEGACY, OURS = "ansible.builtin", "ansible.legacy", "tfprov"
POSIX, GENERAL = "ansible.posix", "community.general"
MOVED = {
    "module": {
        **dict.fromkeys(("authorized_key", "mount", "synchronize", "sysctl"), POSIX),
        **dict.fromkeys(("alternatives", "ini_file", "kernel_blacklist", "locale_gen"), GENERAL),
        **dict.fromkeys(("modprobe", "pam_limits", "timezone"), GENERAL),
    },
    "lookup": dict.fromkeys(("filetree", "flattened"), GENERAL),
}
"""What has left ansible-core for a collection. Ansible still knows it as `ansible.builtin.NAME`."""


def short_name(kind: str, name: str) -> str:
    """Drop a collection in which we have such a thing. Any other name is a stranger's: it stays."""
    collection, _, short = name.rpartition(".")
    is_ours = collection in (BUILTIN, LEGACY, OURS, MOVED.get(kind, {}).get(short))
    return short if is_ours else name
