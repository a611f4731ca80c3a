"""Runs the built program as a user would."""

import json
import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
MYNA = Path(os.environ.get("MYNA", ROOT / "bazel-bin/dist/bin/myna"))
TASK = ["--system=tunable_igs", "--expert=cancel"]
# Every option of bc and cmile that has state of its own.
EVERYTHING = [
    "learner.certificate={name='neural', joint=true, steps=20}",
    "learner.constraint=dual_ascent",
    "learner.trust_region=ball",
    "learner.jacobian_weight=1",
    "learner.noise=0.1",
    "learner.adaptive_noise=true",
]


def myna(*arguments, status=0, stdin=b"", env=None):
    done = subprocess.run(
        [MYNA, *map(str, arguments)],
        input=stdin.encode() if isinstance(stdin, str) else stdin,
        capture_output=True,
        env={**os.environ, **(env or {})},
        timeout=300,
    )
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode(errors="replace")
    assert done.returncode == status, done.stderr
    return done


def as_json(*arguments, **options):
    return json.loads(myna(*arguments, "--json", **options).stdout)


def sets(*assignments):
    return [f"--set={assignment}" for assignment in assignments]


def small(learner="cmile"):
    """The arguments of a run that takes a blink."""
    sizes = ["system.dimension=3", "system.horizon=10", "evaluation.episodes=20"]
    budget = ["learner.trajectories=12", "learner.rounds=4", "learner.steps=30"]
    return ["run", *TASK, f"--learner={learner}", *sets(*sizes, *budget)]


def contents(folder):
    return {path: path.read_bytes() for path in sorted(Path(folder).rglob("*")) if path.is_file()}


def log_of(folder):
    return [json.loads(line) for line in Path(folder, "log.jsonl").read_text().splitlines()]


def untimed(record):
    """A result or a line of the log, less its clock readings."""
    if not isinstance(record, dict):
        return record
    return {key: untimed(value) for key, value in record.items() if not key.endswith("seconds")}
