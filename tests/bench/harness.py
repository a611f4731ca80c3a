"""Runs and times programs, and prints what the suites measure."""

import json
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
MYNA = Path(os.environ.get("MYNA", ROOT / "bazel-bin/dist/bin/myna"))
EXPERIMENTS = ROOT / "experiments"
CORES = sorted(os.sched_getaffinity(0))

Arguments = Sequence[str | Path]
Result = dict[str, Any]


@dataclass
class Timed:
    output: str
    seconds: float
    peak_megabytes: float


def timed(command: Arguments, cores: int | None = None) -> Timed:
    """Runs a whole process, pinned to the first `cores` cores if that is given."""
    if cores is not None:
        command = ["taskset", "--cpu-list", ",".join(map(str, CORES[:cores])), *command]
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=out, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        errors.seek(0)
        if process.returncode != 0:
            raise RuntimeError(f"{' '.join(map(str, command))} failed:\n{errors.read()}")
        return Timed(out.read(), seconds, usage.ru_maxrss * 1024 / 1e6)


def helper(name: str) -> list[str | Path]:
    """The command for one of this folder's C++ programs."""
    return [
        "env",
        f"LD_LIBRARY_PATH={MYNA.parents[1] / 'lib'}",
        ROOT / "bazel-bin/tests/bench" / name,
    ]


def settings(values: Mapping[str, object]) -> list[str]:
    return [f"--set={key}={json.dumps(value)}" for key, value in values.items()]


def python_of(environment: str) -> list[str | Path]:
    """The command for the Python of one of third_party/environments."""
    tools = Path(timed([ROOT / "dev", "environment", environment]).output.strip(), "bin")
    return ["env", f"PATH={tools}:/usr/bin:/bin", "python", "-P"]


def run(arguments: Arguments, cores: int | None = None, prefix: Arguments = ()) -> Timed:
    """Runs `myna run --json` in a folder that is then thrown away."""
    with tempfile.TemporaryDirectory() as folder:
        return timed([*prefix, MYNA, "run", *arguments, "--json", "--out", folder], cores)


def training_seconds(arguments: Arguments, cores: int = 1) -> float:
    return float(json.loads(run(arguments, cores).output)["cost"]["training_seconds"])


def trial(arguments: Arguments, seed: int) -> Result:
    """Returns the result of a run on one thread, with its `log`."""
    with tempfile.TemporaryDirectory() as folder:
        timed([MYNA, "run", *arguments, f"--seed={seed}", "--threads=1", "--out", folder])
        log = Path(folder, "log.jsonl").read_text().splitlines()
        result: Result = json.loads(Path(folder, "result.json").read_text())
    return {**result, "log": [json.loads(line) for line in log]}


def trials(arguments: Arguments, seeds: Iterable[int]) -> list[Result]:
    """Runs a trial for each seed, one on each core."""
    with ThreadPoolExecutor(len(CORES)) as pool:
        return list(pool.map(partial(trial, arguments), seeds))


def median(results: Sequence[Result], metric: str, whose: str = "metrics") -> float:
    """The median over trials of the median over test episodes, as in the stability paper."""
    return statistics.median(float(result[whose][metric]["median"]) for result in results)


@dataclass
class Report:
    """Prints Markdown tables, and remembers which targets were missed."""

    baselines: Path | None
    missed: list[str] = field(default_factory=list)

    def table(self, title: str, *header: str) -> None:
        print(f"\n{title}\n")
        self.row(*header)
        self.row(*["---"] * len(header))

    def row(self, *cells: object) -> None:
        print("|", " | ".join(map(str, cells)), "|", flush=True)

    def check(self, text: str, met: bool, target: str) -> str:
        """Returns `text`, marked if the target was missed."""
        if met:
            return text
        self.missed.append(f"{target}: measured {text}")
        return f"**{text}**"

    def faster(self, ours: float, theirs: float, target: float = 0, name: str = "") -> str:
        """Returns our time with its ratio to a peer's, marked if that is below `target`."""
        text = f"{ours:.3g} s ({theirs / ours:.3g}x)"
        return self.check(text, theirs / ours >= target, f"{target}x for {name}")
