"""Measures Myna against its targets, and exits 1 if one is missed."""

import argparse
import importlib
import sys
from pathlib import Path

from tests.bench.harness import Report

# Each is imported only when it runs. A child's peak memory counts from this process's own size.
SUITES = {
    "speed": "The stability paper's runs beside JAX.",
    "breadth": "Odd sizes, and every command on ten times the input.",
    "peers": "PPO, GAIL, BC and DAgger beside JAX, Stable-Baselines3, rl-tools and imitation.",
    "robots": "MuJoCo's rollouts, and an MPC beside its policy.",
    "data": "Reading files, and exported policies.",
    "sweeps": "The cost of a study.",
    "python": "The module, and the bridge to Gymnasium.",
    "defaults": "The accuracy of each learner's defaults.",
    "tables": "Tables 1 and 2 of the stability paper.",
    "stability": "Its Figure 1, gains and certificates.",
    "gail": "The GAIL paper's results.",
    "sturdiness": "Damaged files, and kills at random moments.",
}


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="./dev bench",
        description=__doc__,
        epilog="suites:\n" + "\n".join(f"  {name:10} {text}" for name, text in SUITES.items()),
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
        importlib.import_module(f"tests.bench.{name}").measure(report)
    for miss in report.missed:
        print(f"Missed: {miss}", file=sys.stderr)
    return 1 if report.missed else 0


if __name__ == "__main__":
    sys.exit(main())
