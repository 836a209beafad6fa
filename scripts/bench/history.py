"""`memory import` of 1 GB of transcripts."""

import json
import random
from collections.abc import Iterator
from pathlib import Path

import corpus
import hook
from harness import DOBERMAN, Repo, Report, fresh_repo, medians, scratch, tool

BYTES: int = 1_000_000_000


def made_up_sessions() -> Iterator[bytes]:
    """Claude Code sessions whose calls are all different, with prompts and outputs of a usual length."""
    rng = random.Random(1)
    calls = hook.payloads(Repo(home=Path("/srv"), root=Path("/srv/shop")), seed=5)
    source = 'if (cart.items.length > 0) {\n\treturn format("total", cart);\n}\n'
    while True:
        lines: list[str] = []
        for _ in range(500):
            call = next(calls)
            use = {"type": "tool_use", "id": call["tool_use_id"], "name": call["tool_name"], "input": call["tool_input"]}
            output = source * int(rng.expovariate(1 / 25))
            result = {"type": "tool_result", "tool_use_id": call["tool_use_id"], "content": output}
            common = {"cwd": call["cwd"], "sessionId": "s", "uuid": f"{rng.getrandbits(128):032x}", "timestamp": "2026-12-01T09:30:00.000Z"}
            usage = {"input_tokens": rng.randrange(9999), "output_tokens": rng.randrange(999), "service_tier": "standard"}
            text = {"type": "text", "text": "Next I will look at the cart. " * rng.randrange(12)}
            for kind, block in (("assistant", text), ("assistant", use), ("user", result)):
                extra = {"toolUseResult": {"stdout": output}} if kind == "user" else {}
                lines.append(json.dumps({"type": kind, "message": {"content": [block], "usage": usage}} | common | extra))
        yield ("\n".join(lines) + "\n").encode()


def real_sessions() -> Iterator[bytes]:
    """The corpus again and again, with new call ids and folders. Its outputs are removed, so calls are unusually dense."""
    texts = [path.read_bytes() for path in corpus.transcripts()]
    for copy in range(BYTES):
        text = texts[copy % len(texts)].replace(b"/Users/dev/", b"/Users/dev/%d/" % copy).replace(b"/path/to/", b"/path/%d/" % copy)
        yield text.replace(b'"toolu_', b'"toolu_%d' % copy).replace(b'id":"call_', b'id":"call_%d' % copy)


def time_import(report: Report, name: str, sessions: Iterator[bytes]) -> None:
    def seconds(*argv: str | Path) -> float:
        with fresh_repo() as repo:
            return repo.seconds(argv)

    with scratch() as folder:
        files: list[Path] = []
        size = 0
        while size < BYTES:
            files.append(folder / f"{len(files):05}.jsonl")
            size += files[-1].write_bytes(next(sessions))
        with fresh_repo() as repo:
            summary = json.loads(repo.run([DOBERMAN, "memory", "import", folder, "--json", "--dry-run"]))
            _, peak = repo.seconds_and_megabytes([DOBERMAN, "memory", "import", folder])
        ours, theirs = medians(3, lambda: seconds(DOBERMAN, "memory", "import", folder), lambda: seconds(tool("jq"), "empty", *files))
        report.faster(f"{name}, {summary['calls']:,} calls", ours, "jq empty", theirs, times=3)
        report.target("  peak memory", f"{peak:.0f} MB", "under 200 MB", peak < 200)


def run(report: Report) -> None:
    time_import(report, "1 GB of made-up sessions", made_up_sessions())
    if corpus.is_present(report):
        time_import(report, "1 GB of copies of real sessions", real_sessions())
