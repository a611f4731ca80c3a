"""The system gymnasium and the expert python."""

import csv
from itertools import pairwise
from pathlib import Path

import pytest

from tests.end_to_end.program import MYNA, as_json, myna, sets, untimed

MODULE = """
import os, time
import gymnasium, numpy as np
from gymnasium.spaces import Box, Dict, Discrete, MultiBinary, MultiDiscrete, Tuple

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

class Echo(gymnasium.Env):
    observation_space = Dict([("z", Box(0, 1e7, (1,))), ("a", Discrete(3, start=5))])
    action_space = Tuple([MultiDiscrete([2, 3], start=[1, -1]), MultiBinary(1), Box(0, 9, (), int)])
    def __init__(self, **given): open("given", "w").write(repr(given))
    def reset(self, *, seed=None, options=None): return {"a": 6, "z": np.array([5400000.01])}, {}
    def step(self, action):
        assert self.action_space.contains(action)
        (first, second), (flag,), count = action
        return self.reset()[0], 1000 * first + 100 * second + 10 * int(flag) + count, 0, 0, {}

class Pump(gymnasium.Env):
    observation_space = Box(-1, 1, (1,))
    def __init__(self, low=-np.inf, high=np.inf): self.action_space = Box(low, high, (1,))
    def reset(self, *, seed=None, options=None): return np.zeros(1), {}
    def step(self, action): return np.zeros(1), float(action[0]), False, False, {}

def timed(): return gymnasium.Wrapper(gymnasium.wrappers.TimeLimit(Pump(), 7))
def encoded(seen): return [0.2, 0.7, 0.9, 0.3, 0.1, 0.8, 3.6]
def fine(seen): return 101325.01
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


def first_step(environment, expert, *more):
    own = sets(f"system.id=mine:{environment}", f"expert.callable=mine:{expert}", *more)
    task = ["--system=gymnasium", "--expert=python", "--set=system.horizon=1", *own]
    myna("record", *task, "--episodes=1", "--out=a.csv", "--force")
    with Path("a.csv").open() as file:
        return {key: float(value) for key, value in next(csv.DictReader(file)).items()}


def test_any_space_is_laid_flat_in_its_own_order_and_keeps_its_digits():
    row = first_step("Echo", "encoded")
    assert [row[f"obs_{j}"] for j in range(4)] == [5400000.01, 0, 1, 0]
    assert row["reward"] == 1000 * 2 + 100 * -1 + 10 * 1 + 4
    narrow = "system.arguments={low=101324, high=101326}"
    assert first_step("Pump", "fine", narrow)["reward"] == 101325.01


def test_arguments_keep_their_case_and_order_in_a_run_its_folder_and_a_study():
    given = "system.arguments={m=1, deep={b=1, B=2, a=3}, M=2}"
    first_step("Echo", "encoded", given, "system.arguments.M=4")
    assert Path("given").read_text() == "{'m': 1, 'deep': {'b': 1, 'B': 2, 'a': 3}, 'M': 4}"
    Path("s.toml").write_text(f"""axes.system.arguments.M = [5]
        [set]
        {given}
        system.name = "gymnasium"
        system.id = "mine:Echo"
        system.horizon = 2
        learner = {{ name = "rl", rounds = 1, optimizer.steps = 4 }}""")
    assert as_json("sweep", "s.toml")["groups"][0]["setting"] == {"system.arguments.M": 5}
    assert Path("given").read_text() == "{'m': 1, 'deep': {'b': 1, 'B': 2, 'a': 3}, 'M': 5}"


BRIEF_RL = [
    *("run", "--system=gymnasium", "--learner=rl"),
    *sets("learner.rounds=2", "learner.optimizer.steps=8", "evaluation.episodes=2"),
]


def test_a_wrappers_time_limit_counts_and_the_largest_float_is_no_limit():
    unlimited = as_json(*BRIEF_RL, *sets("system.id=mine:timed"))["metrics"]
    assert unlimited["survival"]["mean"] == 7
    widest = sets("system.arguments={low=-3.4028234e38, high=3.4028234e38}", "system.horizon=7")
    assert as_json(*BRIEF_RL, *sets("system.id=mine:Pump"), *widest)["metrics"] == unlimited


def test_a_stock_environment_needs_no_naming_again_and_a_report_takes_any_other():
    result = as_json(*BRIEF_RL, *sets("system.id=CartPole-v1"), "--out=a")
    assert as_json("eval", "a")["metrics"] == result["metrics"]
    myna(*WALK, *HOME, *CLONE, "--out=b")
    myna("report", "b", *sets("system.id=mine:Walk", "expert.callable=mine:home"))
    assert "Policy and expert start alike" in Path("b/report.html").read_text()
