"""What judging a loss adds to a hook, in a repository of 100,000 files."""

import json
import time
from pathlib import Path

from checkout import Checkout, fresh_checkout
from harness import DOBERMAN, Report, duration, medians, tool

FOLDERS: int = 1000
FILES_PER_FOLDER: int = 100
ROUNDS: int = 21
DELETES: dict[str, str] = {
    "a committed file": "rm src/m7/p7/f7.ts",
    "an untracked file, with its copy": "rm notes.md",
    "a folder of 100 files, one of them changed": "rm -r src/m1/p1",
    "ignored build output": "rm -rf dist",
    "the changes of one file, by git": "git restore src/m1/p1/f1.ts",
}
# Git itself looks at every file for these.
SWEEPS: list[str] = ["git reset --hard", "git clean -fd", "rm -r src"]


def payload(repo: Checkout, command: str) -> Path:
    path = repo.home / "payload.json"
    path.write_text(json.dumps({"session_id": "s", "cwd": str(repo.root), "tool_name": "Bash", "tool_input": {"command": command}}))
    return path


def added(repo: Checkout, command: str, rounds: int) -> float:
    def hook(line: str) -> float:
        return repo.seconds([DOBERMAN, "hook", "pre"], payload(repo, line))

    with_facts, plain = medians(rounds, lambda: hook(command), lambda: hook("ls"))
    return with_facts - plain


def run(report: Report) -> None:
    with fresh_checkout() as repo:
        names = (f"src/m{folder % 40}/p{folder}/f{file}.ts" for folder in range(FOLDERS) for file in range(FILES_PER_FOLDER))
        repo.write({name: f"export const n = {number % 500};\n" for number, name in enumerate(names)})
        # An index proves nothing of a file that is as new as itself.
        time.sleep(1)
        repo.commit({".gitignore": "dist/\n"}, "Add the project")
        repo.git("gc", "--quiet")
        repo.write({"notes.md": "mine\n", "src/m1/p1/f1.ts": "changed\n"} | {f"dist/{number}.js": "built\n" for number in range(5000)})
        for name, command in DELETES.items():
            seconds = added(repo, command, ROUNDS)
            report.target(f"deleting {name}", f"adds {duration(seconds)}", "at most 20 ms", seconds <= 0.020)
        for command in SWEEPS:
            report.figure(f"`{command}`, over all files", f"adds {duration(added(repo, command, 5))}")
        report.figure("`git status`", duration(medians(5, lambda: repo.seconds([tool("git"), "status"]))[0]))
