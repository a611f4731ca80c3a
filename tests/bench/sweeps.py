"""A sweep's speed on two cores, its overhead for each cell, and the time of a large report."""

import tempfile
from pathlib import Path

from tests.bench.harness import EXPERIMENTS, MYNA, Report, timed

TINY = """
seeds = {seeds}
[set]
system = {{ name = "tunable_igs", dimension = 2, horizon = 5 }}
expert = "cancel"
policy.hidden = [4]
learner = {{ name = "bc", trajectories = 2, steps = 1, rounds = 1 }}
evaluation.episodes = 2
[axes]
"system.p" = [1, 2, 3, 4, 5]
"learner.trajectories" = [2, 4, 8, 16]
"""


def measure(report: Report) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        study = EXPERIMENTS / "studies/quickstart.toml"
        one, two = (
            timed([MYNA, "sweep", study, "--seeds=2", "--out", folder / str(cores)], cores).seconds
            for cores in (1, 2)
        )
        report.table("24 cells of quickstart.toml.", "One core", "Two", "Ratio")
        report.row(
            f"{one:.1f} s",
            f"{two:.1f} s",
            report.check(f"{one / two:.2f}x", one >= 1.9 * two, "1.9x on two cores"),
        )

        report.table(
            "Cells that do next to nothing, on one core.",
            "Cells",
            "Each",
            "Sweeping again",
            "Writing the report",
        )
        for cells in (1000, 10000):
            (folder / "tiny.toml").write_text(TINY.format(seeds=cells // 20))
            out = folder / str(cells)
            first, again = (
                timed([MYNA, "sweep", folder / "tiny.toml", "--out", out], 1).seconds
                for _ in range(2)
            )
            each = report.check(
                f"{1000 * first / cells:.1f} ms", first < 0.02 * cells, "20 ms a cell"
            )
            report.row(
                cells, each, f"{again:.1f} s", f"{timed([MYNA, 'report', out], 1).seconds:.1f} s"
            )
