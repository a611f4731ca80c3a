"""Sizes that nothing was tuned to: odd networks, and every command on ten times the input."""

import tempfile
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path

import myna
import numpy as np

from tests.bench.harness import MYNA, Arguments, Report, settings, timed, training_seconds

IGS = ["--system=tunable_igs", "--expert=cancel"]
# Inputs, the width of both hidden layers, and the batch.
NETWORKS = [
    (1, 7, 1),
    (1, 7, 65536),
    (10, 64, 1),
    (10, 64, 32),
    (37, 100, 200),
    (400, 7, 200),
    (400, 200, 1000),
    (10, 1024, 1),
    (10, 1024, 200),
    (400, 1024, 8192),
    (10, 64, 65536),
]
# Each round plays all the members so far; and a Jacobian has a row and a column for each state.
QUADRATIC = ("`run`, members", "`stability`, states")


def step_seconds(arguments: Arguments, steps: int, cores: int) -> float:
    """Leaves out the collecting of data, which a fit of one step has too."""
    long, short = (
        min(
            training_seconds([*IGS, "--learner=bc", *arguments, f"--set=learner.steps={n}"], cores)
            for _ in range(2)
        )
        for n in (steps + 1, 1)
    )
    return (long - short) / steps


def training(report: Report) -> None:
    report.table(
        "A step of `bc`, with as many outputs as inputs.",
        *("Inputs", "Width", "Batch", "One core", "GFLOP/s", "Two cores", "16 threads on one"),
    )
    for inputs, width, batch in NETWORKS:
        weights = width * (width + 2 * inputs)
        operations = batch * (6 * weights - 2 * inputs * width)
        steps = max(10, int(0.4 / (operations / 2e11 + 1e-9 * weights + 2e-8 * batch + 1e-6)))

        options = {
            "system.dimension": inputs,
            "policy.hidden": [width, width],
            "learner.batch_size": batch,
            "learner.trajectories": 1 + batch // 100,
            "learner.rounds": 1,
            "evaluation.episodes": 1,
        }
        one, two, crowded = (
            step_seconds([f"--threads={threads}", *settings(options)], steps, cores)
            for cores, threads in ((1, 1), (2, 2), (1, 16))
        )
        name = f"threads on {inputs}-{width} by {batch}"
        report.row(
            *(inputs, width, batch, f"{1e6 * one:,.1f} µs", f"{operations / one / 1e9:.0f}"),
            *(report.check(f"{one / t:.2f}x", t < 1.1 * one, name) for t in (two, crowded)),
        )


def jobs(folder: Path, k: int) -> dict[str, Arguments]:
    """Commands whose work is k times the usual. The later ones use what the earlier wrote."""

    def learn(
        learner: str, name: str, options: dict[str, object], task: Arguments = IGS
    ) -> Arguments:
        return ["run", *task, f"--learner={learner}", *settings(options), "--out", folder / name]

    mixture, pendulum, data = folder / "mixture", folder / "pendulum", folder / "a.npz"
    few: dict[str, object] = {"learner.steps": 200, "evaluation.episodes": 100}
    members = {"learner.rounds": 10 * k, "learner.trajectories": 100 * k, "learner.alpha": 0.1}
    return {
        "`run`, trajectories": learn("dagger", "a", few | {"learner.trajectories": 250 * k}),
        "`run`, horizon": learn("dagger", "b", few | {"system.horizon": 300 * k}),
        "`run`, states": learn("dagger", "wide", few | {"system.dimension": 40 * k}),
        "`run`, members": learn("cmile", "mixture", {**few, **members}),
        "`run`, rounds of PPO": learn(
            "rl", "pendulum", {"learner.rounds": 10 * k}, ["--system=pendulum"]
        ),
        "`eval`, members": ["eval", mixture],
        "`eval`, episodes": ["eval", pendulum, f"--episodes={500 * k}"],
        "`stability`, members": ["stability", mixture],
        "`stability`, horizon": ["stability", folder / "b"],
        "`stability`, states": ["stability", folder / "wide"],
        "`distill`, members": ["distill", mixture, "--out", folder / "one"],
        "`export` to C, members": ["export", mixture, "--format=c", "--out", folder / "a.h"],
        "`export` to ONNX, members": [
            "export",
            mixture,
            "--format=onnx",
            "--out",
            folder / "a.onnx",
        ],
        "`report`, horizon": ["report", folder / "b", "--no-stability"],
        "`render`, seconds": ["render", pendulum, f"--seconds={k}", "--out", folder / "a.gif"],
        "`record`, episodes": ["record", pendulum, f"--episodes={500 * k}", "--out", data],
        "`data convert`, episodes": ["data", "convert", data, folder / "a.csv"],
        "`data inspect`, episodes": ["data", "inspect", folder / "a.csv"],
        "`data check`, episodes": ["data", "check", data, "--system=pendulum"],
        "`run` of GAIL, episodes": learn(
            "gail",
            "c",
            {"demonstrations.path": str(data), "learner.rounds": 10},
            ["--system=pendulum"],
        ),
    }


def commands(report: Report, folder: Path) -> None:
    report.table(
        "Whole commands on two cores.", "Command, and what grows", "Usual", "Ten times", "Memory"
    )
    usual, larger = jobs(folder / "1", 1), jobs(folder / "10", 10)
    for name in usual:
        growth = 100 if name in QUADRATIC else 13
        before, after = (timed([MYNA, *each[name]]) for each in (usual, larger))
        report.row(
            name,
            f"{before.seconds:.2f} s",
            report.check(f"{after.seconds:.2f} s", after.seconds < growth * before.seconds, name),
            f"{after.peak_megabytes:.0f} MB",
        )


def module(report: Report, folder: Path) -> None:
    report.table("`predict`, for each row.", "Policy", "1 row", "256", "65,536")
    for name, path, inputs in (
        ("3 inputs", "1/pendulum", 3),
        ("400 inputs", "10/wide", 400),
        ("100 members", "10/mixture", 10),
    ):
        predict: Callable[..., object] = myna.Policy.load(folder / path).predict
        cells = []
        for rows in (1, 256, 65536):
            call, number = partial(predict, np.ones((rows, inputs), np.float32)), 1 + 2000 // rows
            cells.append(f"{1e6 * min(timeit.repeat(call, number=number)) / number / rows:.2f} µs")
        report.row(name, *cells)


def measure(report: Report) -> None:
    training(report)
    with tempfile.TemporaryDirectory() as folder:
        commands(report, Path(folder))
        module(report, Path(folder))
