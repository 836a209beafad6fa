"""A package per platform, which also installs alone, and a launcher that picks one. None has an install script."""

import io
import json
import tarfile
from pathlib import Path

from release import PACKAGE, PLATFORMS, Platform, Release


def write(name: str, program: Path, fields: dict[str, object], release: Release, folder: Path) -> Path:
    command = f"bin/{program.name}"
    manifest = {"name": name, "version": release.version, "description": release.summary, "bin": {"doberman": command}}
    files: dict[str, bytes] = {
        "package.json": json.dumps(manifest | fields, indent=2).encode(),
        "README.md": release.readme.encode(),
        command: program.read_bytes(),
    }
    path = folder / f"{name}-{release.version}.tgz"
    with tarfile.open(path, "w:gz", compresslevel=6) as package:
        for inner, content in files.items():
            entry = tarfile.TarInfo(f"package/{inner}")
            entry.size, entry.mode = len(content), 0o755 if inner == command else 0o644
            package.addfile(entry, io.BytesIO(content))
    return path


def write_native(binary: Path, platform: Platform, release: Release, folder: Path) -> Path:
    # Yarn would otherwise keep the binary in a zip, where it cannot run.
    fields: dict[str, object] = {"os": [platform.npm_os], "cpu": [platform.npm_cpu], "preferUnplugged": True}
    return write(platform.npm_name, binary, fields, release, folder)


def write_launcher(release: Release, folder: Path) -> Path:
    natives = {platform.npm_name: release.version for platform in PLATFORMS}
    return write(PACKAGE, Path(__file__).with_name("launcher.js"), {"optionalDependencies": natives}, release, folder)
