"""Rollouts beside MuJoCo's bare steps, GAIL beside imitation, and an MPC beside its policy."""

import tempfile
from pathlib import Path

from tests.bench.exported import seconds_in_c
from tests.bench.harness import EXPERIMENTS, MYNA, Report, helper, python_of, run, settings, timed

ROUNDS = 30
TICK = 10  # The Laikago's steps of physics in each of its own.


def microseconds(system: str, driver: str | Path, episodes: int) -> list[float]:
    """In all, in physics, and in the expert."""
    outputs = (
        timed([*helper("physics"), system, driver, str(episodes)], 1).output for _ in range(3)
    )
    return min([float(word) for word in output.split()] for output in outputs)


def beside_imitation(report: Report, expert: Path) -> None:
    data = expert / "shown.npz"
    timed([MYNA, "record", expert, "--episodes=50", "--out", data])
    script = [*python_of("imitation"), "-m", "tests.bench.imitation_gail"]
    theirs = min(
        float(timed([*script, data, str(ROUNDS), *setting], 2).output.split()[-1])
        for setting in (("64", "one"), ("8", "many"))
    )
    options = {
        "demonstrations.path": str(data),
        "demonstrations.check": False,
        "learner.rounds": ROUNDS,
        "evaluation.episodes": 2,
    }
    sizes = {
        "policy.hidden": [128, 128],
        "learner.reward.name": "neural",
        "learner.reward.hidden": [1024, 512],
    }
    ours = run(["--system=hopper", "--learner=gail", *settings(options | sizes)], 2).seconds
    report.table(
        f"GAIL on hopper for {ROUNDS} rounds, two cores.",
        "imitation's training",
        "Myna's process",
        "Ratio",
    )
    report.row(
        f"{theirs:.1f} s",
        f"{ours:.1f} s",
        report.check(f"{theirs / ours:.2f}x", theirs >= 3 * ours, "3x imitation"),
    )


def measure(report: Report) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        timed(
            [
                MYNA,
                "run",
                EXPERIMENTS / "gail/hopper_ppo.toml",
                "--set=learner.rounds=60",
                "--out",
                folder / "hopper",
            ]
        )
        timed([MYNA, "run", EXPERIMENTS / "laikago/dagger.toml", "--out", folder / "laikago"])

        report.table(
            "A step of physics, on one core.",
            "System",
            "Bare",
            "In a rollout of 32, with the policy",
            "Throughput kept",
        )
        for system in ("hopper", "laikago"):
            bare, whole = (
                microseconds(system, folder / system, 1)[1],
                microseconds(system, folder / system, 32)[0],
            )
            report.row(
                system,
                f"{bare:.1f} µs",
                f"{whole:.1f} µs",
                report.check(f"{bare / whole:.0%}", bare >= 0.85 * whole, "85% of mj_step"),
            )

        whole, physics, expert = (TICK * time for time in microseconds("laikago", "expert", 1))
        policy = 1e6 * seconds_in_c(folder / "laikago")
        report.table(
            "A tick of the Laikago's expert.",
            "In all",
            "Physics",
            "MPC",
            "Exported policy",
            "Faster by",
        )
        report.row(
            report.check(
                f"{whole:.0f} µs", whole <= 1.2 * (physics + expert), "1.2 times physics and MPC"
            ),
            f"{physics:.0f} µs",
            f"{expert:.0f} µs",
            f"{policy:.2f} µs",
            report.check(f"{expert / policy:.0f}x", expert >= 50 * policy, "50x the MPC"),
        )
        beside_imitation(report, folder / "hopper")
