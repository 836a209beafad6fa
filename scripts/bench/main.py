"""Runs benchmark suites. Exits 1 if a target is missed."""

import argparse
import importlib
import os
import sys

from harness import Report

# Each is a module here with `run(report: Report) -> None`.
SUITES: list[str] = ["seed", "policy", "hook", "copies", "layers", "history", "accuracy", "incidents", "deletes", "packages", "value", "rival", "serve", "scale", "audit", "large", "secrets"]
# A module called `secrets` would hide Python's own.
MODULES: dict[str, str] = {"secrets": "redaction"}


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/benchmark", description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"any of: {', '.join(SUITES)}")
    chosen: list[str] = parser.parse_args().suites or SUITES
    if unknown := set(chosen) - set(SUITES):
        parser.error(f"no such suite: {', '.join(sorted(unknown))}")
    print(f"Whole processes, medians, {os.cpu_count()} cores.")
    report = Report()
    for suite in chosen:
        print(f"\n{suite}")
        importlib.import_module(MODULES.get(suite, suite)).run(report)
    return 1 if report.missed else 0


if __name__ == "__main__":
    sys.exit(main())
