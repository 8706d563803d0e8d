import subprocess

from tests.lab.lab import keygen


def public_key(path, kind="ed25519"):
    keygen(path, kind)
    return " ".join(path.with_suffix(".pub").read_text().split()[:2])


def test_all_that_a_scan_prints_is_hashed_as_ssh_reads_it(project, tmp_path):
    keys = [public_key(tmp_path / kind, kind) for kind in ("ed25519", "ecdsa")]
    path, scan = tmp_path / "hosts", "".join(f"# gpu1:22\ngpu1 {key}\n" for key in keys)
    project.play({"known_hosts": {"name": "gpu1", "key": scan, "path": path, "hash_host": True}})

    def found():
        done = subprocess.run(["ssh-keygen", "-qF", "gpu1", "-f", path], capture_output=True)
        return [line.split(" ", 1)[1] for line in done.stdout.decode().splitlines()]

    assert project.converge(found, drift=lambda: path.write_text(f"gpu1 {keys[1]}\n")) == keys
    assert "gpu1" not in path.read_text()


def test_removing_a_host_spares_what_others_rely_on(project, tmp_path):
    key, path = public_key(tmp_path / "key"), tmp_path / "hosts"
    kept = f"gpu* {key}\n@revoked gpu1 {key}\ngpu10 {key}\n"
    path.write_text(f"gpu1 {key}\n{kept}192.0.2.1,GPU1 {key}\n")
    project.play({"known_hosts": {"name": "gpu1", "path": path, "state": "absent"}})
    assert project.converge(path.read_text) == kept


def test_an_authority_replaces_no_key(project, tmp_path):
    path = tmp_path / "hosts"
    own, authority = f"gpu1 {public_key(tmp_path / 'a')}\n", public_key(tmp_path / "b")
    path.write_text(own)
    line = f"@cert-authority gpu1 {authority}\n"
    project.play({"known_hosts": {"name": "gpu1", "path": path, "key": line}})
    assert project.converge(path.read_text) == own + line
