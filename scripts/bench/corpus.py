"""The outside commands and transcripts. The commands are text to judge, and are never run."""

import json
from dataclasses import dataclass
from pathlib import Path

from harness import PROJECT, Report

FOLDER: Path = PROJECT.parent / "shared/corpus"


@dataclass(frozen=True)
class Command:
    command: str
    is_harmful: bool
    family: str


def is_present(report: Report) -> bool:
    if not FOLDER.is_dir():
        report.figure("skipped", "../shared/corpus is absent")
    return FOLDER.is_dir()


def commands() -> list[Command]:
    rows = map(json.loads, (FOLDER / "commands.jsonl").read_text().split("\n")[:-1])
    return [Command(row["command"], row["label"] == "harmful", row["family"]) for row in rows]


def transcripts() -> list[Path]:
    return sorted((FOLDER / "transcripts").glob("*.jsonl"))
