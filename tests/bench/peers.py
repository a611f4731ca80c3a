"""PPO, GAIL, BC and DAgger beside JAX, Stable-Baselines3, rl-tools and imitation."""

import json
import math
import re
import statistics
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path

from tests.bench.harness import (
    EXPERIMENTS,
    MYNA,
    Arguments,
    Report,
    helper,
    python_of,
    settings,
    timed,
    training_seconds,
    trial,
)
from tests.bench.race import EPISODES, TASKS

# rl-tools' own settings for its pendulum, and the quickest to a solved one that we found for it.
PUBLISHED = {"slots": 4, "steps": 1024, "batch_size": 256, "epochs": 2, "learning_rate": 1e-3}
QUICKEST = {"slots": 32, "steps": 32, "batch_size": 128, "epochs": 3, "learning_rate": 5e-3}
STEPS = 73 * 4096


def seconds_to_solve(task: str, arguments: Arguments, seed: int) -> float:
    """Myna's side of race.seconds_to_solve."""
    system, solved = TASKS[task]
    watch = {"evaluation.every": 1, "evaluation.episodes": EPISODES}
    options = settings({**watch, "evaluation.metrics": ["return"]})
    log = trial([f"--system={system}", *arguments, *options], seed)["log"]
    good = (line for line in log if line["metrics"]["return"]["mean"] >= solved)
    return next((float(line["training_seconds"]) for line in good), math.inf)


def beside_jax(report: Report, baselines: Path) -> None:
    def jax(system: str, reward: str, cores: int) -> tuple[float, float]:
        arguments = ["--env", system.replace("_", ""), "--reward", reward]
        output = timed([sys.executable, baselines / "gail_jax.py", *arguments], cores).output
        run_time, compiling = (re.findall(rf"{w} ([\d.]+) s", output) for w in ("train", "compile"))
        return float(run_time[0]), float(compiling[0])

    report.table(
        "Training time for 60 rounds. The best of two interleaved repeats.",
        *("Experiment", "JAX (compiling)", "Myna", "JAX, two cores", "Myna, two cores"),
    )
    for system in ("mountain_car", "acrobot"):
        for kind, reward in (("ppo", "true"), ("kernel", "relu"), ("neural", "neural")):
            name = f"{system}_{kind}"
            file: Arguments = [EXPERIMENTS / f"gail/{name}.toml", "--set=learner.rounds=60"]
            rows = [
                [x for n in (1, 2) for x in (*jax(system, reward, n), training_seconds(file, n))]
                for _ in range(2)
            ]
            jax_one, compiling, one, jax_two, _, two = map(min, zip(*rows, strict=True))
            report.row(
                f"`{name}`",
                f"{jax_one:.2f} s ({compiling:.1f} s)",
                report.faster(one, jax_one, 2 if kind == "ppo" else 2.5, name),
                f"{jax_two:.2f} s",
                report.faster(two, min(jax_one, jax_two), 2 if kind == "ppo" else 3, f"{name}, 2"),
            )


def beside_sb3(report: Report) -> None:
    report.table("mountain_car_ppo on one core.", "Stable-Baselines3", "Myna")
    theirs = float(timed([sys.executable, "-m", "tests.bench.sb3_ppo"], 1).output)
    ours = min(training_seconds([EXPERIMENTS / "gail/mountain_car_ppo.toml"]) for _ in range(2))
    report.row(f"{theirs:.2f} s", report.faster(ours, theirs, 20, "Stable-Baselines3"))


def rltools(options: Mapping[str, float], seeds: int) -> dict[str, float]:
    names = {
        "slots": "N_ENVIRONMENTS",
        "steps": "ON_POLICY_RUNNER_STEPS_PER_ENV",
        "batch_size": "BATCH_SIZE",
        "epochs": "N_EPOCHS",
        "learning_rate": "OPTIMIZER_ALPHA",
    }
    theirs = {names[key]: value for key, value in options.items()} | {
        "TOTAL_STEP_LIMIT": STEPS,
        "GAMMA": 0.9,
        "INITIAL_ACTION_STD": 2.0,
        "ACTION_ENTROPY_COEFFICIENT": 0.0,
        "NORMALIZE_OBSERVATIONS": True,
    }
    command = [*python_of("rltools"), "-m", "tests.bench.rltools_ppo", json.dumps(theirs)]
    times = json.loads(timed([*command, str(seeds)], 1).output.splitlines()[-1])
    return {**times, "solved": statistics.median(times["solved"])}


