"""Every command and the library, in a used repository and in one with ten times its history."""

import json
import sqlite3
import statistics
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import history
import hook
import traces
from harness import DOBERMAN, PROJECT, Repo, Report, duration, fresh_repo, medians

PASSWORD: str = "a password for the benchmark\n"


@dataclass(frozen=True)
class Size:
    decisions: int
    changes: int
    roles: int


SMALL: Size = Size(decisions=10_000, changes=10, roles=1)
HEAVY: Size = Size(decisions=100_000, changes=100, roles=10)


@dataclass(frozen=True)
class Job:
    """In its arguments, `{home}` is the user's folder, and `{first}` and `{last}` are policy versions."""

    arguments: str
    stdin: str = ""
    repeats: bool = True


# Those that cannot be repeated come last, as each takes something away.
JOBS: list[Job] = [
    *map(Job, ["status", "doctor", "demo --fast", "check ls", "session-summary", "approvals status", "tools list"]),
    *map(Job, ["log", "log --why", "log --since 1s", "log --policy {first}", "log --all --jsonl", "tune"]),
    *map(Job, ["mode", "enforcement", "prefs", "egress-velocity", "role list", "review", "message-tone", "policy-file"]),
    *map(Job, ["policy-history", "policy-versions", "policy-versions --timeline", "policy-versions --show {first}"]),
    *map(Job, ["policy-versions --diff {first} {last}", "policy-versions --at 2999-01-01", "policy-versions --verify"]),
    *map(Job, ["audit key", "audit export --out {home}/export", "audit verify {home}/export", "audit guest --out {home}/guest"]),
    *map(Job, ["audit query {home}/export", "audit label", "log --format otlp", "log --verdict BLOCK", "log --session session-0"]),
    *map(Job, ["allow --list", "restore", "policy test"]),
    *map(Job, ["report --out {home}/report.html", "memory", "memory show", "memory score --from {home}/few.jsonl"]),
    *map(Job, ["replay {home}/session.jsonl", "setup --yes --host claude", "install-hooks", "plugins list"]),
    *map(Job, ["memory prune --older-than-days 30", "approvals clear"]),
    Job("decision-log-prune --older-than-days 30", stdin="y\n" + PASSWORD),
    Job("memory seed --from {home}/few.jsonl"),
    Job("memory undo"),
    Job("memory import {home}/session.jsonl", repeats=False),
    Job("allow --rule kill-process --run killall", stdin="y\n" + PASSWORD, repeats=False),
    Job("prefs confidentiality 1", repeats=False),
    Job("mode balanced", stdin="y\n" + PASSWORD, repeats=False),
    Job("taint clear", stdin=PASSWORD, repeats=False),
    Job(f"plugins add {PROJECT}/target/plugins/kube-context.wasm", repeats=False),
    Job("uninstall-hooks", stdin="y\n" + PASSWORD, repeats=False),
    Job("decision-log-prune --max-rows 10", stdin="y\n" + PASSWORD, repeats=False),
    Job("memory reset", stdin=PASSWORD, repeats=False),
]


def seed_roles(repo: Repo, size: Size) -> float:
    """A thousand rows for each role, one of which is that of live calls."""
    file = repo.home / "roles.jsonl"
    with file.open("w") as out:
        for number, line in enumerate(islice(traces.lines(seed=7), size.roles * 1_000)):
            role = f"team-{number % size.roles}" if number % size.roles else "unknown"
            out.write(json.dumps(json.loads(line) | {"agent_role": role}) + "\n")
    return repo.seconds([DOBERMAN, "memory", "seed", "--from", file])


def change_policy(repo: Repo, size: Size) -> list[float]:
    """Each change is stricter than the last, so that no gate asks."""
    return [repo.seconds([DOBERMAN, "egress-velocity", "volume-bytes", str(100_000 - n)]) for n in range(size.changes)]


