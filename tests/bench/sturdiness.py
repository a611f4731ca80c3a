"""Mutated files and options under a cap on memory and time, and 200 kills at random moments."""

import json
import random
import re
import shutil
import signal
import struct
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from tests.bench.harness import EXPERIMENTS, MYNA, Arguments, Report, timed

TRIES = 600
EXPERIMENT = """
system = { name = "tunable_igs", dimension = 2, horizon = 10 }
expert = "cancel"
policy.hidden = [8]
learner = { name = "cmile", trajectories = 12, rounds = 4, steps = 20 }
evaluation.episodes = 4
"""
OTHERS = {
    "a certificate": EXPERIMENT.replace(
        "steps = 20", 'steps = 20, certificate = { name = "neural", steps = 5 }'
    ),
    "cloning": 'demonstrations.path = "shown.csv"\nlearner = { name = "bc", steps = 20 }',
    "GAIL": """
system = "pendulum"
expert = "zero"
demonstrations.episodes = 2
learner = { name = "gail", rounds = 1, reward = "neural" }
""",
    "a robot": f"""
system = {{ name = "mujoco", path = "{EXPERIMENTS}/robots/slider.xml", alive_reward = 1 }}
learner = {{ name = "rl", rounds = 1 }}
evaluation.episodes = 2
""",
}
WORDS = [
    "0",
    "-1",
    "2147483647",
    "4294967296",
    "1e308",
    "1e-320",
    "nan",
    "inf",
    "-inf",
    "[]",
    "{}",
    "[[]]",
    '""',
    "true",
    "9" * 30,
]


def mutated(data: bytes, draw: random.Random) -> bytes:
    """Swaps a number for an awkward word, or changes, drops or repeats some bytes."""
    numbers = list(re.finditer(rb"-?\d[\d.]*", data))
    if numbers and draw.random() < 0.6:
        start, end = draw.choice(numbers).span()
        return data[:start] + draw.choice(WORDS).encode() + data[end:]
    start = draw.randrange(len(data))
    end = start + draw.choice([1, 1, 2, 8, 64])
    return (
        data[:start]
        + draw.choice([draw.randbytes(end - start), b"", data[start:end] * 9])
        + data[end:]
    )


def in_header(data: bytes, first: int, form: str, draw: random.Random) -> bytes:
    """Mutates a header whose length, as `form`, stands at `first`, and keeps that length true."""
    start = first + struct.calcsize(form)
    end = start + struct.unpack_from(form, data, first)[0]
    header = mutated(data[start:end], draw)
    return data[:first] + struct.pack(form, len(header)) + header + data[end:]


def fault(arguments: Arguments) -> str:
    """Returns "" unless the program crashes, hangs, runs out of memory or gives no cause."""
    command = ["prlimit", f"--data={4 << 30}", MYNA, *arguments, "--threads=1"]
    try:
        done = subprocess.run(command, input=b"1,2\n", capture_output=True, timeout=10)
    except subprocess.TimeoutExpired:
        return "no end in 10 s"
    said = done.stderr.decode(errors="replace").rpartition("myna: ")[2]
    raw = re.search(r"Out of memory|std::|basic_string|vector::|json\.exception.*\]$", said)
    return (
        f"status {done.returncode}: {said[:200]}" if done.returncode not in (0, 1, 2) or raw else ""
    )


