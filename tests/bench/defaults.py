"""Each learner on its default options, in both precisions, beside the paper's best."""

import statistics

from tests.bench.harness import Report, median, settings, trials
from tests.bench.tables import FINAL_DEVIATION

POWERS = (1, 3, 5)
PAPERS_BEST = {p: min(column[p - 1][0] for column in FINAL_DEVIATION.values()) for p in POWERS}


def measure(report: Report) -> None:
    report.table(
        "final_deviation with 250 trajectories, over seeds 0 to 9.",
        *("Learner", "Precision", *(f"p = {p}" for p in POWERS), "A run on one core"),
    )
    report.row("The paper's best", "", *(f"{PAPERS_BEST[p]:.3f}" for p in POWERS), "")
    for learner in ("dagger", "cmile", "bc"):
        for precision in ("mixed", "float32"):
            names = ["--system=tunable_igs", "--expert=cancel", f"--learner={learner}"]
            cells, seconds = [], []
            for p in POWERS:
                changes = settings({"system.p": p, "learner.precision": precision})
                results = trials([*names, *changes], range(10))
                ours = median(results, "final_deviation")
                met = learner != "dagger" or ours <= PAPERS_BEST[p] / 3
                cells.append(
                    report.check(f"{ours:.4f}", met, f"a third of the paper's best at p = {p}")
                )
                seconds += [result["cost"]["seconds"] for result in results]
            report.row(f"`{learner}`", precision, *cells, f"{statistics.median(seconds):.1f} s")
