"""What every suite needs: throw-away repositories, timed processes and a report."""

import os
import shutil
import sqlite3
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

PROJECT: Path = Path(__file__).resolve().parents[2]
DOBERMAN: Path = Path(os.environ.get("DOBERMAN", PROJECT / "target/packaged/doberman"))
PYTHON_RELEASE: Path = PROJECT / "target/peers/python/bin/doberman"
# Not the system's temporary folder, which may be in memory and which the rules treat as scratch space.
SCRATCH: Path = PROJECT / "target/bench"

Argv = Sequence[str | Path]


@dataclass(frozen=True)
class Repo:
    """A repository and the home of its user."""

    home: Path
    root: Path

    @property
    def env(self) -> dict[str, str]:
        offline = {"DO_NOT_TRACK": "1", "DOBERMAN_TELEMETRY": "0", "DOBERMAN_UPDATE_CHECK": "0"}
        return {"HOME": str(self.home), "PATH": os.environ["PATH"], **offline}

    def run(self, argv: Argv, stdin: str = "", exits: Sequence[int] = (0,)) -> str:
        """Runs a command, untimed, and returns its stdout."""
        done = subprocess.run(argv, cwd=self.root, env=self.env, input=stdin, capture_output=True, text=True)
        if done.returncode not in exits:
            raise RuntimeError(f"{argv} exited {done.returncode}: {done.stderr}")
        return done.stdout

    def seal_added_rows(self) -> None:
        """Only the migration seals rows that were not written by Doberman, so the state is put back before it."""
        with closing(sqlite3.connect(self.root / ".doberman/doberman.db")) as db:
            db.execute("PRAGMA user_version = 1")
        for view in self.root.glob(".doberman/doberman.db-view-*"):
            view.unlink()
        shutil.rmtree(self.home / ".config/doberman/anchors")
        self.run([DOBERMAN, "policy-versions"])

    def seconds(self, argv: Argv, stdin: Path = Path(os.devnull), exits: Sequence[int] = (0,)) -> float:
        """The wall time from spawning a command to its end. Its output is dropped."""
        args, env = [str(arg) for arg in argv], self.env
        files = [
            (os.POSIX_SPAWN_OPEN, 0, str(stdin), os.O_RDONLY, 0),
            (os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0),
            (os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0),
        ]
        os.chdir(self.root)
        start = time.perf_counter()
        _, status = os.waitpid(os.posix_spawn(args[0], args, env, file_actions=files), 0)
        elapsed = time.perf_counter() - start
        os.chdir(PROJECT)
        if (code := os.waitstatus_to_exitcode(status)) not in exits:
            raise RuntimeError(f"{args} exited {code}")
        return elapsed

    def seconds_and_megabytes(self, argv: Argv) -> tuple[float, float]:
        """The peak is by GNU time, since a child of this process would start with this process's peak."""
        report = self.home / "peak"
        seconds = self.seconds([tool("time"), "--format=%M", f"--output={report}", *argv])
        return seconds, int(report.read_text()) * 1024 / 1e6


@contextmanager
def scratch() -> Iterator[Path]:
    SCRATCH.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=SCRATCH) as folder:
        yield Path(folder)


@contextmanager
def fresh_repo(project: str | None = None) -> Iterator[Repo]:
    """The repository lies beside the home, or in it if `project` names its folder there."""
    with scratch() as folder:
        repo = Repo(home=folder / "home", root=folder / "home" / project if project else folder / "repo")
        repo.home.mkdir()
        (repo.root / ".git").mkdir(parents=True)
        yield repo


def tool(name: str) -> Path:
    if found := shutil.which(name):
        return Path(found)
    raise SystemExit(f"error: this benchmark needs `{name}` on PATH")


def medians(rounds: int, *measures: Callable[[], float]) -> list[float]:
    """Takes turns between the measures, so that a busy moment costs all of them alike."""
    samples = [[measure() for measure in measures] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*samples)]


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.{0 if seconds >= 0.1 else 2}f} ms"


class Report:
    def __init__(self) -> None:
        self.missed: int = 0

    def figure(self, name: str, measured: str) -> None:
        print(f"  {name}: {measured}", flush=True)

    def target(self, name: str, measured: str, target: str, met: bool) -> None:
        self.missed += not met
        self.figure(name, f"{measured}  [{'met' if met else 'MISSED'}: {target}]")

    def faster(self, name: str, ours: float, peer: str, theirs: float, times: float) -> None:
        measured = f"{duration(ours)}, {peer} {duration(theirs)}, {theirs / ours:,.1f} times as fast"
        self.target(name, measured, f"at least {times:,g} times", theirs / ours >= times)
