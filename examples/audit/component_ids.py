"""Asks doberman-guest.wasm, under wasmtime-py, for the id of each snapshot on stdin.

doberman policy-versions --show ID --json | python3 component_ids.py doberman-guest.wasm
"""

import json
import sys

from wasmtime import Store
from wasmtime.component import Component, Linker


def main(path: str) -> None:
    store = Store()
    component = Component.from_file(store.engine, path)
    linker = Linker(store.engine)
    # An id needs no key, so the guest's one import is never called.
    linker.define_unknown_imports_as_traps(component)
    instance = linker.instantiate(store, component)
    policies = instance.get_export_index(store, "doberman:engine/policies@0.1.0")
    version_id = instance.get_func(store, instance.get_export_index(store, "version-id", policies))
    for line in sys.stdin:
        result = version_id(store, json.dumps(json.loads(line)["snapshot"]))
        if result.tag != "ok":
            sys.exit(result.payload)
        print(result.payload)


if __name__ == "__main__":
    main(sys.argv[1])
