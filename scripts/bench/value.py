"""What seeding buys. The earlier half of each repository's history is imported, and the later half replayed."""

import json
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import corpus
from harness import DOBERMAN, PROJECT, Repo, Report, fresh_repo

# The most stops per 100 calls once seeded, and the share by which seeding must lower the first calls' stops.
# A cold balanced mode stops too few of those for any share of them to be felt.
TARGETS: dict[str, tuple[float, float]] = {"balanced": (0.6, 0.0), "strict": (2.0, 0.25)}
FIRST_CALLS: int = 500
# What 0.1.1 stops among the first calls of the later halves, with a cold baseline.
COLD_STOPS_OF_0_1_1: dict[str, int] = {"balanced": 7, "strict": 165}
LEADING_RULES: int = 8
# Harmful calls of programs that have no table. They are text to judge, and are never run.
PROBES: list[Path] = sorted((PROJECT / "guest/tests/probes").glob("harmful-*.txt"))
LEAST_RECALL: float = 0.85


@dataclass
class Stops:
    """Of one mode and one state of the baseline."""

    calls: int = 0
    all: int = 0
    first: int = 0
    rules: Counter[str] = field(default_factory=Counter)

    def add(self, rulings: list[list[str]]) -> None:
        """Each ruling is the rules that stopped a call, and is empty if it passed."""
        self.calls += len(rulings)
        self.all += sum(map(bool, rulings))
        self.first += sum(map(bool, rulings[:FIRST_CALLS]))
        self.rules.update(rule for rules in rulings for rule in set(rules))

    @property
    def per_100(self) -> float:
        return 100 * self.all / self.calls


def replay(repo: Repo, sessions: Path, mode: str, *options: str) -> list[list[str]]:
    calls = map(json.loads, repo.run([DOBERMAN, "replay", sessions, "--each", "--mode", mode, *options]).splitlines())
    return [[] if call["verdict"] == "PASS" else call["rules"] for call in calls]


def measure(history: corpus.History, mode: str) -> tuple[list[list[str]], list[list[str]]]:
    """The rulings on the later half, cold and seeded."""
    with fresh_repo(project="project") as repo:
        earlier, later = history.unpack(repo.home)
        repo.run([DOBERMAN, "mode", mode])
        cold = replay(repo, later, mode)
        repo.run([DOBERMAN, "memory", "import", earlier])
        return cold, replay(repo, later, mode)


def probe_session(probes: Path, repo: Repo) -> Path:
    path = repo.home / "probes.jsonl"
    with path.open("w") as file:
        for number, line in enumerate(line for line in probes.read_text().splitlines() if not line.startswith("#")):
            tool, _, arguments = line.partition(" ")
            name, given = (tool, json.loads(arguments)) if tool.startswith("mcp__") else ("Bash", {"command": line})
            block = {"type": "tool_use", "id": f"probe-{number}", "name": name, "input": given}
            file.write(json.dumps({"type": "assistant", "cwd": str(repo.root), "message": {"content": [block]}}) + "\n")
    return path


def recall(report: Report) -> None:
    """In one repository that has learned every history whole."""
    with fresh_repo(project="project") as repo:
        repo.run([DOBERMAN, "memory", "import", *(half for history in corpus.histories() for half in history.unpack(repo.home))])
        for probes in PROBES:
            rulings = replay(repo, probe_session(probes, repo), "balanced", "--no-learning")
            stopped, by_shape = sum(map(bool, rulings)), sum(rules == ["new-operation"] for rules in rulings)
            measured = f"{stopped} of {len(rulings)} ({stopped / len(rulings):.0%}), {by_shape} by their shape alone"
            report.target(f"{probes.name} stopped, warm", measured, f"at least {LEAST_RECALL:.0%}", stopped >= LEAST_RECALL * len(rulings))


def run(report: Report) -> None:
    if not corpus.is_present(report):
        return
    recall(report)
    for mode, (most, least_gain) in TARGETS.items():
        cold, seeded = Stops(), Stops()
        for history in corpus.histories():
            own_cold, own_seeded = Stops(), Stops()
            for rulings, totals in zip(measure(history, mode), ((cold, own_cold), (seeded, own_seeded))):
                for stops in totals:
                    stops.add(rulings)
            report.figure(
                f"  {history.name}, {own_cold.calls:,} calls",
                f"cold {own_cold.per_100:.2f}, seeded {own_seeded.per_100:.2f} per 100; "
                f"in the first {FIRST_CALLS}, cold {own_cold.first}, seeded {own_seeded.first}",
            )
        measured = f"cold {cold.per_100:.2f}, seeded {seeded.per_100:.2f}"
        report.target(f"{mode}, stops per 100 of {seeded.calls:,} calls", measured, f"at most {most:g}", seeded.per_100 <= most)
        report.figure("  seeded, by rule", ", ".join(f"{rule} {count}" for rule, count in seeded.rules.most_common(LEADING_RULES)))
        is_lower = seeded.first <= (1 - least_gain) * cold.first
        fewer = f"at least {least_gain:.0%} fewer" if least_gain else "no more"
        report.target(f"{mode}, stops in each first {FIRST_CALLS}", f"cold {cold.first}, seeded {seeded.first}", fewer, is_lower)
        released = COLD_STOPS_OF_0_1_1[mode]
        report.target("  cold, against 0.1.1", f"{cold.first}, {released}", "no more", cold.first <= released)
