"""Whole hook processes, in a repository with a warm baseline and 100,000 logged decisions."""

import json
import sqlite3
import statistics
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import traces
from harness import DOBERMAN, PYTHON_RELEASE, Repo, Report, duration, fresh_repo, medians, tool

LOGGED: int = 100_000
ROUNDS: int = 400
TIMES_TRUE: float = 4.4

Payload = dict[str, object]


def payloads(repo: Repo, seed: int) -> Iterator[Payload]:
    """Claude Code calls that are all different, made from the seeding benchmark's rows."""
    for number, line in enumerate(traces.lines(seed)):
        row = json.loads(line)
        path = str(repo.root / row["target"])
        calls: dict[str, tuple[str, Payload]] = {
            "file_read": ("Read", {"file_path": path}),
            "file_write": ("Edit", {"file_path": path, "old_string": "", "new_string": "const total = a + b;\n" * 20}),
            "shell_exec": ("Bash", {"command": row["target"], "description": "Run it"}),
            "network_request": ("WebFetch", {"url": row["target"], "prompt": "Summarise it"}),
        }
        if row["action_type"] in calls:
            name, arguments = calls[row["action_type"]]
            yield {
                "session_id": f"session-{seed}",
                "cwd": str(repo.root),
                "permission_mode": "default",
                "tool_name": name,
                "tool_input": arguments,
                "tool_use_id": f"toolu_{seed}_{number}",
            }


def saved(repo: Repo, payload: Payload) -> Path:
    path = repo.home / "payload.json"
    path.write_text(json.dumps(payload))
    return path


def count(repo: Repo, query: str) -> int:
    with closing(sqlite3.connect(repo.root / ".doberman/doberman.db")) as db:
        return db.execute(query).fetchone()[0]


def fill(repo: Repo, mode: str) -> None:
    """A hundred real decisions are copied, and the copies sealed."""
    repo.run([DOBERMAN, "setup", "--yes", "--host", "claude", "--mode", mode])
    repo.run([DOBERMAN, "memory", "seed", "--from", traces.write(repo.home / "traces.jsonl", 5_000)])
    calls = payloads(repo, seed=2)
    for _ in range(100):
        repo.run([DOBERMAN, "hook", "pre"], json.dumps(next(calls)))
    with closing(sqlite3.connect(repo.root / ".doberman/doberman.db")) as db, db:
        columns = ", ".join(name for _, name, *_ in db.execute("PRAGMA table_info(decisions)") if name != "id")
        for _ in range(LOGGED // 100 - 1):
            db.execute(f"INSERT INTO decisions ({columns}) SELECT {columns} FROM decisions WHERE id <= 100")
    repo.seal_added_rows()
    repo.run([DOBERMAN, "hook", "pre"], json.dumps(next(calls)))


def time_hooks(report: Report, mode: str) -> None:
    with fresh_repo() as repo:
        fill(repo, mode)
        rows = count(repo, "SELECT count(*) FROM decisions")
        true, calls = tool("true"), payloads(repo, seed=3)
        samples: dict[str, list[float]] = {"true": [], "pre": [], "post": []}
        for _ in range(ROUNDS):
            before = next(calls)
            after = before | {"tool_response": {"stdout": "ok  \tshop/cart\t0.012s\n" * 40, "stderr": ""}}
            samples["true"].append(repo.seconds([true], saved(repo, before)))
            samples["pre"].append(repo.seconds([DOBERMAN, "hook", "pre"], saved(repo, before)))
            samples["post"].append(repo.seconds([DOBERMAN, "hook", "post"], saved(repo, after)))
        ended = count(repo, f"SELECT count(*) FROM decisions WHERE id > {rows} AND auth_result IS NOT NULL")
        if ended != ROUNDS:
            raise RuntimeError(f"{ROUNDS} calls left {ended} finished rows")
        floor = statistics.median(samples["true"])
        for name in ("pre", "post"):
            median, slow = statistics.median(samples[name]), statistics.quantiles(samples[name], n=100)[98]
            measured = f"{duration(median)} (99th percentile {duration(slow)}), {median / floor:.1f} times `true` at {duration(floor)}"
            report.target(f"hook {name}, {mode}", measured, f"at most {TIMES_TRUE} times", median <= TIMES_TRUE * floor)


def run(report: Report) -> None:
    # Only the strict modes need the baseline for an ordinary call.
    for mode in ("balanced", "strict"):
        time_hooks(report, mode)
    with fresh_repo() as repo:
        call = next(payloads(repo, seed=4))
        listing = saved(repo, call | {"tool_name": "Bash", "tool_input": {"command": "ls"}})
        [theirs] = medians(9, lambda: repo.seconds([PYTHON_RELEASE, "hook", "pre"], listing))
        report.figure("hook pre in the Python release, which logs no PASS", duration(theirs))
