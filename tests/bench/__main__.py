"""Measures Myna against its targets, and exits 1 if one is missed."""

import argparse
import sys
from pathlib import Path

from tests.bench import (
    breadth,
    data,
    defaults,
    gail,
    peers,
    python,
    robots,
    speed,
    stability,
    sturdiness,
    sweeps,
    tables,
)
from tests.bench.harness import Report

SUITES = {
    "speed": speed,
    "peers": peers,
    "breadth": breadth,
    "defaults": defaults,
    "tables": tables,
    "stability": stability,
    "gail": gail,
    "robots": robots,
    "python": python,
    "data": data,
    "sweeps": sweeps,
    "sturdiness": sturdiness,
}


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="./dev bench",
        description=__doc__,
        epilog="suites:\n"
        + "\n".join(f"  {name:10} {suite.__doc__}" for name, suite in SUITES.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument(
        "baselines", nargs="?", type=Path, help="the folder of JAX programs to time against"
    )
    parser.add_argument(
        "--suite", action="append", choices=SUITES, help="repeatable; by default, speed"
    )
    arguments = parser.parse_args()
    if arguments.baselines and not (arguments.baselines / "tunable_jax.py").is_file():
        parser.error(f"{arguments.baselines} has no tunable_jax.py")

    report = Report(arguments.baselines)
    for name in arguments.suite or ["speed"]:
        SUITES[name].measure(report)
    for miss in report.missed:
        print(f"Missed: {miss}", file=sys.stderr)
    return 1 if report.missed else 0


if __name__ == "__main__":
    sys.exit(main())
