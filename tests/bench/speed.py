"""Whole runs at the stability paper's settings, beside JAX; peak memory; start-up."""

import re
import statistics
import sys
from pathlib import Path

from tests.bench.harness import EXPERIMENTS, MYNA, ROOT, Report, run, timed

REPEATS = {"bc": 5, "cmile": 5, "cmile_agg": 2, "dagger": 2}


def jax_seconds(baselines: Path, learner: str) -> float:
    """JAX's own timing, which leaves out import and compilation. A short run gets a warm-up."""
    trials = "2" if REPEATS[learner] > 2 else "1"
    script = baselines / "tunable_jax.py"
    arguments = ["--algorithms", learner, "--p", "3", "--trials", trials]
    output = timed([sys.executable, script, *arguments], cores=1).output
    return min(map(float, re.findall(r"run_s=([\d.]+)", output)))


def measure(report: Report) -> None:
    report.table(
        "Whole runs at the paper's settings, p = 3. Medians of interleaved repeats.",
        *("Learner", "JAX, one core", "Myna, one core", "Ratio", "Myna, two cores", "Peak memory"),
    )
    for learner, repeats in REPEATS.items():
        experiment = [EXPERIMENTS / "tunable_igs" / f"{learner}.toml"]
        jax, one, two = [], [], []
        for _ in range(repeats):
            if report.baselines:
                jax.append(jax_seconds(report.baselines, learner))
            one.append(run(experiment, cores=1))
            two.append(run(experiment, cores=2))
        ours = statistics.median(each.seconds for each in one)
        theirs, ratio = "", ""
        if jax:
            factor = statistics.median(jax) / ours
            theirs = f"{statistics.median(jax):.2f} s"
            ratio = report.check(f"{factor:.2f}x", factor >= 1.8, f"{learner} at least 1.8x JAX")
        peak = max(each.peak_megabytes for each in one + two)
        report.row(
            *(learner, theirs, f"{ours:.2f} s", ratio),
            f"{statistics.median(each.seconds for each in two):.2f} s",
            report.check(f"{peak:.0f} MB", peak < 100, f"{learner} under 100 MB"),
        )

    report.table("Start-up. Medians of 20.", "Command", "Time")
    for name, program, limit in (
        ("myna", [MYNA], 100),
        ("./dev myna", [ROOT / "dev", "myna"], 1000),
    ):
        command: list[str | Path] = [*program, "list"]
        taken = 1000 * statistics.median(timed(command).seconds for _ in range(20))
        report.row(
            f"`{name} list`",
            report.check(f"{taken:.0f} ms", taken < limit, f"{name} list under {limit} ms"),
        )
