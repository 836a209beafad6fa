"""An auditor's work: a query over a fleet's exports, and verifying one long log."""

import json
from functools import partial
from pathlib import Path

import scale
from harness import DOBERMAN, Repo, Report, duration, fresh_repo, medians, scratch

EXPORTS: int = 100
DECISIONS: int = 10_000


def export(repo: Repo, decisions: int, file: Path) -> None:
    repo.run([DOBERMAN, "mode", "strict"])
    scale.log_decisions(repo, scale.Size(decisions=decisions, changes=1, roles=1))
    repo.run([DOBERMAN, "audit", "export", "--out", file])


def query(report: Report, folder: Path) -> None:
    files = [folder / f"{number}.jsonl" for number in range(EXPORTS)]
    for file in files:
        with fresh_repo() as repo:
            export(repo, DECISIONS, file)
    with fresh_repo() as auditor:
        answer = json.loads(auditor.run([DOBERMAN, "audit", "query", "--json", *files]))
        recomputed = sum(checkout["verdicts"]["recomputed"] for checkout in answer["checkouts"])
        report.target("verdicts recomputed", f"{recomputed:,}", "all", recomputed == EXPORTS * DECISIONS)
        _, few = auditor.seconds_and_megabytes([DOBERMAN, "audit", "query", *files[: EXPORTS // 10]])
        seconds, many = auditor.seconds_and_megabytes([DOBERMAN, "audit", "query", *files])
    report.target(f"a query over {EXPORTS} exports of {DECISIONS:,} decisions", duration(seconds), "under 5 s", seconds < 5)
    report.target("its memory, and that over a tenth of them", f"{many:.0f} MB, {few:.0f} MB", "at most 1.25 times", many <= 1.25 * few)


def verify(report: Report, folder: Path) -> None:
    file = folder / "long.jsonl"
    with fresh_repo() as repo:
        export(repo, EXPORTS * DECISIONS, file)
        for name, argv in (("audit verify", ["audit", "verify", file]), ("--verify", ["policy-versions", "--verify"])):
            [seconds] = medians(3, partial(repo.seconds, [DOBERMAN, *argv]))
            report.target(f"{name} of {EXPORTS * DECISIONS:,} decisions", duration(seconds), "under 2 s", seconds < 2)


def run(report: Report) -> None:
    for part in (query, verify):
        with scratch() as folder:
            part(report, Path(folder))
