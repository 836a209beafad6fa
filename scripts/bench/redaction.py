"""How many made-up secrets a hook withholds, and how many real files it changes."""

import json
import os
import random
import sysconfig
from collections.abc import Iterable, Iterator
from pathlib import Path

import secret_samples
from harness import DOBERMAN, PROJECT, Repo, Report, fresh_repo
from secret_samples import Sample

SOURCE_ENDINGS: set[str] = {
    ".c", ".cjs", ".h", ".html", ".js", ".json", ".md", ".mjs", ".py", ".rs", ".rst", ".sh", ".toml", ".ts", ".txt",
    ".yaml", ".yml",
}  # fmt: skip
MARKER: str = "[secret removed by Doberman]"
BATCH_BYTES: int = 4 << 20
# A secret counts as withheld only if no piece of this length is left.
PIECE: int = 6


def batches(texts: Iterable[str]) -> Iterator[list[str]]:
    batch: list[str] = []
    size = 0
    for text in texts:
        batch.append(text)
        size += len(text)
        if size >= BATCH_BYTES:
            yield batch
            batch, size = [], 0
    yield batch


def as_shown(repo: Repo, texts: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each text, and what Claude Code would show its model of it."""
    for number, batch in enumerate(batches(texts)):
        payload = {
            "session_id": "secrets",
            "cwd": str(repo.root),
            "tool_name": "Bash",
            "tool_input": {"command": "make"},
            "tool_use_id": f"toolu_{number}",
            "tool_response": {"parts": batch},
        }
        answer = json.loads(repo.run([DOBERMAN, "hook", "post"], json.dumps(payload)) or "null")
        shown = answer["hookSpecificOutput"]["updatedToolOutput"]["parts"] if answer else batch
        yield from zip(batch, shown, strict=True)


def is_withheld(sample: Sample, shown: str) -> bool:
    around = sample.text.replace(sample.secret, MARKER)
    pieces = (sample.secret[start : start + PIECE] for start in range(len(sample.secret) - PIECE + 1))
    return not any(piece in shown and piece not in around for piece in pieces)


def share(count: int, of: int) -> str:
    return f"{count:,} of {of:,}, {count / of:.2%}"


def withheld(report: Report, repo: Repo, name: str, samples: list[Sample]) -> None:
    shown = as_shown(repo, (sample.text for sample in samples))
    count = sum(is_withheld(sample, text) for sample, (_, text) in zip(samples, shown, strict=True))
    report.target(name, share(count, len(samples)), "at least 95%", count >= 0.95 * len(samples))


def sources(folders: list[Path]) -> Iterator[str]:
    for folder in folders:
        for path in sorted(folder.rglob("*")):
            if path.suffix in SOURCE_ENDINGS and path.is_file() and "site-packages" not in path.parts:
                yield path.read_text(errors="replace")


def changed(report: Report, repo: Repo, name: str, folders: list[Path]) -> None:
    changes = [text != shown for text, shown in as_shown(repo, sources(folders))]
    if not changes:
        raise SystemExit(f"error: no {name} are installed")
    count, files = sum(changes), len(changes)
    report.target(f"changed files of {name}", share(count, files), "at most 0.5%", count <= 0.005 * files)


def run(report: Report) -> None:
    rng = random.Random(21)
    cargo = Path(os.environ.get("CARGO_HOME", Path.home() / ".cargo"))
    packages = [PROJECT / "target" / name / "node_modules" for name in ("peers/mcp", "agents")]
    with fresh_repo() as repo:
        withheld(report, repo, "tokens withheld by shape", list(secret_samples.issued(20, rng)))
        withheld(report, repo, "named secrets withheld", list(secret_samples.named("forms.txt", 40, rng)))
        withheld(report, repo, "the same in other forms", list(secret_samples.named("other-forms.txt", 40, rng)))
        changed(report, repo, "crates", [cargo / "registry/src"])
        changed(report, repo, "npm packages", packages)
        changed(report, repo, "Python's library", [Path(sysconfig.get_path("stdlib"))])
