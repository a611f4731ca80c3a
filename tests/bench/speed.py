"""Whole runs at the stability paper's settings, beside JAX; peak memory; start-up."""

import re
import statistics
import sys
from collections.abc import Callable
from functools import partial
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


def lq_jax_seconds(baselines: Path) -> float:
    """The script's times include compilation, so it gets one budget twice and the second counts."""
    arguments = [
        "--algorithms",
        "cmile_lyapunov",
        "--nu",
        "1e-4",
        "--budgets",
        "50",
        "50",
        "--trials",
        "3",
    ]
    output = timed([sys.executable, baselines / "lq_jax.py", *arguments], cores=1).output
    return float(re.findall(r"([\d.]+) s per trial", output)[-1])


def measure(report: Report) -> None:
    report.table(
        "Whole runs at the paper's settings. Medians of interleaved repeats.",
        *("Experiment", "JAX", "Myna", "Ratio", "In float32", "On two cores", "Peak memory"),
    )
    peers: dict[str, tuple[int, Callable[[Path], float]]] = {
        f"tunable_igs/{learner}": (repeats, partial(jax_seconds, learner=learner))
        for learner, repeats in REPEATS.items()
    }
    peers["lq/cmile_lyapunov"] = (5, lq_jax_seconds)
    for name, (repeats, peer) in peers.items():
        experiment = EXPERIMENTS / f"{name}.toml"
        jax, one, exact, two = [], [], [], []
        for _ in range(repeats):
            if report.baselines:
                jax.append(peer(report.baselines))
            one.append(run([experiment], cores=1))
            exact.append(run([experiment, "--set=learner.precision=float32"], cores=1))
            two.append(run([experiment], cores=2))
        ours, in_float32, on_two = (
            statistics.median(each.seconds for each in runs) for runs in (one, exact, two)
        )
        cells = ["", f"{ours:.2f} s", "", f"{in_float32:.2f} s", f"{on_two:.2f} s"]
        if jax:
            theirs = statistics.median(jax)
            cells[0] = f"{theirs:.2f} s"
            cells[2] = report.check(
                f"{theirs / ours:.2f}x", theirs / ours >= 1.8, f"{name} at least 1.8x JAX"
            )
            cells[3] += f" ({theirs / in_float32:.2f}x)"
        # An upper bound: the kernel's figure starts from this launcher's own size.
        peak = max(each.peak_megabytes for each in one + two)
        report.row(
            f"`{name}`", *cells, report.check(f"{peak:.0f} MB", peak < 100, f"{name} under 100 MB")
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
