"""PPO experts, and GAIL at the paper's sizes and on its defaults; and its generalisation."""

import json
import math
import statistics
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.bench.harness import (
    CORES,
    EXPERIMENTS,
    MYNA,
    Report,
    Result,
    settings,
    timed,
    trials,
)

GAIL = EXPERIMENTS / "gail"
PAPER = {"mountain_car": -105, "acrobot": -80}  # What each expert must return.
SYSTEMS = (*PAPER, "cart_pole", "pendulum")


def mean_return(result: Result, whose: str = "metrics") -> float:
    return float(result[whose]["return"]["mean"])


def random_return(system: str) -> float:
    """Of a policy that has not learned, with its actions drawn."""
    still = {"learner.rounds": 1, "learner.optimizer.learning_rate": 1e-30, "policy.output_gain": 0}
    options = settings({**still, "evaluation.sample": True})
    return mean_return(trials([f"--system={system}", "--learner=rl", *options], [0])[0])


def scores(results: Sequence[Result], zero: float) -> list[float]:
    return [
        (mean_return(each) - zero) / (mean_return(each, "expert_metrics") - zero)
        for each in results
    ]


def accuracy(report: Report, experts: Path) -> None:
    report.table("PPO's mean return, over seeds 0 to 9.", "System", "Median", "Worst")
    for system, target in PAPER.items():
        returns = [mean_return(each) for each in trials([GAIL / f"{system}_ppo.toml"], range(10))]
        middle = statistics.median(returns)
        report.row(
            f"`{system}`",
            report.check(f"{middle:.1f}", middle >= target, f"PPO {target}"),
            f"{min(returns):.1f}",
        )

    zeros = {system: random_return(system) for system in SYSTEMS}
    report.table("GAIL's score at the paper's sizes.", "Experiment", "Median of 5", "Worst of 20")
    for system in PAPER:
        for name in (f"{system}_{kind}" for kind in ("kernel", "greedy", "neural")):
            found = scores(trials([GAIL / f"{name}.toml"], range(20)), zeros[system])
            middle, worst = statistics.median(found[:5]), min(found)
            report.row(
                f"`{name}`",
                report.check(f"{middle:.3f}", middle >= 0.97, name),
                report.check(f"{worst:.3f}", worst >= 0.9, name),
            )

    report.table(
        "GAIL's score on its defaults: median (worst) of 10.", "System", "4 demonstrations", "1"
    )
    for system in SYSTEMS:
        cells = []
        for count in (4, 1):
            found = scores(trials(shown_by(experts / system, count), range(10)), zeros[system])
            middle = statistics.median(found)
            cells.append(
                report.check(
                    f"{middle:.2f} ({min(found):.2f})", count == 1 or middle >= 0.9, system
                )
            )
        report.row(f"`{system}`", *cells)


def shown_by(expert: Path, count: int) -> list[str]:
    options = settings({"expert.path": str(expert), "demonstrations.episodes": count})
    return [f"--system={expert.name}", "--expert=policy", "--learner=gail", *options]


def collapse(report: Report, experts: Path) -> None:
    report.table(
        "Of 50 runs on mountain_car from 4 demonstrations.",
        "Guards",
        "Collapses",
        "Largest fall",
        "Worst final score",
    )
    guards: dict[str, dict[str, float]] = {
        "Neither": {"learner.optimizer.divergence_limit": 1e9, "learner.averaging": 0},
        "Divergence limit": {"learner.averaging": 0},
        "Both, the default": {},
    }
    for name, options in guards.items():
        watched = settings(
            {
                **options,
                "evaluation.every": 2,
                "evaluation.episodes": 100,
                "evaluation.metrics": ["return"],
            }
        )
        results = trials([*shown_by(experts / "mountain_car", 4), *watched], range(50))
        curves = [
            scores([{**each, **line} for line in each["log"] if "metrics" in line], -200)
            for each in results
        ]
        falls = [max(max(curve[:k]) - curve[k] for k in range(15, len(curve))) for curve in curves]
        report.row(
            name,
            sum(fall > 0.15 for fall in falls),
            f"{max(falls):.2f}",
            f"{min(scores(results, -200)):.2f}",
        )


def generalization(report: Report, experts: Path) -> None:
    """One policy is trained for each count and seed, and measured with each class."""
    counts = (1, 4, 16, 64)
    classes: dict[str, dict[str, object]] = {
        "fourier, 32": {"name": "fourier", "features": 32},
        "fourier, 512": {"name": "fourier", "features": 512},
        "kernel, 32": {"name": "kernel", "hidden": [32, 32]},
        "kernel, 512": {"name": "kernel", "hidden": [512, 512]},
        "spectral, 4": {"name": "neural", "norm": "spectral", "hidden": [4, 4]},
        "spectral, 64": {"name": "neural", "norm": "spectral", "hidden": [64, 64]},
    }

    def gaps(count: int, seed: int) -> list[Result]:
        found = []
        with tempfile.TemporaryDirectory() as folder:
            timed(
                [
                    MYNA,
                    "run",
                    *shown_by(experts / "pendulum", count),
                    f"--seed={seed}",
                    "--threads=1",
                    "--out",
                    folder,
                ]
            )
            for options in classes.values():
                reward = ", ".join(f"{key}={json.dumps(value)}" for key, value in options.items())
                metric = (
                    f"--set=evaluation.metrics=[{{name='generalization_gap', reward={{{reward}}}}}]"
                )
                output = timed([MYNA, "eval", folder, metric, "--threads=1", "--json"]).output
                found.append(json.loads(output)["metrics"]["generalization_gap"])
        return found

    with ThreadPoolExecutor(len(CORES)) as pool:
        table = [list(pool.map(gaps, [count] * 12, range(12))) for count in counts]
    for key in ("value", "sampling_error", "rate"):
        report.table(
            f"generalization_gap on pendulum: the mean {key} of 12.",
            "Class",
            *(f"n = {n}" for n in counts),
            "Exponent",
        )
        smaller: list[float] = []
        for k, name in enumerate(classes):
            means = [statistics.mean(seed[k][key] for seed in seeds) for seeds in table]
            slope = statistics.linear_regression(
                [math.log(n) for n in counts], [math.log(m) for m in means]
            ).slope
            met = key == "rate" or -0.75 <= slope <= -0.25
            if k % 2 == 1:  # It is the larger of a pair.
                report.check("no growth", math.prod(means) > math.prod(smaller), f"{name} {key}")
            smaller = means
            report.row(
                name,
                *(f"{mean:.3g}" for mean in means),
                report.check(f"{slope:.2f}", met, f"{name} {key}"),
            )


def measure(report: Report) -> None:
    with tempfile.TemporaryDirectory() as folder:
        experts = Path(folder)
        for system in SYSTEMS:
            training = (
                [str(GAIL / f"{system}_ppo.toml")]
                if system in PAPER
                else [f"--system={system}", "--learner=rl"]
            )
            timed([MYNA, "run", *training, "--out", experts / system])
        accuracy(report, experts)
        collapse(report, experts)
        generalization(report, experts)
