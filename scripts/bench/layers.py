"""What 200 declared rules over three layers add to a hook. The organisation's file is in a mount namespace's /etc."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import hook
from harness import DOBERMAN, Repo, Report, duration, fresh_repo, medians, scratch, tool

RULES: int = 200
ROUNDS: int = 600
MOST_SECONDS: float = 0.0003
PROGRAMS: list[str] = ["git", "npm", "kubectl", "terraform", "aws", "docker", "make", "cargo", "deployctl", "go"]


def rule(number: int) -> str:
    """Half name commands, many of them of programs that the calls do run."""
    subject = [
        f"run: {PROGRAMS[number // 6 % len(PROGRAMS)]} step-{number} --force",
        f"run: tool-{number} apply",
        f"run: ./scripts/release-{number}.sh prod",
        f'operation: {{verb: [delete, stop], context: "prod-{number}*"}}',
        f"path: services/unit-{number}/**, access: write",
        f'host: "*.zone-{number}.example.com"',
    ][number % 6]
    return f"  - {{id: rule-{number}, {subject}, verdict: block, why: Changes of this kind go through review.}}\n"


def layer(share: int) -> str:
    return "version: 1\nrules:\n" + "".join(rule(number) for number in range(share, RULES, 3))


def measure(etc: Path) -> None:
    """Runs inside the namespace. The two sides take turns, so the organisation's folder is moved in and out."""
    shown, hidden = etc / "doberman", etc / "hidden"
    hidden.mkdir(mode=0o755)
    (hidden / "policy.yaml").write_text(layer(0))
    (hidden / "policy.yaml").chmod(0o644)
    with fresh_repo() as plain, fresh_repo() as layered:
        (layered.home / ".config/doberman").mkdir(parents=True)
        (layered.home / ".config/doberman/policy.yaml").write_text(layer(1))
        (layered.root / "doberman.policy.yaml").write_text(layer(2))
        calls = {repo: hook.payloads(repo, seed=3) for repo in (plain, layered)}

        def timed(repo: Repo) -> float:
            if shown.exists() != (repo is layered):
                os.rename(*((hidden, shown) if repo is layered else (shown, hidden)))
            return repo.seconds([DOBERMAN, "hook", "pre"], hook.saved(repo, next(calls[repo])))

        medians(10, lambda: timed(plain), lambda: timed(layered))
        seconds = medians(ROUNDS, lambda: timed(plain), lambda: timed(layered))
        layers = json.loads(layered.run([DOBERMAN, "status", "--json"]))["layers"]
        if (in_force := sum(len(layer["rules"]) for layer in layers)) != RULES:
            raise RuntimeError(f"{in_force} rules were in force")
        print(json.dumps(seconds))


def run(report: Report) -> None:
    with scratch() as etc:
        shutil.copy("/etc/passwd", etc)
        inside = ["sh", "-c", 'mount --bind "$0" /etc && exec "$@"', etc, Path(sys.executable).resolve(), __file__, etc]
        done = subprocess.run([tool("unshare"), "--user", "--map-root-user", "--mount", *inside], stdout=subprocess.PIPE, check=True)
    plain, layered = json.loads(done.stdout)
    measured = f"{duration(layered)}, against {duration(plain)} with none: {duration(layered - plain)} more"
    report.target(f"hook pre, {RULES} declared rules", measured, "at most 0.3 ms more", layered - plain <= MOST_SECONDS)


if __name__ == "__main__":
    measure(Path(sys.argv[1]))
