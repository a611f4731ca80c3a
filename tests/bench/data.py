"""Loading CSV beside pyarrow, and one action in exported C beside onnxruntime."""

import sys
import tempfile
import timeit
from pathlib import Path

import numpy as np
import onnxruntime
import pyarrow as pa
import pyarrow.csv

from tests.bench.exported import seconds_in_c
from tests.bench.harness import MYNA, Report, timed

COLUMNS = 20
READ = """
import sys, time, pyarrow.csv
start = time.perf_counter()
pyarrow.csv.read_csv(sys.argv[1])
print(time.perf_counter() - start)
"""


def write_table(path: Path, steps: int) -> None:
    """Episodes of 1,000 steps, with as many digits as float32 needs."""
    names = [*(f"obs_{j}" for j in range(15)), *(f"action_{j}" for j in range(3)), "reward"]
    draw = np.random.default_rng(0)
    columns = {name: draw.standard_normal(steps, np.float32) for name in names}
    pa.csv.write_csv(pa.table({"episode": np.arange(steps) // 1000, **columns}), path)


def loading(report: Report, folder: Path) -> None:
    report.table(
        "Loading 20 columns of CSV.",
        "Steps",
        "pyarrow's call",
        "Myna's process",
        "Ratio",
        "Peak memory over the numbers' size",
    )
    for steps in (10**6, 10**7):
        path = folder / "table.csv"
        timed(
            [
                sys.executable,
                "-c",
                f"from tests.bench.data import *; write_table(Path({str(path)!r}), {steps})",
            ]
        )
        pairs = [
            (
                float(timed([sys.executable, "-c", READ, path]).output),
                timed([MYNA, "data", "inspect", path]),
            )
            for _ in range(5)
        ]
        theirs, ours = min(pair[0] for pair in pairs), min(pair[1].seconds for pair in pairs)
        memory = max(pair[1].peak_megabytes for pair in pairs) / (8e-6 * COLUMNS * steps)
        report.row(
            f"{steps:,}",
            f"{theirs:.2f} s",
            f"{ours:.2f} s",
            report.check(f"{ours / theirs:.2f}", ours <= 1.3 * theirs, "1.3 times pyarrow"),
            report.check(f"{memory:.1f}", memory <= 3, "3 times the data"),
        )


def acting(report: Report, folder: Path) -> None:
    timed(
        [
            MYNA,
            "run",
            "--system=tunable_igs",
            "--expert=cancel",
            "--learner=bc",
            "--out",
            folder / "run",
        ]
    )
    timed([MYNA, "export", folder / "run", "--format=onnx", "--out", folder / "policy.onnx"])
    ours = seconds_in_c(folder / "run")

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(folder / "policy.onnx", options)
    feed = {"observation": np.ones((1, session.get_inputs()[0].shape[1]), np.float32)}
    theirs = min(timeit.repeat(lambda: session.run(None, feed), number=20000, repeat=3)) / 20000
    report.table("One action of a 10-64-64-10 network.", "onnxruntime", "C at -O2", "Ratio")
    report.row(
        f"{1e6 * theirs:.1f} µs",
        f"{1e6 * ours:.2f} µs",
        report.check(f"{theirs / ours:.1f}x", theirs >= 2 * ours, "2x onnxruntime"),
    )


def measure(report: Report) -> None:
    with tempfile.TemporaryDirectory() as folder:
        loading(report, Path(folder))
        acting(report, Path(folder))
