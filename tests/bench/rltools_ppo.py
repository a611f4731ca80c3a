"""Prints, as JSON, how long rl-tools' PPO takes on its own C++ pendulum.

Usage: rltools_ppo.py SETTINGS SEEDS, where SETTINGS is JSON for rltools.PPO.
"""

import json
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import Any

import rltools

from tests.bench.race import seconds_to_solve

PENDULUM = """
#include <rl_tools/rl/environments/pendulum/operations_cpu.h>
template <typename T, typename TI>
using ENVIRONMENT_FACTORY = rl_tools::rl::environments::Pendulum<
    rl_tools::rl::environments::pendulum::Specification<T, TI>>;
"""


def torques(state: Any, rows: Any) -> list[Any]:
    return [2 * state.action(row) for row in rows]


def main() -> None:
    start = time.perf_counter()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "environment.h").write_text(PENDULUM)
        module = rltools.PPO({"path": folder}, enable_evaluation=False, **json.loads(sys.argv[1]))
    compiling = time.perf_counter() - start

    state, start = module.State(0), time.perf_counter()
    while not state.step():
        pass
    whole = time.perf_counter() - start
    states = [module.State(seed) for seed in range(int(sys.argv[2]))]
    solved = [
        seconds_to_solve("Pendulum-v1", state.step, partial(torques, state), whole)
        for state in states
    ]
    print(json.dumps({"compiling": compiling, "whole": whole, "solved": solved}))


if __name__ == "__main__":
    main()
