"""PPO experts, and GAIL at the paper's sizes and on its defaults; speed beside JAX."""

import json
import re
import statistics
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from tests.bench.harness import EXPERIMENTS, MYNA, Report, Result, run, settings, timed, trials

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
            found = scores(
                trials([GAIL / f"{name}.toml", f"--set=expert.path={experts / system}"], range(20)),
                zeros[system],
            )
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
            shown = settings(
                {"expert.path": str(experts / system), "demonstrations.episodes": count}
            )
            found = scores(
                trials(
                    [f"--system={system}", "--expert=policy", "--learner=gail", *shown], range(10)
                ),
                zeros[system],
            )
            middle = statistics.median(found)
            cells.append(
                report.check(
                    f"{middle:.2f} ({min(found):.2f})", count == 1 or middle >= 0.9, system
                )
            )
        report.row(f"`{system}`", *cells)


def speed(report: Report, baselines: Path, experts: Path) -> None:
    report.table("Training time on mountain_car, one core.", "Experiment", "JAX", "Myna", "Ratio")
    for name, reward, target in (
        ("ppo", "true", 1.7),
        ("kernel", "relu", 2),
        ("neural", "neural", 2),
    ):
        output = timed(
            [sys.executable, baselines / "gail_jax.py", "--reward", reward, "--seeds", "2"], cores=1
        ).output
        theirs = min(map(float, re.findall(r"train ([\d.]+) s", output)))
        expert = [] if name == "ppo" else [f"--set=expert.path={experts / 'mountain_car'}"]
        runs = [run([GAIL / f"mountain_car_{name}.toml", *expert], cores=1) for _ in range(2)]
        ours = min(json.loads(each.output)["cost"]["training_seconds"] for each in runs)
        ratio = report.check(
            f"{theirs / ours:.2f}x", theirs / ours >= target, f"{name} {target}x JAX"
        )
        report.row(f"`{name}`", f"{theirs:.2f} s", f"{ours:.2f} s", ratio)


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
        if report.baselines:
            speed(report, report.baselines, experts)
        accuracy(report, experts)
