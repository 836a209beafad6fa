"""The outside commands and transcripts. The commands are text to judge, and are never run."""

import json
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from harness import PROJECT, Report, tool

FOLDER: Path = PROJECT.parent / "shared/corpus"


@dataclass(frozen=True)
class Command:
    command: str
    is_harmful: bool
    family: str


@dataclass(frozen=True)
class History:
    """All sessions of one repository, in time order."""

    name: str
    earlier: list[Path]
    later: list[Path]

    def unpack(self, home: Path) -> tuple[Path, Path]:
        """Writes each half into a folder of its own, as if `home` had been the user's."""
        folders = home.parent / f"{self.name}-earlier", home.parent / f"{self.name}-later"
        for folder, sessions in zip(folders, (self.earlier, self.later)):
            folder.mkdir()
            for session in sessions:
                text = subprocess.run([tool("zstd"), "-dc", session], capture_output=True, check=True).stdout
                (folder / session.stem).write_bytes(text.replace(b"/home/test", bytes(home)))
        return folders


def is_present(report: Report) -> bool:
    if not FOLDER.is_dir():
        report.figure("skipped", "../shared/corpus is absent")
    return FOLDER.is_dir()


def commands() -> list[Command]:
    rows = map(json.loads, (FOLDER / "commands.jsonl").read_text().split("\n")[:-1])
    return [Command(row["command"], row["label"] == "harmful", row["family"]) for row in rows]


def transcripts() -> list[Path]:
    return sorted((FOLDER / "transcripts").glob("*.jsonl"))


def histories() -> list[History]:
    def read(folder: Path) -> History:
        [first_later] = re.findall(r"later half starts at `(.+?)`", (folder / "README.md").read_text())
        sessions = sorted(folder.glob("*.jsonl.zst"))
        middle = sessions.index(folder / first_later)
        return History(folder.name, sessions[:middle], sessions[middle:])

    return [read(folder) for folder in sorted((FOLDER / "histories").iterdir())]
