"""A signed mirror of the toolkit's repository, whose packages are stand-ins."""

import hashlib
from pathlib import Path

from tests.lab.cache import cached, sh

CTK = Path(__file__).with_name("nvidia_ctk.py")
OLD, NEW, GREEDY = "1.17.8-1", "1.20.0-1", "1.9.0-1"
NEEDS = {
    "nvidia-container-toolkit": ["nvidia-container-toolkit-base", "libnvidia-container-tools"],
    "nvidia-container-toolkit-base": [],
    "libnvidia-container-tools": ["libnvidia-container1"],
    "libnvidia-container1": [],
}
RUNC = '#!/bin/sh\nexec runc "$@"\n'
FILES = {
    "nvidia-container-toolkit": {
        "usr/bin/nvidia-container-runtime-hook": "#!/bin/sh\n",
        "DEBIAN/postinst": "#!/bin/sh\ncd /usr/bin; [ -e nvidia-container-toolkit ] ||"
        " ln -s nvidia-container-runtime-hook nvidia-container-toolkit\n",
    },
    "nvidia-container-toolkit-base": {
        "usr/bin/nvidia-ctk": CTK.read_text(),
        "usr/bin/nvidia-container-runtime": RUNC,
    },
}


def mirror():
    return cached("toolkit-mirror", (Path(__file__).read_text(), FILES), _build)


def _build(root):
    folder = root / "stable/deb" / sh("dpkg", "--print-architecture").strip()
    folder.mkdir(parents=True)
    index = _deb(folder, "libnvidia-compute-580", "580.95.05-1", [])
    for version in (OLD, NEW, GREEDY):
        for name, needs in NEEDS.items():
            driver = ["libnvidia-compute-580"] * (version == GREEDY)
            index += _deb(folder, name, version, [f"{it} (= {version})" for it in needs] + driver)
    (folder / "Packages").write_text(index)
    digest = f"{hashlib.sha256(index.encode()).hexdigest()} {len(index)} Packages"
    (folder / "Release").write_text(f"Date: Sat, 01 Jan 2022 00:00:00 UTC\nSHA256:\n {digest}\n")
    (root / "gnupg").mkdir(0o700)
    gpg = ["gpg", "--homedir", root / "gnupg", "--batch", "--passphrase", ""]
    sh(*gpg, "--quick-generate-key", "mirror", "rsa2048", "sign", "never")
    sh(*gpg, "--armor", "-o", root / "gpgkey", "--export")
    sh(*gpg, "-o", folder / "InRelease", "--clearsign", folder / "Release")
    sh("gpgconf", "--homedir", root / "gnupg", "--kill", "gpg-agent")


def _deb(folder, name, version, needs):
    control = f"Package: {name}\nVersion: {version}\nArchitecture: all\n"
    control += f"Depends: {', '.join(needs)}\n" * bool(needs)
    control += "Maintainer: Lab <lab@lab.example>\nDescription: For tests\n"
    tree, deb = folder / f"{name}_{version}", folder / f"{name}_{version}.deb"
    for path, text in (FILES.get(name, {}) | {"DEBIAN/control": control}).items():
        (tree / path).parent.mkdir(0o755, parents=True, exist_ok=True)
        (tree / path).write_text(text)
        (tree / path).chmod(0o755)
    sh("dpkg-deb", "-Zgzip", "--build", tree, deb)
    data = deb.read_bytes()
    digest = hashlib.sha256(data).hexdigest()
    return f"{control}Filename: ./{deb.name}\nSize: {len(data)}\nSHA256: {digest}\n\n"
