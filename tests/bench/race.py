"""A stopwatch for peers, which runs until a policy solves one of Gymnasium's tasks."""

import time
from collections.abc import Callable
from typing import Any

import gymnasium
import numpy as np

EPISODES = 40
# Myna's name for each task, and the mean return that counts as solving it.
TASKS = {
    "CartPole-v1": ("cart_pole", 475),
    "Pendulum-v1": ("pendulum", -200),
}


def mean_return(task: str, act: Callable[[Any], Any]) -> float:
    """`act` maps a row of observations for each running episode to their actions."""
    running = [gymnasium.make(task) for _ in range(EPISODES)]
    seen = [env.reset(seed=k)[0] for k, env in enumerate(running)]
    total = 0.0
    while running:
        steps = [env.step(u) for env, u in zip(running, act(np.array(seen)), strict=True)]
        total += sum(float(step[1]) for step in steps)
        going = [k for k, step in enumerate(steps) if not (step[2] or step[3])]
        running, seen = [running[k] for k in going], [steps[k][0] for k in going]
    return total / EPISODES


def seconds_to_solve(
    task: str, train: Callable[[], object], act: Callable[[Any], Any], limit: float
) -> float:
    """Calls `train` until the policy is good, and times only that. Gives up after `limit`."""
    seconds = 0.0
    while seconds < limit:
        start = time.perf_counter()
        train()
        seconds += time.perf_counter() - start
        if mean_return(task, act) >= TASKS[task][1]:
            return seconds
    return float("inf")
