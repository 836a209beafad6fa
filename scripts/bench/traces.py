"""Varied trace rows, of which almost no two are equal."""

import json
import random
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

Row = dict[str, object]

ROLES: list[str] = ["unknown"] * 5 + ["frontend", "backend", "devops"]
WORDS: list[str] = (
    "api auth billing cache cart client config core db events export handlers jobs layout mail models "
    "orders parser queue render report router search session store sync theme upload users utils worker"
).split()
TOPS: list[str] = ["src", "src", "src/components", "lib", "tests", "docs", "packages/web/src", "internal", "scripts"]
EXTENSIONS: list[str] = ["ts", "tsx", "py", "rs", "go", "md", "json", "css", "test.ts", "yaml"]
COMMANDS: list[str] = [
    "npm test -- {path}",
    "cargo test -p {word} {word}_{n}",
    "git diff HEAD~{small} -- {path}",
    'git commit -m "Fix {word} when the {word} is empty (#{n})"',
    "rg -n '{word}_{n}' {top} | head -{small}",
    "pytest {path} -k test_{word}_{n} -x",
    "go test ./{top}/{word}/... -run Test{n}",
    "sed -n '{small},{n}p' {path}",
    "NODE_ENV=test node {path}",
    "git show {sha} --stat",
    "rm -rf build/{word}-{n}",
    "curl -s http://localhost:{port}/{word}/{n}",
]
HOSTS: list[str] = ["api.github.com", "registry.npmjs.org", "docs.example.com", "localhost:3000", "{word}{small}.example.org"]
MCP_TOOLS: list[str] = ["mcp__tracker__create_issue", "mcp__tracker__list_issues", "mcp__db__query", "TodoWrite"]


class Blanks(dict[str, object]):
    """Fills each `{name}` of a template with a fresh random value."""

    def __init__(self, rng: random.Random) -> None:
        self.rng: random.Random = rng

    def __missing__(self, name: str) -> object:
        rng = self.rng
        match name:
            case "word":
                return rng.choice(WORDS)
            case "top":
                return rng.choice(TOPS)
            case "n":
                return rng.randrange(1_000_000)
            case "small":
                return rng.randrange(1, 200)
            case "port":
                return rng.randrange(3000, 9000)
            case "sha":
                return f"{rng.getrandbits(160):040x}"
        folders = [rng.choice(TOPS), *rng.choices(WORDS, k=rng.randrange(3))]
        return f"{'/'.join(folders)}/{self['word']}_{self['n']}.{rng.choice(EXTENSIONS)}"


def row(rng: random.Random, blanks: Blanks) -> Row:
    def action(action_type: str, tool: str, target: str) -> Row:
        return {"action_type": action_type, "tool_name": tool, "target": target.format_map(blanks)}

    kind = rng.random()
    if kind < 0.33:
        fields = action("file_read", "fs_read", "{path}")
    elif kind < 0.55:
        fields = action("file_write", "fs_write", "{path}")
    elif kind < 0.57:
        fields = action("file_delete", "fs_delete", "{path}") | {"reversibility": "low"}
    elif kind < 0.84:
        fields = action("shell_exec", "run_command", rng.choice(COMMANDS))
    elif kind < 0.94:
        fields = action("network_request", "http_request", "https://" + rng.choice(HOSTS) + "/{word}/{n}?page={small}")
        fields["external_destination"] = fields["target"]
    elif kind < 0.97:
        fields = action("git_op", "git_push", "origin {word}-{n}") | {"external_destination": "github.com"}
    else:
        fields = action("other", rng.choice(MCP_TOOLS), "{word}-{n}")
    if rng.random() < 0.1:
        fields["target_count"] = rng.randrange(1, 80)
    if rng.random() < 0.03:
        fields["algebra"] = {"capability": "read", "target_class": "public", "classification_confidence": rng.random()}
    allowed: Row = {"verdict": "PASS"} if rng.random() < 0.7 else {"allowed": True}
    return allowed | {"agent_role": rng.choice(ROLES)} | fields


def lines(seed: int) -> Iterator[str]:
    rng = random.Random(seed)
    blanks = Blanks(rng)
    while True:
        yield json.dumps(row(rng, blanks)) + "\n"


def write(path: Path, rows: int, seed: int = 1) -> Path:
    with path.open("w") as file:
        file.writelines(islice(lines(seed), rows))
    return path
