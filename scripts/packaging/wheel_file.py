"""A wheel whose one script is the native binary, so that no Python starts before a hook."""

import base64
import hashlib
import stat
import zipfile
from pathlib import Path

from release import PACKAGE, Platform, Release


def record_line(name: str, content: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(content)}\n"


def write(binary: Path, platform: Platform, release: Release, folder: Path) -> Path:
    stem = f"{PACKAGE.replace('-', '_')}-{release.version}"
    script, record = f"{stem}.data/scripts/{binary.name}", f"{stem}.dist-info/RECORD"
    metadata = (
        f"Metadata-Version: 2.1\nName: {PACKAGE}\nVersion: {release.version}\nSummary: {release.summary}\n"
        f"Description-Content-Type: text/markdown\n\n{release.readme}"
    )
    tags = "".join(f"Tag: py3-none-{tag}\n" for tag in platform.wheel_tags)
    files: dict[str, bytes] = {
        script: binary.read_bytes(),
        f"{stem}.dist-info/METADATA": metadata.encode(),
        f"{stem}.dist-info/WHEEL": f"Wheel-Version: 1.0\nGenerator: doberman\nRoot-Is-Purelib: false\n{tags}".encode(),
    }
    files[record] = ("".join(record_line(*file) for file in files.items()) + f"{record},,\n").encode()

    path = folder / f"{stem}-py3-none-{'.'.join(platform.wheel_tags)}.whl"
    with zipfile.ZipFile(path, "w") as wheel:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (stat.S_IFREG | (0o755 if name == script else 0o644)) << 16
            wheel.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return path
