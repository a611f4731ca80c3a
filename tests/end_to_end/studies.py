"""Small studies, and what their folders hold."""

import csv
import json
from pathlib import Path

EXPERIMENT = """
system = { name = "tunable_igs", dimension = 2, horizon = 10 }
expert = "cancel"
policy.hidden = [8]
learner = { name = "bc", trajectories = 4, rounds = 2, steps = 50 }
evaluation = { episodes = 10, metrics = ["final_deviation"] }
"""
AWKWARD = "=1+1 <script>alert('x')</script> \"a\" $(touch sprung) %j"


def study(text="seeds = 3\naxes = { 'system.p' = [1, 3] }", name="study.toml"):
    Path("base.toml").write_text(EXPERIMENT)
    Path(name).write_text(f'experiment = "base.toml"\n{text}')
    return name


def awkward_study():
    name = json.dumps(AWKWARD)
    return study(
        f"title = {name}\nseeds = 2\n[variants]\nplain = {{}}\n{name}.learner.steps = 9\n"
        "[axes]\nlearner.trajectories = [2, 8]"
    )


def summary(folder):
    with Path(folder, "summary.csv").open(newline="") as file:
        return list(csv.DictReader(file))


def untimed_summary(folder):
    return [{k: v for k, v in row.items() if not k.endswith("seconds")} for row in summary(folder)]


def results(folder):
    """When each result was written."""
    return {path: path.stat().st_mtime_ns for path in Path(folder).glob("*/result.json")}
