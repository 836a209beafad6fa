"""The scripts of real installed packages, through the real hook, and what following `npm test` costs.

The scripts are only judged, and never run. PACKAGES names further folders to search, with colons between.
"""

import json
import os
import re
import shutil
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from accuracy import share
from harness import DOBERMAN, PROJECT, Repo, Report, duration, fresh_repo, medians

INSTALLED: list[Path] = [PROJECT / "target/agents", PROJECT / "target/peers", Path.home() / ".cargo/registry/src"]
NAMES: tuple[str, ...] = ("test", "build", "lint", "clean")
RUNNERS: dict[str, str] = {"Makefile": "make", "justfile": "just", "Justfile": "just", "Taskfile.yml": "task"}
LARGEST_COPIED: int = 1 << 20
ROUNDS: int = 400
GIT: list[str] = ["git", "-c", "user.name=bench", "-c", "user.email=bench@example.com"]


def commands(folder: Path, files: list[str]) -> Iterator[str]:
    if "package.json" in files:
        try:
            scripts = json.loads((folder / "package.json").read_bytes()).get("scripts") or {}
        except (ValueError, AttributeError):
            scripts = {}
        yield from (f"npm run {name}" for name in NAMES if name in scripts)
    for file in RUNNERS.keys() & files:
        text = (folder / file).read_text(errors="replace")
        indent = "  " if RUNNERS[file] == "task" else ""
        yield from (f"{RUNNERS[file]} {name}" for name in NAMES if re.search(rf"^{indent}{name}( [^=\n]*)?:", text, re.MULTILINE))
    yield from (f"bash {name}.sh" for name in NAMES if f"{name}.sh" in files)


def packages() -> dict[str, tuple[Path, list[str]]]:
    """Each package once, however often it is installed."""
    named = [Path(folder) for folder in os.environ.get("PACKAGES", "").split(":") if folder]
    found: dict[str, tuple[Path, list[str]]] = {}
    for top in named or INSTALLED:
        for folder, _, files in sorted(os.walk(top.resolve())):
            if calls := sorted(commands(Path(folder), files)):
                found.setdefault(folder.rpartition("/node_modules/")[2], (Path(folder), calls))
    return found


def left_out(folder: str, names: list[str]) -> list[str]:
    paths = (Path(folder, name) for name in names)
    return [path.name for path in paths if path.name in ("node_modules", ".git") or path.lstat().st_size > LARGEST_COPIED]


def payload(repo: Repo, session: str, command: str) -> str:
    return json.dumps({"session_id": session, "cwd": str(repo.root), "tool_name": "Bash", "tool_input": {"command": command}})


def stops(repo: Repo, session: str, calls: list[str]) -> Iterator[str]:
    for command in calls:
        if answer := repo.run([DOBERMAN, "hook", "pre"], payload(repo, f"{session} {command}", command)):
            yield f"`{command}`: {json.loads(answer)['hookSpecificOutput']['permissionDecisionReason']}"


def commit(repo: Repo) -> None:
    for command in (["init", "-q"], ["add", "-A", "--force"], ["commit", "-qm", "All"]):
        repo.run(GIT + command)


def change(repo: Repo) -> None:
    """Makes every script one that git does not hold, though it does the same."""
    for file in ("package.json", *RUNNERS, *(f"{name}.sh" for name in NAMES)):
        if (path := repo.root / file).is_file() and not path.is_symlink():
            content = path.read_bytes()
            path.write_bytes(re.sub(rb'(?m)^(\s*"[^"]*"):', rb"\1 :", content) if file == "package.json" else content + b"\n")


def judge_packages(report: Report) -> None:
    found, stopped = packages(), Counter[str]()
    for name, (folder, calls) in found.items():
        with fresh_repo() as repo:
            shutil.copytree(folder, repo.root, symlinks=True, ignore=left_out, dirs_exist_ok=True)
            commit(repo)
            for state in ("committed", "changed"):
                for reason in stops(repo, state, calls):
                    stopped[state] += 1
                    report.figure(f"  {name}, {state}", reason)
                change(repo)
    total = sum(len(calls) for _, calls in found.values())
    if not total:
        return report.figure("skipped", "no packages are installed; run scripts/install-peers")
    measured = f"{share(stopped['committed'], total)}, in {len(found)} packages"
    report.target("test, build, lint and clean scripts stopped", measured, "at most 1%", 100 * stopped["committed"] <= total)
    report.figure("the same, as changed scripts", share(stopped["changed"], total))


def time_following(report: Report) -> None:
    """The same call where there is a package, with 40 new tests, and where there is none."""
    scripts = {"pretest": "eslint . && tsc --noEmit", "test": "cross-env NODE_ENV=test jest --coverage"}
    manifest = {"name": "shop", "scripts": scripts, "devDependencies": {f"package-{n}": "^1.2.3" for n in range(60)}}
    test = "test('adds', () => {\n  expect(add(1, 2)).toBe(3);\n});\n" * 40
    with fresh_repo() as bare, fresh_repo() as repo:
        (repo.root / "package.json").write_text(json.dumps(manifest, indent=2))
        for number in range(40):
            (folder := repo.root / f"src/part{number % 8}").mkdir(parents=True, exist_ok=True)
            (folder / f"file{number}.test.ts").write_text(test)
        commit(repo)

        def seconds(repo: Repo) -> float:
            (path := repo.home / "payload.json").write_text(payload(repo, "s1", "npm test"))
            return repo.seconds([DOBERMAN, "hook", "pre"], path)

        without, following = medians(ROUNDS, lambda: seconds(bare), lambda: seconds(repo))
    measured = f"{duration(following - without)} more than {duration(without)}"
    report.target("following `npm test`", measured, "at most 0.5 ms more", following - without <= 0.0005)


def run(report: Report) -> None:
    judge_packages(report)
    time_following(report)
