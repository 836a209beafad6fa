"""Large inputs, each beside a tenth of itself: a 1 MB command, a 10 MB write, 10 GB of transcripts."""

import base64
import json
import random
from collections.abc import Callable
from itertools import islice
from pathlib import Path

import history
import hook
import traces
from harness import DOBERMAN, PROJECT, Report, duration, fresh_repo, medians, scratch

Text = Callable[[int], str]


def joined(separator: str, pieces: Callable[[int], str]) -> Text:
    """Whole pieces, up to a number of bytes."""

    def text(size: int) -> str:
        taken: list[str] = []
        while size > 0:
            taken.append(pieces(len(taken)))
            size -= len(taken[-1]) + len(separator)
        return separator.join(taken)

    return text


def source_code(size: int) -> str:
    code = "".join(path.read_text() for path in sorted((PROJECT / "host/src").rglob("*.rs")))
    return (code * (size // len(code) + 1))[:size]


BLANKS: traces.Blanks = traces.Blanks(random.Random(11))
COMMANDS: dict[str, Text] = {
    "a script": joined("\n", lambda n: traces.COMMANDS[n % len(traces.COMMANDS)].format_map(BLANKS)),
    "a list of files": lambda size: "wc -l " + joined(" ", lambda _: str(BLANKS["path"]))(size),
    "a here-document": lambda size: f"cat > out.rs <<'END_OF_FILE'\n{source_code(size)}\nEND_OF_FILE",
}
CONTENTS: dict[str, Text] = {
    "source code": source_code,
    "JSON": joined(",", lambda n: json.dumps({"id": n, "path": BLANKS["path"], "commit": BLANKS["sha"]})),
    "base64": lambda size: base64.b64encode(random.Random(12).randbytes(size * 3 // 4)).decode(),
}


def growth(report: Report, name: str, tenth: float, whole: float) -> None:
    measured = f"{duration(whole)}, {whole / tenth:.1f} times a tenth of it"
    report.target(name, measured, "linear, so at most 15 times", whole <= 15 * tenth)


def time_hook(report: Report, name: str, event: str, size: int, fields: Callable[[int], hook.Payload]) -> None:
    with fresh_repo() as repo:
        calls = hook.payloads(repo, seed=13)

        def median(size: int) -> float:
            payload = hook.saved(repo, next(calls) | fields(size))
            return medians(5, lambda: repo.seconds([DOBERMAN, "hook", event], payload))[0]

        growth(report, name, median(size // 10), median(size))


def write_sessions(folder: Path, gigabytes: int) -> None:
    """A hundred sessions again and again, with new call ids and folders."""
    sessions = list(islice(history.made_up_sessions(), 100))
    for copy in range(gigabytes * 10**9 * len(sessions) // sum(map(len, sessions))):
        tenth = folder / str(copy % 10)
        tenth.mkdir(exist_ok=True)
        text = sessions[copy % len(sessions)].replace(b'"toolu_', b'"toolu_%d_' % copy).replace(b"/src/", b"/src%d/" % copy)
        (tenth / f"{copy:05}.jsonl").write_bytes(text)


def time_sessions(report: Report) -> None:
    with scratch() as folder:
        write_sessions(folder, 10)
        for command in (["memory", "import"], ["replay"]):
            with fresh_repo() as first, fresh_repo() as second:
                tenth = first.seconds([DOBERMAN, *command, folder / "0"])
                whole, peak = second.seconds_and_megabytes([DOBERMAN, *command, folder])
            growth(report, f"{' '.join(command)} of 10 GB, in {peak:.0f} MB", tenth, whole)


def run(report: Report) -> None:
    for name, text in COMMANDS.items():
        command = lambda size: {"tool_name": "Bash", "tool_input": {"command": text(size)}}
        time_hook(report, f"a 1 MB command, {name}", "pre", 10**6, command)
    for name, text in CONTENTS.items():
        write = lambda size: {"tool_name": "Write", "tool_input": {"file_path": "data.txt", "content": text(size)}}
        time_hook(report, f"a 10 MB write, {name}", "pre", 10**7, write)
        time_hook(report, f"a 10 MB output, {name}", "post", 10**7, lambda size: {"tool_response": text(size)})
    time_sessions(report)
