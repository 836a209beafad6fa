"""What is packaged, and what each registry calls each platform."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

PROJECT: Path = Path(__file__).resolve().parents[2]
# On PyPI, `doberman` is someone else's, and `doberman-core` is the Python release.
PACKAGE: str = "doberman-guard"
OLDEST_MACOS: int = 13


@dataclass(frozen=True)
class Platform:
    target: str
    # A static binary needs nothing of the system's C library, so it carries both kinds of Linux tag.
    wheel_tags: tuple[str, ...]
    npm_os: str
    npm_cpu: str

    @property
    def npm_name(self) -> str:
        return f"{PACKAGE}-{self.npm_os}-{self.npm_cpu}"


PLATFORMS: list[Platform] = [
    Platform("x86_64-unknown-linux-gnu", ("manylinux_2_17_x86_64", "musllinux_1_1_x86_64"), "linux", "x64"),
    Platform("aarch64-unknown-linux-gnu", ("manylinux_2_17_aarch64", "musllinux_1_1_aarch64"), "linux", "arm64"),
    Platform("aarch64-apple-darwin", (f"macosx_{OLDEST_MACOS}_0_arm64",), "darwin", "arm64"),
    Platform("x86_64-apple-darwin", (f"macosx_{OLDEST_MACOS}_0_x86_64",), "darwin", "x64"),
    Platform("x86_64-pc-windows-gnu", ("win_amd64",), "win32", "x64"),
    Platform("x86_64-pc-windows-msvc", ("win_amd64",), "win32", "x64"),
]


@dataclass(frozen=True)
class Release:
    version: str
    summary: str
    readme: str

    @staticmethod
    def read() -> "Release":
        manifest = tomllib.loads((PROJECT / "Cargo.toml").read_text("utf-8"))
        readme = (PROJECT / "README.md").read_text("utf-8")
        return Release(manifest["workspace"]["package"]["version"], manifest["package"]["description"], readme)
