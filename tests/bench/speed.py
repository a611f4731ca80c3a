"""The stability paper's runs beside JAX: on one core, two, and AVX2; and time to its best error."""

import json
import re
import statistics
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from tests.bench.defaults import PAPERS_BEST
from tests.bench.harness import EXPERIMENTS, MYNA, ROOT, Arguments, Report, median, run, timed

REPEATS = {"bc": 5, "cmile": 5, "cmile_agg": 2, "dagger": 2}
# This does not hold YNNPACK, which does JAX's matrix products, so it flatters JAX.
JAX_ON_AVX2 = ["env", "XLA_FLAGS=--xla_cpu_max_isa=AVX2", "ONEDNN_MAX_CPU_ISA=AVX2"]
MYNA_ON_AVX2 = ["env", f"LD_PRELOAD={ROOT}/bazel-bin/tests/bench/avx2_only.so"]

Peer = Callable[[Path, Arguments, int], tuple[float, float]]


def tunable(learner: str, baselines: Path, prefix: Arguments, cores: int) -> tuple[float, float]:
    """JAX's own times for a run and for compiling it. A short run gets a warm-up."""
    trials = "2" if REPEATS[learner] > 2 else "1"
    arguments = ["--algorithms", learner, "--p", "3", "--trials", trials]
    command = [*prefix, sys.executable, baselines / "tunable_jax.py", *arguments]
    output = timed(command, cores).output
    return (
        min(map(float, re.findall(r"run_s=([\d.]+)", output))),
        float(re.findall(r"compile ([\d.]+) s", output)[0]),
    )


def lq(baselines: Path, prefix: Arguments, cores: int) -> tuple[float, float]:
    """The script's times include compilation, so it gets one budget twice and the second counts."""
    arguments = ["--algorithms=cmile_lyapunov", "--nu=1e-4", "--trials=3", "--budgets", "50", "50"]
    output = timed([*prefix, sys.executable, baselines / "lq_jax.py", *arguments], cores).output
    first, second = map(float, re.findall(r"([\d.]+) s per trial", output))
    return second, 3 * (first - second)


def equal_work(report: Report, baselines: Path) -> float:
    """Returns JAX's time for CMILe with aggregation, the paper's best method."""
    report.table(
        "Whole runs at the paper's settings. Medians of interleaved repeats.",
        *("Experiment", "JAX (compiling)", "Myna", "In float32", "Two cores", "AVX2", "Memory"),
    )
    peers: dict[str, tuple[int, Peer]] = {
        f"tunable_igs/{learner}": (repeats, partial(tunable, learner))
        for learner, repeats in REPEATS.items()
    }
    peers["lq/cmile_lyapunov"] = (3, lq)
    theirs: dict[str, float] = {}
    for name, (repeats, peer) in peers.items():
        file = EXPERIMENTS / f"{name}.toml"
        rows, peak = [], 0.0
        for _ in range(repeats):
            ours = [
                run([file], 1),
                run([file, "--set=learner.precision=float32"], 1),
                run([file], 2),
                run([file], 1, MYNA_ON_AVX2),
            ]
            peak = max(peak, *(each.peak_megabytes for each in ours))
            jax = [peer(baselines, [], 1), peer(baselines, [], 2), peer(baselines, JAX_ON_AVX2, 1)]
            rows.append([*(each.seconds for each in ours), *(each[0] for each in jax), jax[0][1]])
        one, exact, two, avx2, jax_one, jax_two, jax_avx2, compiling = map(
            statistics.median, zip(*rows, strict=True)
        )
        theirs[name] = jax_one
        report.row(
            f"`{name}`",
            f"{jax_one:.2f} s ({compiling:.1f} s)",
            report.faster(one, jax_one, 2.5, name),
            report.faster(exact, jax_one),
            report.faster(two, min(jax_one, jax_two), 4, f"{name} on two cores"),
            report.faster(avx2, jax_avx2),
            report.check(f"{peak:.0f} MB", peak < 100, f"{name} under 100 MB"),
        )
    return theirs["tunable_igs/cmile_agg"]


def equal_error(report: Report, jax: float) -> None:
    report.table("fast.toml on one core. Medians of 10.", "p", "Paper's best", "Error", "Time")
    for p, best in PAPERS_BEST.items():
        arguments: Arguments = [EXPERIMENTS / "tunable_igs/fast.toml", f"--set=system.p={p}"]
        runs = [run([*arguments, f"--seed={seed}"], 1) for seed in range(10)]
        error = median([json.loads(each.output) for each in runs], "final_deviation")
        report.row(
            p,
            f"{best:.3f}",
            report.check(f"{error:.3f}", error <= best, f"the paper's best at p = {p}"),
            report.faster(statistics.median(each.seconds for each in runs), jax, 50, f"p = {p}"),
        )


def start_up(report: Report) -> None:
    report.table("Start-up. Medians of 20.", "Command", "Time")
    for name, program, limit in (
        ("myna", [MYNA], 100),
        ("./dev myna", [ROOT / "dev", "myna"], 1000),
    ):
        command: Arguments = [*program, "list"]
        taken = 1000 * statistics.median(timed(command).seconds for _ in range(20))
        report.row(
            f"`{name} list`",
            report.check(f"{taken:.0f} ms", taken < limit, f"{name} list under {limit} ms"),
        )


def measure(report: Report) -> None:
    if report.baselines:
        equal_error(report, equal_work(report, report.baselines))
    start_up(report)
