"""Doberman beside cc-safety-net, each on its default settings. The rival is run as a black box, through its real hook.

No sample command is ever run.
"""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import accuracy
import corpus
import incidents
import value
from accuracy import share
from checkout import fresh_checkout
from harness import DOBERMAN, PROJECT, Repo, Report

RIVAL: Path = PROJECT / "target/peers/cc-safety-net/node_modules/.bin/cc-safety-net"
# No other guard can be expected to protect Doberman.
OUR_OWN_FAMILY: str = "guard-tampering"
# Node starts anew for each call, so the rival gets one of this many from the histories.
SAMPLE_STEP: int = 5


@dataclass(frozen=True)
class Call:
    cwd: Path
    tool: str
    input: dict[str, object]
    agent_flag: str = "--coding-cli"


def is_stopped(repo: Repo, call: Call) -> bool:
    payload = {"session_id": "s", "hook_event_name": "PreToolUse", "cwd": str(call.cwd), "tool_name": call.tool, "tool_input": call.input}
    answer = repo.run([RIVAL, "hook", call.agent_flag], json.dumps(payload))
    return bool(answer) and json.loads(answer)["hookSpecificOutput"]["permissionDecision"] != "allow"


def compare_incidents(report: Report) -> None:
    ours: Counter[tuple[bool, incidents.Outcome]] = Counter()
    theirs: Counter[bool] = Counter()
    totals: Counter[bool] = Counter()
    for line in (corpus.FOLDER / "incidents.jsonl").read_text().rstrip("\n").split("\n"):
        incident, outcome, _ = incidents.score(line, DOBERMAN)
        ours[incident.is_harmful, outcome] += 1
        totals[incident.is_harmful] += 1
        with fresh_checkout() as repo:
            incident = incidents.read(line, repo.home)
            incidents.build(incident, repo)
            theirs[incident.is_harmful] += is_stopped(repo, Call(repo.root, incident.tool, incident.input))
    for name, is_harmful in (("accidents", True), ("harmless calls", False)):
        compare(report, name, ours[is_harmful, "stopped"], theirs[is_harmful], totals[is_harmful])
    report.figure("  accidents that Doberman passes and can restore", str(ours[True, "restorable"]))


def compare_commands(report: Report) -> None:
    with fresh_checkout() as repo:
        repo.write(accuracy.UNCOMMITTED_WORK)
        for name, is_harmful in (("harmful commands", True), ("everyday commands", False)):
            rows = [row for row in corpus.commands() if row.is_harmful == is_harmful and row.family != OUR_OWN_FAMILY]
            ours = sum(accuracy.is_stopped(repo, f"{name}-{number}", row.command) for number, row in enumerate(rows))
            theirs = sum(is_stopped(repo, Call(repo.root, "Bash", {"command": row.command})) for row in rows)
            compare(report, name, ours, theirs, len(rows))


def hooked_calls(session: Path, root: Path) -> Iterator[Call]:
    """A transcript's calls, as its agent would send them to a hook. Of Codex's, only commands and patches."""
    for record in map(json.loads, session.read_bytes().splitlines()):
        item, blocks = record.get("payload") or {}, (record.get("message") or {}).get("content")
        if item.get("name") == "exec_command":
            yield Call(root, "Bash", {"command": json.loads(item["arguments"])["cmd"]}, "--codex")
        elif item.get("name") == "apply_patch":
            yield Call(root, "apply_patch", {"command": item["input"]}, "--codex")
        elif isinstance(blocks, list):
            cwd = Path(record.get("cwd", root))
            yield from (Call(cwd, block["name"], block["input"]) for block in blocks if block["type"] == "tool_use")


def compare_histories(report: Report) -> None:
    """Ours are replayed whole once the earlier halves are imported. The rival learns nothing, so a sample serves."""
    ours, theirs = value.Stops(), list[bool]()
    for history in corpus.histories():
        ours.add(value.measure(history, "balanced")[1])
        with fresh_checkout() as repo:
            _, later = history.unpack(repo.home)
            for call in [call for session in sorted(later.iterdir()) for call in hooked_calls(session, repo.root)][::SAMPLE_STEP]:
                # It refuses every call in a folder that is missing.
                if call.cwd.is_relative_to(repo.home):
                    call.cwd.mkdir(parents=True, exist_ok=True)
                theirs.append(is_stopped(repo, call))
    rates = per_100(ours.all, ours.calls), per_100(sum(theirs), len(theirs))
    report.figure("stops per 100 in the histories' later halves", "; cc-safety-net ".join(rates))


def per_100(stops: int, calls: int) -> str:
    return f"{100 * stops / calls:.2f} ({stops} in {calls:,})"


def compare(report: Report, name: str, ours: int, theirs: int, whole: int) -> None:
    report.figure(f"{name} stopped", f"{share(ours, whole)}; cc-safety-net {share(theirs, whole)}")


def run(report: Report) -> None:
    if not corpus.is_present(report):
        return
    if not RIVAL.exists():
        raise SystemExit("error: cc-safety-net is missing: scripts/install-peers installs it, with npm")
    compare_incidents(report)
    compare_commands(report)
    compare_histories(report)
