"""The system gymnasium and the expert python."""

import csv
from itertools import pairwise
from pathlib import Path

import pytest

from tests.end_to_end.program import MYNA, as_json, myna, sets, untimed

MODULE = """
import os, time
import gymnasium, numpy as np
from gymnasium.spaces import Box, Dict, Discrete

class Walk(gymnasium.Env):
    observation_space = Dict({"place": Box(-9, 9, (1,), float), "clock": Box(0, 99, (1,), float)})
    action_space = Discrete(3, start=-1)
    def __init__(self, fault=""): self.fault = fault
    def seen(self): return {"place": np.array([self.place]), "clock": np.array([self.clock])}
    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.place, self.clock = self.np_random.uniform(-5, 5), 0.0
        return self.seen(), {}
    def step(self, action):
        print("chatter")  if self.fault == "print" else None
        if self.fault == "raise": raise KeyError("no such joint")
        if self.fault == "hang": time.sleep(99)
        if self.fault == "crash": os.abort()
        if self.fault == "shape": return {"place": [0, 0, 0], "clock": [0]}, 0, False, False, {}
        self.place, self.clock = self.place + action / 2, self.clock + 1
        return self.seen(), -abs(self.place), abs(self.place) > 6, self.clock == 12, {}

def home(seen): return 1 - int(np.sign(round(seen[1])))
def homes(seen): return 1 - np.sign(np.round(seen[:, 1])), None
def wild(seen): return 7
def across(seen): return np.ones((1, len(seen)))
def wide(seen): return [0, 0]
"""
WALK = [
    "run",
    "--system=gymnasium",
    *sets("system.id=mine:Walk", "system.horizon=20", "evaluation.episodes=20"),
]
HOME = ["--expert=python", *sets("expert.callable=mine:home")]
CLONE = ["--learner=bc", *sets("learner.trajectories=4", "learner.steps=20")]


@pytest.fixture(autouse=True)
def module(empty_working_folder):
    Path("mine.py").write_text(MODULE)


def test_episodes_are_the_environments_own_up_to_its_time_limit_and_last_observation():
    myna(*WALK, *HOME, *CLONE, "--out=a")
    myna("record", "a/config.toml", "--episodes=3", "--out=a.csv")
    with Path("a.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert [float(row["obs_0"]) for row in rows] == [*range(13)] * 3
    assert len({row["obs_1"] for row in rows[::13]}) == 3
    for row, after in pairwise(rows[:13]):
        place = float(row["obs_1"]) + (float(row["action_0"]) - 1) / 2
        assert (float(after["obs_1"]), float(row["reward"])) == (place, -abs(place))
    assert (rows[11]["terminated"], rows[11]["truncated"]) == ("0", "1")


@pytest.mark.parametrize(
    "learner",
    [
        ["--learner=dagger", *sets("learner.trajectories=40", "learner.steps=200")],
        [
            "--learner=gail",
            *sets("demonstrations.episodes=20", "learner.rounds=25", "learner.optimizer.steps=32"),
        ],
    ],
    ids=["dagger", "gail"],
)
def test_a_users_environment_is_learned(learner):
    assert as_json(*WALK, *HOME, *learner)["score"] > 0.9


def test_neither_threads_nor_batching_nor_printing_changes_the_result():
    plain = untimed(as_json(*WALK, *HOME, *CLONE, "--threads=1"))["metrics"]
    other = sets(
        "expert.callable=mine:homes", "expert.batched=true", "system.arguments.fault=print"
    )
    assert as_json(*WALK, *HOME, *CLONE, *other, "--threads=2")["metrics"] == plain


@pytest.mark.parametrize(
    ("option", "status", "words"),
    [
        ("system.arguments.fault=raise", 1, ["mine.py", "KeyError: 'no such joint'"]),
        ("system.arguments={fault='hang'}", 1, ["no answer in 4 s", "in step"]),
        ("system.arguments.fault=crash", 1, ["Aborted", "in step"]),
        ("system.arguments.fault=shape", 1, ["4 numbers, but its space has 2"]),
        ("system.id=Cartpole-v1", 2, ["Did you mean: `CartPole`"]),
        ("system.python=no/such", 2, ["cannot be started"]),
        ("expert.callable=mine:absent", 2, ["must name something to call"]),
        ("expert.callable=mine:wild", 1, ["returned 7", "0 to 2"]),
        ("expert={callable='mine:across', batched=true}", 1, ["rows of 1 numbers"]),
        ("system.id=mine:Wlak", 2, ["neither has nor registers"]),
        ("expert.callable=mine:wide", 1, ["returned [0, 0]"]),
    ],
)
def test_a_fault_in_python_is_named(option, status, words):
    patience = sets("system.timeout=4") if "hang" in option else []
    message = myna(*WALK, *HOME, *CLONE, *sets(option), *patience, status=status).stderr
    assert all(word in message for word in words), message


def test_code_that_a_policy_file_names_is_never_started():
    Path("spy").write_text('#!/bin/sh\ntouch sprung\nexec "$MYNA_PYTHON" "$@"\n')
    Path("spy").chmod(0o755)
    myna(*WALK, *HOME, *CLONE, *sets("system.python=./spy", "expert.python=./spy"), "--out=a")
    Path("sprung").unlink()
    assert "--set system.id=" in myna("eval", "a", status=2).stderr
    myna("report", "a")
    again = ["eval", "a", "--episodes=2", *sets("system.id=mine:Walk")]
    assert "expert_metrics" not in as_json(*again)
    assert "expert_metrics" in as_json(*again, *sets("expert.callable=mine:home"))
    assert not Path("sprung").exists()


def test_both_pass_their_contract_suites():
    plugins = MYNA.parents[1] / "lib/myna/plugins"
    myna("plugin", "check", plugins / "systems/gymnasium.so", *sets("system.id=Pendulum-v1"))
    myna(
        "plugin",
        "check",
        plugins / "experts/python.so",
        "--system=mountain_car",
        *sets("expert.callable=mine:home"),
    )