def readers(
    folder: Path,
) -> Iterator[tuple[str, Path, Callable[[random.Random], bytes], Arguments]]:
    (folder / "e.toml").write_text(EXPERIMENT)
    run = folder / "run"
    timed([MYNA, "run", folder / "e.toml", "--out", run])
    policy, checkpoint = (
        (run / f"{name}.safetensors").read_bytes() for name in ("policy", "checkpoint")
    )
    file = folder / "p.safetensors"
    yield "Policy files", file, lambda draw: in_header(policy, 0, "<Q", draw), ["act", file]
    resume: Arguments = ["run", folder / "e.toml", "--resume", "--out", run]
    yield (
        "Checkpoints",
        run / "checkpoint.safetensors",
        lambda draw: in_header(checkpoint, 0, "<Q", draw),
        resume,
    )

    file = folder / "d.npy"
    np.save(file, np.arange(60.0).reshape(4, 5, 3))
    array = file.read_bytes()
    yield (
        "npy",
        file,
        lambda draw: in_header(array, 8, "<H", draw),
        ["data", "inspect", file, "--actions=2"],
    )
    table = b'# a log\nepisode,obs_0,"obs_1",action,terminated\n'
    table += b"0,1.5,2,1,0\n0,2,3,0,1\n1,4,5,1,0\n1,6,7,0,1\n"
    file = folder / "d.csv"
    yield "Tables", file, lambda draw: mutated(table, draw), ["data", "inspect", file]
    # A valid option may ask for a year's work, so these are only checked: no cell is in this shard.
    (folder / "s.toml").write_text('experiment = "o.toml"')
    sweep: Arguments = ["sweep", folder / "s.toml", "--shard=9/9", "--out", folder / "study"]
    timed([MYNA, "record", run, "--episodes=3", "--out", folder / "shown.csv"])
    for name, text in {"CMILe": EXPERIMENT, **OTHERS}.items():
        (folder / "o.toml").write_text(text)
        timed([MYNA, "run", folder / "o.toml", "--out", folder / name])
        options = (folder / name / "config.toml").read_bytes()
        yield f"Options of {name}", folder / "o.toml", partial(mutated, options), sweep


def fuzz(report: Report, folder: Path) -> None:
    report.table(f"{TRIES} mutations of each input.", "Reader", "Faults")
    for name, file, make, arguments in readers(folder):
        faults = []
        for seed in range(TRIES):
            file.write_bytes(make(random.Random(seed)))
            (folder / "run/result.json").unlink(missing_ok=True)
            if found := fault(arguments):
                faults.append(f"seed {seed}, {found.strip()}")
        report.row(name, report.check(str(len(faults)), not faults, f"{name}: {faults[:8]}"))


def policies(folder: Path) -> dict[Path, bytes]:
    """Those of finished runs, whose results must also be whole."""
    return {
        result.relative_to(folder): result.with_name("policy.safetensors").read_bytes()
        for result in folder.rglob("result.json")
        if json.loads(result.read_text())["metrics"]
    }


def kills(report: Report, folder: Path) -> None:
    (folder / "e.toml").write_text(EXPERIMENT.replace("steps = 20", "steps = 4000"))
    (folder / "s.toml").write_text('experiment = "e.toml"\nseeds = 4')
    draw = random.Random(0)
    report.table("SIGKILL at random moments.", "Command", "Kills", "Finished work lost or changed")
    for command in (["run", str(folder / "e.toml"), "--resume"], ["sweep", str(folder / "s.toml")]):
        whole, broken = folder / f"whole-{command[0]}", folder / f"broken-{command[0]}"
        seconds = timed([MYNA, *command, "--out", whole]).seconds
        expected = policies(whole)
        count = wrong = 0
        finished: dict[Path, bytes] = {}
        while count < 100:
            process = subprocess.Popen(
                [MYNA, *command, "--out", broken],
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )
            time.sleep(draw.uniform(0, 0.7 * seconds))
            process.kill()
            status, now = process.wait(), policies(broken)
            wrong += (
                status not in (0, -signal.SIGKILL)
                or not finished.items() <= now.items() <= expected.items()
            )
            count, finished = count + (status != 0), now
            if status == 0:
                wrong += now != expected
                shutil.rmtree(broken)
                finished = {}
        report.row(
            command[0], count, report.check(str(wrong), wrong == 0, f"kills of {command[0]}")
        )


def measure(report: Report) -> None:
    for part in (fuzz, kills):
        with tempfile.TemporaryDirectory() as folder:
            part(report, Path(folder))
