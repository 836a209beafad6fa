"""Makes the crate, and for each target an archive, a wheel and an npm package. It prints their paths, and publishes nothing."""

import argparse
import filecmp
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import npm
import wheel_file
from release import OLDEST_MACOS, PLATFORMS, PROJECT, Platform, Release

OUT: Path = Path(os.environ.get("CARGO_TARGET_DIR", PROJECT / "target")) / "package"
GUEST_IDENTITY: list[str] = ["ENGINE", "doberman-guest.wasm", "doberman-audit.wasm"]
COMPLETIONS: dict[str, str] = {"bash": "doberman.bash", "zsh": "_doberman", "fish": "doberman.fish", "powershell": "_doberman.ps1"}


def output(*argv: str | Path, env: dict[str, str] | None = None) -> str:
    return subprocess.run(argv, cwd=PROJECT, env=os.environ | (env or {}), stdout=subprocess.PIPE, text=True, check=True).stdout


def build(target: str, env: dict[str, str] | None = None) -> Path:
    # Left to itself, the linker asks for a newer macOS than the wheels promise.
    env = {"MACOSX_DEPLOYMENT_TARGET": f"{OLDEST_MACOS}.0"} | (env or {})
    # By its whole path, or Windows would start its own `bash`, which is WSL's.
    return PROJECT / output(shutil.which("bash") or "bash", "scripts/build", target, env=env).strip()


def lasting_copy(guest: Path) -> Path:
    """Cargo builds every target again whenever the guest's folder is moved or written, so an equal one is left alone."""
    copy = OUT / "guest"
    equal, _, _ = filecmp.cmpfiles(guest, copy, GUEST_IDENTITY, shallow=False)
    return copy if equal == GUEST_IDENTITY else shutil.copytree(guest, copy, dirs_exist_ok=True)


def crate(guest: Path, release: Release) -> Path:
    """A crate cannot hold the guest's own crates, so it carries their builds."""
    prebuilt = shutil.copytree(guest, PROJECT / "prebuilt", ignore=shutil.ignore_patterns("wit", "SHA256SUMS"))
    try:
        # Verifying is a whole unoptimised build; scripts/check-install does better.
        output("cargo", "package", "--quiet", "--locked", "--package", "doberman", "--allow-dirty", "--no-verify")
    finally:
        shutil.rmtree(prebuilt)
    return OUT / f"doberman-{release.version}.crate"


def write_common_files(doberman: Path, folder: Path) -> None:
    """What every archive holds beside its binary."""
    output(doberman, "audit", "guest", "--out", folder / "guest")
    output(doberman, "man", "--out", folder / "man/man1")
    (folder / "completions").mkdir()
    for shell, name in COMPLETIONS.items():
        (folder / "completions" / name).write_text(output(doberman, "completions", shell))
    for name in output("git", "ls-files", "README.md", "CHANGELOG.md", "docs", "examples", "schemas", "wit").splitlines():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(PROJECT / name, folder / name)


def archive(common: Path, binary: Path, platform: Platform, release: Release) -> Path:
    folder = shutil.copytree(common, common.with_name(f"doberman-{release.version}-{platform.target}"))
    (folder / "bin").mkdir()
    shutil.copy(binary, folder / "bin")
    kind = "zip" if platform.npm_os == "win32" else "gztar"
    return Path(shutil.make_archive(str(OUT / folder.name), kind, folder.parent, folder.name))


def main() -> None:
    own = output("rustc", "--print=host-tuple").strip()
    parser = argparse.ArgumentParser(prog="scripts/package", description=__doc__)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=f"[default: {own}]")
    parser.add_argument("--all", action="store_true", help="every target that Linux can build")
    arguments = parser.parse_args()
    known = {platform.target: platform for platform in PLATFORMS}
    targets: list[str] = [it for it in known if not it.endswith("msvc")] if arguments.all else arguments.targets or [own]
    if unknown := set(targets) - set(known):
        parser.error(f"cannot package {', '.join(sorted(unknown))}; choose from {', '.join(known)}")

    release, doberman = Release.read(), build(own)
    with tempfile.TemporaryDirectory() as scratch:
        common = Path(scratch, "common")
        write_common_files(doberman, common)
        print(crate(common / "guest", release), flush=True)
        guest = lasting_copy(common / "guest")
        for platform in map(known.__getitem__, targets):
            binary = doberman if platform.target == own else build(platform.target, {"DOBERMAN_PREBUILT_GUEST": str(guest)})
            print(archive(common, binary, platform, release))
            print(wheel_file.write(binary, platform, release, OUT))
            print(npm.write_native(binary, platform, release, OUT), flush=True)
    print(npm.write_launcher(release, OUT))


if __name__ == "__main__":
    main()
