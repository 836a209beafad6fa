"""`memory seed`, each time into a new repository of a user who has no key yet."""

from pathlib import Path

import traces
from harness import DOBERMAN, PYTHON_RELEASE, Argv, Report, duration, fresh_repo, medians, scratch, tool


def seconds(argv: Argv) -> float:
    with fresh_repo() as repo:
        return repo.seconds(argv)


def seed(program: Path, file: Path) -> Argv:
    return [program, "memory", "seed", "--from", file]


def run(report: Report) -> None:
    with scratch() as folder:
        small = traces.write(folder / "small.jsonl", 1_000)
        [ours] = medians(41, lambda: seconds(seed(DOBERMAN, small)))
        [theirs] = medians(3, lambda: seconds(seed(PYTHON_RELEASE, small)))
        report.faster("1,000 rows", ours, "the Python release", theirs, times=1000)

        large = traces.write(folder / "large.jsonl", 1_000_000)
        text = large.read_bytes()
        report.figure("the large file", f"{len(text) / 1e6:.0f} MB, {len(set(text.splitlines())):,} distinct lines")
        ours, alone, theirs = medians(
            7,
            lambda: seconds(seed(DOBERMAN, large)),
            lambda: seconds([tool("env"), "DOBERMAN_THREADS=1", *seed(DOBERMAN, large)]),
            lambda: seconds([tool("jq"), "empty", large]),
        )
        report.faster("1,000,000 rows", ours, "jq empty", theirs, times=3)
        report.figure("1,000,000 rows on one thread", duration(alone))

        huge = folder / "huge.jsonl"
        with huge.open("wb") as file:
            # Each copy renames every folder, so that it brings keys of its own.
            file.writelines(text.replace(b"s/", b"s%d/" % copy) for copy in range(10))
        with fresh_repo() as repo:
            ours, peak = repo.seconds_and_megabytes(seed(DOBERMAN, huge))
        report.figure("10,000,000 rows", duration(ours))
        report.target("peak memory at 10,000,000 rows", f"{peak:.0f} MB", "under 100 MB", peak < 100)
