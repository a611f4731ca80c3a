"""A sweep's speed on two cores, its overhead for each cell, and the time of a large report."""

import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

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


def seconds_to_open(page: Path) -> float:
    """Until every chart is drawn, in the Chromium that `./dev test --all` installs."""
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path="/usr/bin/chromium").new_page()
        start = time.perf_counter()
        tab.goto(page.as_uri())
        tab.wait_for_selector("body[data-drawn]")
        return time.perf_counter() - start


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
            "Opening it",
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
            writing = timed([MYNA, "report", out], 1).seconds
            opening = seconds_to_open(out / "report.html")
            report.row(
                cells,
                each,
                f"{again:.1f} s",
                f"{writing:.1f} s",
                report.check(f"{opening:.1f} s", opening < 10, "a report that opens in seconds"),
            )
