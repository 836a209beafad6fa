"""What `serve` adds to a call, and what a plugin adds to a hook."""

import json
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import hook
import traces
from harness import DOBERMAN, PROJECT, PYTHON_RELEASE, Argv, Repo, Report, duration, fresh_repo, medians

CALLS: int = 100_000
SERVER: Argv = [sys.executable, PROJECT / "scripts/bench/mcp_server.py"]


class Client:
    """Waits for each answer, and sends the next call at once."""

    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        self.process: subprocess.Popen[bytes] = process
        self.sent: int = 0

    def send(self, **message: object) -> float:
        line = json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n"
        start = time.perf_counter()
        self.process.stdin.write(line)
        self.process.stdin.flush()
        return start

    def request(self, method: str, **params: object) -> float:
        self.sent += 1
        start = self.send(id=self.sent, method=method, params=params)
        line = self.process.stdout.readline()
        elapsed = time.perf_counter() - start
        if json.loads(line).get("result", {"isError": True}).get("isError"):
            raise RuntimeError(f"the call did not pass: {line!r}")
        return elapsed

    def call(self) -> float:
        """No two are alike."""
        path = f"src/part{self.sent % 7}/file{self.sent}.ts"
        if self.sent % 3:
            return self.request("tools/call", name="fs_read", arguments={"path": path})
        return self.request("tools/call", name="fs_write", arguments={"path": path, "content": "let n = 1;\n" * 20})

    def peak_megabytes(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6


@contextmanager
def connected(repo: Repo, argv: Argv) -> Iterator[Client]:
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(argv, cwd=repo.root, env=repo.env, **pipes) as process:
        client, about = Client(process), {"name": "bench", "version": "1"}
        client.request("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=about)
        client.send(method="notifications/initialized")
        client.request("tools/list")
        yield client


@contextmanager
def seeded_repo() -> Iterator[Repo]:
    """Both proxies start from this state, since the cost of a call may depend on the baseline."""
    with fresh_repo() as repo:
        repo.run([DOBERMAN, "review", "--yes"])
        repo.run([DOBERMAN, "memory", "seed", "--from", traces.write(repo.home / "traces.jsonl", 5_000)])
        # A policy that was saved this instant is read again for every call.
        time.sleep(2)
        yield repo


def added_to_first_calls(repo: Repo, program: Path, direct: float) -> list[float]:
    with connected(repo, [program, "serve", "--", *SERVER]) as client:
        return [client.call() - direct for _ in range(200)]


def time_proxy(report: Report) -> None:
    with fresh_repo() as repo, connected(repo, SERVER) as client:
        direct = statistics.median(client.call() for _ in range(5_000))
    report.figure("a call with no proxy", duration(direct))

    with seeded_repo() as repo:
        with connected(repo, [DOBERMAN, "serve", "--", *SERVER]) as client:
            added = [client.call() - direct for _ in range(CALLS)]
            peak = client.peak_megabytes()
        if (logged := hook.count(repo, "SELECT count(*) FROM decisions WHERE auth_result = 'executed'")) != CALLS:
            raise RuntimeError(f"{CALLS} calls left {logged} finished rows")
        [verifying] = medians(5, lambda: repo.seconds([DOBERMAN, "policy-versions", "--verify"]))
        report.figure(f"--verify of the log that those {CALLS:,} calls wrote", duration(verifying))
    ours, slow = statistics.median(added), statistics.quantiles(added, n=100)[98]
    measured = f"{duration(ours)} (mean {duration(statistics.fmean(added))}, 99th percentile {duration(slow)})"
    report.target("added to a call", measured, "under 0.5 ms", ours < 0.0005)
    report.target("added to the first call", duration(added[0]), "under 50 ms", added[0] < 0.05)
    report.target(f"peak memory over {CALLS:,} calls", f"{peak:.0f} MB", "under 60 MB", peak < 60)

    with seeded_repo() as repo:
        theirs = added_to_first_calls(repo, PYTHON_RELEASE, direct)
    report.faster("added to a call", ours, "the Python release", statistics.median(theirs), times=100)
    report.figure("added to the first call by the Python release", duration(theirs[0]))

    with fresh_repo() as repo:
        cold = statistics.median(added_to_first_calls(repo, PYTHON_RELEASE, direct))
    with fresh_repo() as repo:
        ours = statistics.median(added_to_first_calls(repo, DOBERMAN, direct))
    report.figure("added to a call with no baseline", f"{duration(ours)}; by the Python release, {duration(cold)}")


def time_plugin(report: Report, name: str, has_target: bool) -> None:
    with fresh_repo() as plain, fresh_repo() as extended:
        for repo in (plain, extended):
            repo.run([DOBERMAN, "setup", "--yes", "--host", "claude"])
        adding = extended.seconds([DOBERMAN, "plugins", "add", PROJECT / f"target/plugins/{name}.wasm"])
        calls = {repo: hook.payloads(repo, seed=5) for repo in (plain, extended)}

        def seconds(repo: Repo) -> float:
            return repo.seconds([DOBERMAN, "hook", "pre"], hook.saved(repo, next(calls[repo])))

        without, with_it = medians(hook.ROUNDS, lambda: seconds(plain), lambda: seconds(extended))
        if hook.count(extended, "SELECT count(*) FROM decisions WHERE reason_codes_json LIKE '%rule_error%'"):
            raise RuntimeError(f"{name} did not run")
    measured = f"{duration(with_it - without)}, to {duration(without)}; `plugins add` took {duration(adding)}"
    if has_target:
        report.target(f"added to a hook by {name}", measured, "under 1 ms", with_it - without < 0.001)
    else:
        report.figure(f"added to a hook by {name}, which starts CPython", measured)


def run(report: Report) -> None:
    time_proxy(report)
    time_plugin(report, "kube-context", has_target=True)
    time_plugin(report, "approved-images", has_target=False)
