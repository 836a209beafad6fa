"""Policy versions: the everyday commands, and verification as the history grows."""

import hashlib
import json
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

from harness import DOBERMAN, PYTHON_RELEASE, Repo, Report, duration, fresh_repo, medians

COMMANDS: list[list[str]] = [["policy-versions"], ["policy-versions", "--verify"], ["doctor"]]
VERIFY: list[str | Path] = [DOBERMAN, "policy-versions", "--verify"]
VERSIONS: int = 100


def make_history(repo: Repo, program: Path) -> None:
    """Ten versions, each stricter than the last, so that no gate asks."""
    repo.run([program, "mode", "strict"])
    for burst in range(19, 10, -1):
        repo.run([program, "egress-velocity", "burst", str(burst)])


def add_observations(repo: Repo, count: int) -> None:
    """Writes them as the Python release would, then has them sealed."""
    with closing(sqlite3.connect(repo.root / ".doberman/policies.db")) as db, db:
        snapshot = json.loads(db.execute("SELECT canonical FROM policy_versions").fetchone()[0])
        forms = [json.dumps({**snapshot, "engine": f"0.{n}"}, sort_keys=True, separators=(",", ":")) for n in range(VERSIONS)]
        ids = ["pv1:" + hashlib.sha256(form.encode()).hexdigest() for form in forms]
        start = datetime.now(UTC)
        times = [(start + timedelta(microseconds=n)).isoformat() for n in range(count)]
        db.executemany("INSERT INTO policy_versions VALUES (?, ?, ?)", zip(ids, forms, times))
        rows = ((time, ids[n % VERSIONS]) for n, time in enumerate(times))
        db.executemany("INSERT INTO policy_observations (ts, version, origin) VALUES (?, ?, 'observed')", rows)
    repo.seal_added_rows()


def verify_seconds(observations: int) -> float:
    with fresh_repo() as repo:
        make_history(repo, DOBERMAN)
        add_observations(repo, observations)
        return medians(7, partial(repo.seconds, VERIFY))[0]


def run(report: Report) -> None:
    with fresh_repo() as ours, fresh_repo() as theirs:
        make_history(ours, DOBERMAN)
        make_history(theirs, PYTHON_RELEASE)
        for command in COMMANDS:
            # With no hooks installed, `doctor` reports a failure.
            exits = (0, 1) if command == ["doctor"] else (0,)
            fast, slow = medians(
                15,
                partial(ours.seconds, [DOBERMAN, *command], exits=exits),
                partial(theirs.seconds, [PYTHON_RELEASE, *command], exits=exits),
            )
            report.faster(" ".join(command), fast, "the Python release", slow, times=50)

    small, medium, large = (verify_seconds(count) for count in (1_000, 10_000, 100_000))
    report.figure("--verify at 1,000, 10,000 and 100,000 observations", ", ".join(map(duration, (small, medium, large))))
    # Differences leave out the cost of starting.
    growth = ((large - medium) / 90_000) / ((medium - small) / 9_000)
    report.target("cost of a late observation over an early one", f"{growth:.2f}", "linear, so at most 1.5", growth <= 1.5)