def log_decisions(repo: Repo, size: Size) -> None:
    """A hundred real decisions are copied into sessions of their own, and then sealed."""
    for call in islice(hook.payloads(repo, seed=8), 100):
        repo.run([DOBERMAN, "hook", "pre"], json.dumps(call))
        repo.run([DOBERMAN, "hook", "post"], json.dumps(call | {"tool_response": "ok"}))
    fresh = {
        "action_id": "lower(hex(randomblob(16)))",
        "call_fp": "'hmac:' || lower(hex(randomblob(32)))",
        "session_id": "'session-' || ?1",
        "target_path_class": "(?1 % 500) || target_path_class",
    }
    with closing(sqlite3.connect(repo.root / ".doberman/doberman.db")) as db, db:
        columns = [name for _, name, *_ in db.execute("PRAGMA table_info(decisions)") if name != "id"]
        values = ", ".join(fresh.get(name, name) for name in columns)
        copy = f"INSERT INTO decisions ({', '.join(columns)}) SELECT {values} FROM decisions WHERE id <= 100"
        db.executemany(copy, ((number,) for number in range(size.decisions // 100 - 1)))
    repo.seal_added_rows()


def fill(repo: Repo, size: Size, report: Report) -> None:
    repo.run([DOBERMAN, "setup", "--yes", "--host", "claude", "--mode", "strict"])
    repo.run([DOBERMAN, "password", "set"], PASSWORD * 2)
    traces.write(repo.home / "few.jsonl", 1_000, seed=9)
    (repo.home / "session.jsonl").write_bytes(next(history.made_up_sessions()))
    (repo.root / "doberman.policy.yaml").write_text("rules: [{id: no-apply, run: terraform apply, verdict: block}]\n")
    changes = change_policy(repo, size)
    early, late = (duration(statistics.median(part)) for part in (changes[:5], changes[-5:]))
    report.figure(f"{size.changes:,} policy changes", f"{early} each at first, {late} at the end")
    seconds = seed_roles(repo, size)
    megabytes = (repo.root / ".doberman/doberman.db").stat().st_size / 1e6
    report.figure(f"seeding {size.roles:,} role(s) of 1,000 rows", f"{duration(seconds)}, a store of {megabytes:.0f} MB")
    log_decisions(repo, size)


def time_all(repo: Repo) -> Iterator[tuple[str, float]]:
    calls = list(islice(hook.payloads(repo, seed=10), 50))
    for name, more in (("pre", {}), ("post", {"tool_response": "ok"})):
        times = [repo.seconds([DOBERMAN, "hook", name], hook.saved(repo, call | more)) for call in calls]
        yield f"hook {name}", statistics.median(times)

    for line in repo.run([PROJECT / "target/release/examples/time_library", repo.root, repo.home / "few.jsonl"]).splitlines():
        name, seconds = line.split()
        yield name, float(seconds)

    with closing(sqlite3.connect(repo.root / ".doberman/policies.db")) as db:
        versions = [version for (version,) in db.execute("SELECT version FROM policy_observations ORDER BY id")]
    stdin = repo.home / "stdin"
    for job in JOBS:
        stdin.write_text(job.stdin)
        argv = [DOBERMAN, *(word.format(home=repo.home, first=versions[0], last=versions[-1]) for word in job.arguments.split())]
        # `doctor` reports that this binary is not the one on PATH.
        exits = (0, 1) if job.arguments == "doctor" else (0,)
        seconds = repo.seconds(argv, stdin, exits)
        # The first run also fills the page cache.
        if job.repeats:
            [seconds] = medians(4 if seconds < 0.2 else 1, lambda: repo.seconds(argv, stdin, exits))
        yield job.arguments.replace(str(PROJECT), "."), seconds


def run(report: Report) -> None:
    with fresh_repo() as small, fresh_repo() as heavy:
        fill(small, SMALL, report)
        fill(heavy, HEAVY, report)
        for (name, little), (_, much) in zip(time_all(small), time_all(heavy)):
            report.figure(name, f"{duration(little)} small, {duration(much)} heavy")
