"""Runs doberman-audit.wasm under wasmtime-py, with nothing but the standard streams.

python3 run_command.py doberman-audit.wasm < INPUT
"""

import sys

from wasmtime import ExitTrap, Linker, Module, Store, WasiConfig


def main(path: str) -> int:
    store, wasi = Store(), WasiConfig()
    wasi.inherit_stdin()
    wasi.inherit_stdout()
    store.set_wasi(wasi)
    linker = Linker(store.engine)
    linker.define_wasi()
    instance = linker.instantiate(store, Module.from_file(store.engine, path))
    try:
        instance.exports(store)["_start"](store)
    except ExitTrap as exit_trap:
        return exit_trap.code
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
