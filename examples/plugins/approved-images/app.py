"""Container images come from the team's registry; any other needs a person's approval."""

import json
import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from wit_world import exports
from wit_world.exports.rule import Action, Effect_Run, Effect_Write, Objection, Verdict

REGISTRY: str = "registry.example.com/"
# The options of `docker run` and `docker pull` that take no value.
SWITCH: re.Pattern[str] = re.compile(r"-[ditqP]+|--(rm|detach|interactive|tty|init|privileged|quiet|read-only)|-.*=.*")
FROM: re.Pattern[str] = re.compile(r"^\s*FROM\s+(?:--\S+\s+)*(\S+)(?:\s+AS\s+(\S+))?", re.IGNORECASE | re.MULTILINE)


def started(words: list[str]) -> Iterator[str]:
    """The image that a command line pulls or runs."""
    program, *rest = words
    if PurePosixPath(program).name not in ("docker", "podman", "nerdctl"):
        return
    arguments = iter(rest[1:] if rest[:1] in (["image"], ["container"]) else rest)
    if next(arguments, None) not in ("pull", "run", "create"):
        return
    for word in arguments:
        if not word.startswith("-"):
            yield word
            return
        if not SWITCH.fullmatch(word):
            next(arguments, None)


def built_on(dockerfile: str) -> Iterator[str]:
    stages = {"scratch"}
    for image, stage in FROM.findall(dockerfile):
        if image not in stages:
            yield image
        stages.add(stage)


def images(action: Action) -> Iterator[str]:
    for effect in action.effects:
        if isinstance(effect, Effect_Run):
            yield from started(effect.value)
        elif isinstance(effect, Effect_Write) and "Dockerfile" in PurePosixPath(effect.value).name:
            yield from built_on(str(json.loads(action.arguments).get("content", "")))


class Rule(exports.Rule):
    def judge(self, action: Action) -> Objection | None:
        for image in images(action):
            if not image.startswith(REGISTRY):
                return Objection(Verdict.AUTH, f"{image} is not from {REGISTRY}, where images are scanned.")
        return None
