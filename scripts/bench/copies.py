"""What keeping a copy adds to a hook."""

import json
import os
from collections.abc import Iterator
from itertools import count

from harness import DOBERMAN, Repo, Report, duration, fresh_repo, medians
from hook import saved

ROUNDS: int = 200


def time_write(repo: Repo, name: str, content: bytes | None, calls: Iterator[int]) -> float:
    """A Write over a file that git does not hold, or with no `content` of a new one."""
    if content is not None:
        (repo.root / name).write_bytes(content)
    arguments = {"file_path": str(repo.root / name), "content": "const total = a + b;\n"}
    call = {"session_id": "s", "cwd": str(repo.root), "tool_name": "Write", "tool_use_id": f"toolu_{next(calls)}"}
    return repo.seconds([DOBERMAN, "hook", "pre"], saved(repo, call | {"tool_input": arguments}))


def run(report: Report) -> None:
    with fresh_repo() as repo:
        repo.run(["git", "init", "--quiet"])
        calls = count()
        new, small = medians(
            ROUNDS,
            lambda: time_write(repo, "new.ts", None, calls),
            lambda: time_write(repo, "small.ts", os.urandom(10_000), calls),
        )
        [large] = medians(3, lambda: time_write(repo, "large.ts", os.urandom(100 << 20), calls))
        if (kept := len(json.loads(repo.run([DOBERMAN, "restore", "--json", "--all"]))["copies"])) != ROUNDS + 3:
            raise RuntimeError(f"{ROUNDS + 3} overwrites left {kept} copies")
        report.figure("a Write that keeps 10 KB", f"{duration(small)}, and {duration(new)} with nothing to keep")
        report.figure("a Write that keeps 100 MiB", duration(large))
