"""Judges command lines with doberman-guest.wasm under wasmtime-py. Nothing is run.

This program is the whole host: it keeps the key, and answers the guest's imports.

    doberman audit guest --out guest
    python3 judge.py guest/doberman-guest.wasm 'git status' 'git push --force origin main'
"""

import hmac
import json
import os
import secrets
import sys
import time
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import Any

from wasmtime import Store
from wasmtime.component import Component, Linker, Record, Variant

# A host that stores fingerprints would load this from a private file.
KEY: bytes = secrets.token_bytes(32)
WORK_FACTS: list[str] = [
    "status-of", "survey", "list-folder", "current-branch", "is-same-project", "lone-commits", "lone-stashed-files", "staged", "added-lines",
]


def record(**fields: object) -> Record:
    made = Record()
    for name, value in fields.items():
        setattr(made, name.replace("_", "-"), value)
    return made


def fingerprint(_: object, value: str) -> Variant:
    return Variant("ok", "hmac:" + hmac.new(KEY, value.encode(), "sha256").hexdigest())


def look_up(_: object, path: str) -> Record:
    kind = "directory" if os.path.isdir(path) else "file" if os.path.exists(path) else "missing"
    return record(resolved=os.path.realpath(path), kind=kind)


def count_files(_: object, path: str, limit: int) -> int:
    files = (name for _, _, names in os.walk(path) for name in names)
    return 1 if os.path.isfile(path) else sum(1 for _ in islice(files, limit))


def load(path: str) -> Callable[..., Any]:
    """Returns a function that calls an export by its interface and name."""
    store = Store()
    linker = Linker(store.engine)
    with linker.root() as root:
        with root.add_instance("doberman:engine/fingerprints@0.1.0") as fingerprints:
            fingerprints.add_func("fingerprint", fingerprint)
        with root.add_instance("doberman:engine/paths@0.1.0") as paths:
            paths.add_func("look-up", look_up)
            paths.add_func("count-files", count_files)
            paths.add_func("behind-links", lambda _, paths: [os.path.realpath(it) for it in paths if os.path.realpath(it) != it])
        # This host knows nothing of what git holds, which loosens no verdict.
        with root.add_instance("doberman:engine/work@0.1.0") as work:
            for name in WORK_FACTS:
                work.add_func(name, lambda *_: None)
        # Nor does it read the scripts that a call runs.
        with root.add_instance("doberman:engine/scripts@0.1.0") as scripts:
            scripts.add_func("read", lambda *_: None)
            scripts.add_func("latest", lambda *_: [])
    instance = linker.instantiate(store, Component.from_file(store.engine, path))

    def call(interface: str, name: str, *arguments: object) -> Any:
        parent = instance.get_export_index(store, f"doberman:engine/{interface}@0.1.0")
        return instance.get_func(store, instance.get_export_index(store, name, parent))(store, *arguments)

    return call


def main(component: str, *commands: str) -> None:
    guest, root = load(component), str(Path.cwd())
    absent = dict.fromkeys(["document", "role", "pin_file"])
    unpinned = {"pins": "", "user_pins": "", "trusts_user_pins": False}
    sources = record(engine="embedded", now=time.time(), layers=[], approvals=[], ledger_fault=None, **absent, **unpinned)
    resolved = guest("policies", "resolve", sources)
    print("policy", resolved.version)
    place = record(root=root, home=str(Path.home()), temp=["/tmp"], own=[], hook_settings=[], usual_settings=[])
    # A session that has seen nothing, in a repository with no baseline.
    seen = dict.fromkeys(["saw_secret", "withheld_secret", "saw_untrusted", "carries_secret", "echoes_address"], False)
    taint = record(calls=0, bytes=0, hosts=[], **seen)
    oversight = record(withholding="always", takes_later_input=False)
    for command in commands:
        arguments = json.dumps({"command": command})
        call = record(tool="run_command", arguments=arguments, cwd=root, shell="posix", oversight=oversight)
        request = record(call=call, is_changed_tool=False, is_destructive_tool=False, fault=None, explains=False)
        case = guest("decisions", "[constructor]case", request, place, resolved.policy)
        progress = guest("decisions", "[method]case.advance", case, None)
        # wasmtime-py leaves out a tag that the type tells: a need is a variant, and a ruling is a record.
        while isinstance(progress, Variant):
            # No command is run, so nothing has to be kept.
            answers = {"taint": Variant("taint", taint), "clearances": Variant("clearances", []), "keep": Variant("keep", None)}
            evidence = answers.get(progress.tag, Variant("unreadable", "this host stores nothing"))
            progress = guest("decisions", "[method]case.advance", case, evidence)
        decision, identity = progress.decision, progress.assessment.identity
        print(decision.acted.upper(), ",".join(decision.codes) or "-", identity[:12], command)


if __name__ == "__main__":
    main(*sys.argv[1:])