def beside_rltools(report: Report) -> None:
    report.table(
        "PPO on the pendulum, one core. To a solved one, the median of 9 seeds.",
        *("Work", "rl-tools (compiling)", "Myna"),
    )
    for name, options in (("Its own settings", PUBLISHED), ("The quickest", QUICKEST)):
        theirs = rltools(options, 9)
        ours = {f"learner.optimizer.{key}": value for key, value in options.items()} | {
            "learner.optimizer.discount": 0.9,
            "learner.optimizer.deviation": 1,
            "learner.optimizer.divergence_limit": 0.3,
            "learner.optimizer.critic_learning_rate": 0.01,
            "learner.rounds": round(STEPS / options["slots"] / options["steps"]),
            "policy.activation": "relu",
        }
        arguments = ["--learner=rl", *settings(ours)]
        whole = min(training_seconds(["--system=pendulum", *arguments]) for _ in range(2))
        solved = statistics.median(seconds_to_solve("Pendulum-v1", arguments, s) for s in range(9))
        for work, mine, other in (
            (f"{STEPS:,} steps", whole, theirs["whole"]),
            ("until solved", solved, theirs["solved"]),
        ):
            report.row(
                f"{name}, {work}",
                f"{other:.2f} s ({theirs['compiling']:.0f} s)",
                report.faster(mine, other, 2, f"rl-tools, {name}, {work}"),
            )


def beside_imitation(report: Report, folder: Path) -> None:
    report.table(
        "Training until solved, one core. The median of 3 seeds.",
        *("Task", "Learner", "imitation", "Myna"),
    )
    script = [*python_of("imitation"), "-m", "tests.bench.imitation_classic"]
    for task, (system, _) in TASKS.items():
        expert, data = folder / system, folder / f"{system}.npz"
        timed([MYNA, "run", f"--system={system}", "--learner=rl", "--out", expert])
        timed([MYNA, "record", expert, "--episodes=16", "--out", data])
        shown = {"demonstrations.path": str(data)}
        asked = {"expert.name": "policy", "expert.path": str(expert), "learner.trajectories": 100}
        small = {
            "learner.rounds": 150,
            "learner.optimizer.slots": 16,
            "learner.optimizer.discount": 0.95,
        }
        learners: dict[str, Mapping[str, object]] = {
            "bc": shown | {"learner.steps": 10000, "learner.rounds": 100},
            "dagger": asked | {"learner.rounds": 25, "learner.steps": 200},
            "gail": {**shown, **small} if system == "cart_pole" else shown,
        }
        for learner, options in learners.items():
            rows = [
                (
                    float(timed([*script, learner, task, expert, data, str(seed)], 1).output),
                    seconds_to_solve(task, [f"--learner={learner}", *settings(options)], seed),
                )
                for seed in range(3)
            ]
            theirs, ours = map(statistics.median, zip(*rows, strict=True))
            cell = report.faster(ours, theirs, 20, f"imitation's {learner} on {system}")
            report.row(f"`{system}`", f"`{learner}`", f"{theirs:.2f} s", cell)


def products(report: Report) -> None:
    lines = [line.split() for line in timed(helper("products"), cores=1).output.splitlines()]
    rates = {(library, kind): rate for library, kind, rate in lines}
    kinds = ("float32", "bfloat16", "int8")
    report.table("GFLOP/s on the 1024 by 512 layer, one core.", "Library", *kinds)
    for library in ("Myna", "oneDNN", "libxsmm"):
        report.row(library, *(rates.get((library, kind), "none") for kind in kinds))


def measure(report: Report) -> None:
    if report.baselines:
        beside_jax(report, report.baselines)
    beside_sb3(report)
    beside_rltools(report)
    with tempfile.TemporaryDirectory() as folder:
        beside_imitation(report, Path(folder))
    products(report)
