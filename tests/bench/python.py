"""The Python module beside Stable-Baselines3 and the program; the bridge beside Gymnasium."""

import json
import sys
import tempfile
import time
import timeit
from functools import partial
from pathlib import Path

import gymnasium
import myna
import numpy as np
import torch
from stable_baselines3 import PPO

from tests.bench.harness import EXPERIMENTS, MYNA, Report, settings, timed


def predict(report: Report) -> None:
    model = PPO("MlpPolicy", "Pendulum-v1")
    policy = myna.from_sb3(model)
    torch.set_num_threads(2)
    report.table(
        "predict, on a 3-64-64-1 network.", "Observations", "Stable-Baselines3", "Myna", "Ratio"
    )
    for shape, target, number in (((3,), 10, 2000), ((10000, 3), 2, 50)):
        rows = np.random.default_rng(0).standard_normal(shape, np.float32)
        theirs, ours = (
            min(timeit.repeat(partial(method, rows, deterministic=True), number=number)) / number
            for method in (model.predict, policy.predict)
        )
        ratio = report.check(f"{theirs / ours:.1f}x", theirs >= target * ours, f"predict {target}x")
        report.row(rows.size // 3, f"{1e6 * theirs:.1f} µs", f"{1e6 * ours:.1f} µs", ratio)


def overhead(report: Report, folder: Path) -> None:
    file = EXPERIMENTS / "quickstart.toml"
    ours, program = [], []
    for k in range(5):
        start = time.perf_counter()
        myna.run(file, out=folder / f"module{k}")
        ours.append(time.perf_counter() - start)
        program.append(timed([MYNA, "run", file, "--out", folder / f"program{k}"]).seconds)
    extra = min(ours) / min(program) - 1
    report.table("The quickstart.", "Command line", "myna.run", "Extra")
    report.row(
        f"{min(program):.3f} s",
        f"{min(ours):.3f} s",
        report.check(f"{extra:.1%}", extra < 0.05, "under 5%"),
    )


def bridge(report: Report, folder: Path) -> None:
    """Myna's side is a whole PPO run, with networks so small that they cost little."""
    slots, steps = 64, 128 * 31
    report.table(
        "Steps a second, of 64 environments on one core.", "Task", "SyncVectorEnv", "Myna", "Share"
    )
    for task in ("CartPole-v1", "Pendulum-v1"):
        env = gymnasium.make_vec(task, slots, vectorization_mode="sync")
        env.reset(seed=0)
        actions = [env.action_space.sample() for _ in range(steps)]
        start = time.perf_counter()
        for action in actions:
            env.step(action)
        theirs = slots * steps / (time.perf_counter() - start)
        options = {
            "system.id": task,
            "system.python": sys.executable,
            "learner.rounds": 30,
            "policy.name": "linear",
            "learner.optimizer.critic_hidden": [1],
            "learner.optimizer.epochs": 1,
            "learner.optimizer.learning_rate": 1e-30,
            "evaluation.episodes": 1,
        }
        command = [
            MYNA,
            "run",
            "--system=gymnasium",
            "--learner=rl",
            "--json",
            "--out",
            folder / task,
        ]
        cost = json.loads(timed([*map(str, command), *settings(options)], 1).output)["cost"]
        ours = cost["environment_steps"] / cost["training_seconds"]
        report.row(
            task,
            f"{theirs:,.0f}",
            f"{ours:,.0f}",
            report.check(f"{ours / theirs:.0%}", ours >= 0.8 * theirs, f"80% on {task}"),
        )


def measure(report: Report) -> None:
    with tempfile.TemporaryDirectory() as folder:
        overhead(report, Path(folder))
        bridge(report, Path(folder))
        predict(report)
