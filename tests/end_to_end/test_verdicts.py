"""What `run`, `eval` and `stability` say of a policy, in any units."""

import io
import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.signal
from safetensors.numpy import load_file

from tests.end_to_end.program import ROOT, as_json, myna, sets, small

PENDULUM = sets(
    "system.a=[[1.0245, 0.05], [0.49, 1.0]]",
    "system.b=[0.0025, 0.05]",
    "system.start_deviation=[0.1, 0.2]",
    "evaluation.episodes=50",
)


def pendulum(*more, learner="dagger"):
    budget = sets("learner.trajectories=20", "learner.steps=200")
    return [
        "run",
        "--system=linear",
        "--expert=lqr",
        f"--learner={learner}",
        *PENDULUM,
        *budget,
        *more,
    ]


def act(policy, rows):
    text = "\n".join(",".join(map(repr, map(float, row))) for row in rows)
    return np.loadtxt(io.StringIO(myna("act", policy, stdin=text).stdout), delimiter=",")


def clone(name, observations, actions, *more):
    table = pd.DataFrame(observations).add_prefix("obs_")
    table.assign(action_u=actions, episode=np.arange(len(table)) // 50).to_csv(
        f"{name}.csv", index=False
    )
    options = sets(f"demonstrations.path={name}.csv", "learner.steps=2000")
    return as_json("run", "--learner=bc", *options, f"--out={name}", *more)


def test_the_quickstart_works_and_is_not_falsified():
    done = myna("run", ROOT / "experiments/quickstart.toml", "--out=a")
    assert done.stdout.splitlines()[-1].startswith("The policy works")
    assert "warning" not in done.stderr
    assert myna("stability", "a").stdout.startswith("Not falsified")


def test_costs_and_verdicts_are_the_same_in_any_units():
    a, b = np.array([[1.02, 0.1], [0, 0.9]]), np.array([[0.01, 0], [0.1, 0.2]])

    def outcome(name, x, u):
        system = sets(
            f"system.a={(a * x[:, None] / x).tolist()}",
            f"system.b={(b * x[:, None] / u).tolist()}",
            f"system.q={(x**-2.0).tolist()}",
            f"system.r={(u**-2.0).tolist()}",
            f"system.start_deviation={x.tolist()}",
            f"system.input_limit={(3 * u).tolist()}",
        )
        result = as_json(*pendulum(*system, f"--out={name}"))
        found = as_json("stability", name)
        figures = [result["metrics"][key]["mean"] for key in ("return", "goal_error")]
        return [*figures, result["score"], found["spectral_radius"], found["settled_share"]]

    usual = outcome("usual", np.ones(2), np.ones(2))
    for seed in range(3):
        x, u = 10 ** np.random.default_rng(seed).uniform(-6, 6, (2, 2))
        assert outcome(seed, x, u) == pytest.approx(usual, rel=0.01, abs=1e-3)


def test_data_far_from_zero_are_learned_as_well_and_the_files_formula_holds():
    z = np.random.default_rng(0).normal(size=(1000, 2))
    zero, unit = np.array([5.4e6, -3.0]), np.array([0.3, 1e-6])
    near = clone("near", z, -2 * z[:, 0] - z[:, 1])
    far = clone("far", zero + unit * z, 101325 + 0.01 * (-2 * z[:, 0] - z[:, 1]))
    shares = [result["metrics"]["held_out_error"]["unexplained_share"] for result in (near, far)]
    assert max(shares) < 1e-3
    probes = zero + unit * np.array([[1, 0], [0, 1], [-1, 1]])
    actions = act("far", probes)
    np.testing.assert_allclose((actions - 101325) / 0.01, [-2, -1, 1], atol=0.05)

    file = load_file("far/policy.safetensors")
    x = (probes - file["input_mean"]) / file["input_scale"]
    for layer in range(3):
        x = (np.tanh(x) if layer else x) @ file[f"layers.{layer}.weights"] + file[
            f"layers.{layer}.bias"
        ]
    np.testing.assert_allclose(
        x[:, 0] * file["output_scale"] + file["output_mean"], actions, rtol=0, atol=1e-6
    )


@pytest.mark.parametrize("policy", ["mlp", "linear"])
def test_a_wild_reading_and_noise_in_a_constants_last_digits_do_no_harm(policy):
    random = np.random.default_rng(0)
    x = random.normal(size=1000)
    seen = np.c_[x, 9.81 + 1e-9 * random.normal(size=1000)]
    seen[333, 0] = -99999
    result = clone("a", seen, -x, f"--policy={policy}")
    assert any("left out: 1 of 1000" in warning for warning in result["warnings"])
    np.testing.assert_allclose(act("a", [[1, 9.81], [-1, 9.8101]]), [-1, 1], atol=0.02)


def test_a_clone_with_no_system_is_set_beside_repeating_and_copying():
    random = np.random.default_rng(0)
    x = scipy.signal.lfilter([1], [1, -0.9], random.normal(size=(2000, 1)), axis=0)
    result = clone("a", x, x[:, 0] + 0.3 * random.normal(size=2000))
    found = result["metrics"]["held_out_error"]
    variance = 1 / (1 - 0.81) + 0.09
    assert found["unexplained_by_copying"] == pytest.approx(0.09 / variance, rel=0.4)
    assert found["unexplained_by_repeating"] == pytest.approx((2 / 1.9 + 0.18) / variance, rel=0.4)
    assert "no better than copying the state" in result["verdict"]


def test_a_bad_policy_is_called_bad_and_fails_its_requirements():
    bad = sets(
        "policy.output_gain=0",
        "learner.steps=5",
        "learner.rounds=1",
        "learner.learning_rate=1e-3",
        "policy.name=linear",
    )
    arguments = pendulum(*bad, "--seed=1", "--out=a", learner="bc")
    done = myna(
        *arguments, "--require=metrics.return.mean >= -1", "--require=diverged <= 50", status=1
    )
    assert "falls far short of the expert" in done.stdout.splitlines()[-1]
    assert done.stderr.count("must be at") == 1
    result = json.loads(Path("a/result.json").read_text())
    gain = act("a", np.eye(2))
    radius = max(
        abs(
            np.linalg.eigvals(
                np.array([[1.0245, 0.05], [0.49, 1]]) + np.outer([0.0025, 0.05], gain)
            )
        )
    )
    assert result["spectral_radius"] == pytest.approx(radius, abs=1e-5)
    assert result["locally_unstable"] and radius > 1
    assert sum(result["endings"].values()) == 50


def test_requirements_gate_eval_and_stability_and_bad_ones_are_refused():
    myna(*pendulum("--out=a"))
    myna("eval", "a", "--require=metrics.goal_error.median <= 0.01")
    myna("stability", "a", "--require=settled_share >= 1", "--require=states.0.offset <= 1e-4")
    assert (
        "at most 0.5" in myna("stability", "a", "--require=spectral_radius <= 0.5", status=1).stderr
    )
    assert '"score"' in myna("eval", "a", "--require=scor >= 0", status=2).stderr
    assert "KEY <= NUMBER" in myna(*pendulum("--out=b"), "--require=score", status=2).stderr
    assert not Path("b").exists()


def test_the_papers_theorems_are_shown_only_for_its_learners():
    myna(*pendulum("--out=dagger"))
    myna(*pendulum("--out=free", learner="cmile"))
    myna(
        *pendulum(
            "--out=held",
            *sets("learner.certificate=quadratic", "learner.steps=3000"),
            learner="cmile",
        )
    )
    assert "Psi" not in myna("stability", "dagger").stdout
    assert "Psi" in myna("stability", "dagger", "--paper").stdout
    assert "Theorem 4.4" not in myna("stability", "free").stdout
    assert "Theorem 4.4" in myna("stability", "held").stdout


def test_demonstrations_are_compared_over_the_steps_that_both_have():
    task = ["--system=linear", *sets("system.a=0.5", "system.b=1", "system.noise=1")]
    for steps, horizon in ((60, 20), (20, 60)):
        myna(
            "record",
            *task,
            "--expert=lqr",
            f"--set=system.horizon={steps}",
            "--episodes=200",
            f"--out={steps}.csv",
        )
        options = sets(
            f"demonstrations.path={steps}.csv",
            f"system.horizon={horizon}",
            "learner.steps=500",
            "demonstrations.check=false",
        )
        result = as_json("run", *task, "--learner=bc", "--policy=linear", *options)
        rewards = pd.read_csv(f"{steps}.csv").groupby("episode").head(20).filter(like="reward")
        assert result["demonstration_metrics"]["return"]["mean"] == pytest.approx(
            rewards.sum().item() / 200
        )
        assert result["score"] == pytest.approx(1, abs=0.3)
        assert result["verdict"].startswith("The policy works")


def test_a_clone_keeps_the_limits_that_its_mpc_rides():
    # A mass behind an actuator whose rate is limited, with a limit on its speed.
    system = sets(
        "system.a=[[1, 0.2, 0.02], [0, 1, 0.2], [0, 0, 1]]",
        "system.b=[0.02, 0.2, 1]",
        "system.q=[10, 0.1, 0.1]",
        "system.input_limit=0.5",
        "system.start_deviation=[4, 0.1, 0.1]",
        "expert.state_limit=[inf, 1, inf]",
    )
    run = ["run", "--system=linear", "--expert=linear_mpc", "--learner=dagger", *system]
    result = as_json(*run, "--out=a")
    myna("record", "a", "--episodes=500", "--out=a.npz")
    speeds = abs(np.load("a.npz")["next_observations"][:, 1]).reshape(500, -1).max(axis=1)
    assert np.mean(speeds > 1.02) <= 0.01 and result["violation_share"] <= 0.01
    assert result["expert_violation_share"] == 0
    rushed = as_json(*run, *sets("learner.trajectories=6", "learner.steps=20"))
    assert rushed["violation_share"] > 0.05 and "breaks the state limits" in rushed["verdict"]


ENVIRONMENT = """
import gymnasium, numpy as np
class Level(gymnasium.Env):
    observation_space = gymnasium.spaces.Box(-np.inf, np.inf, (1,), np.float64)
    action_space = gymnasium.spaces.Box(-100, 100, (1,), np.float64)
    def __init__(self, bonus=0.0, wall=np.inf): self.bonus, self.wall = bonus, wall
    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.x = self.np_random.uniform(-1, 1, 1)
        return self.x, {}
    def step(self, u):
        self.x = self.x + u
        return self.x, self.bonus - self.x[0] ** 2, abs(self.x[0]) > self.wall, False, {}
def halve(x): return -x / 2
"""


def test_the_verdict_ignores_the_rewards_zero_and_sees_a_crash_that_pays():
    Path("mine.py").write_text(ENVIRONMENT)
    task = sets(
        "system.id=mine:Level",
        "system.horizon=30",
        "expert.callable=mine:halve",
        "evaluation.episodes=50",
    )
    idle = sets(
        "learner.trajectories=3",
        "learner.steps=1",
        "learner.learning_rate=1e-9",
        "policy.output_gain=0",
    )
    run = ["run", "--system=gymnasium", "--expert=python", "--learner=bc", *task, *idle]
    python = {"MYNA_PYTHON": sys.executable}
    for bonus in (-50, 0, 50):
        result = as_json(*run, f"--set=system.arguments.bonus={bonus}", env=python)
        assert "falls far short" in result["verdict"]
    result = as_json(
        *run, *sets("system.arguments.bonus=-50", "system.arguments.wall=0.6"), env=python
    )
    assert result["metrics"]["return"]["mean"] > result["expert_metrics"]["return"]["mean"]
    assert "ends episodes early" in result["verdict"]


def test_a_policy_does_not_work_because_its_expert_fails_too():
    scalar = sets("system.a=1.05", "system.b=1", "system.horizon=20", "evaluation.episodes=20")
    budget = sets("learner.trajectories=5", "learner.steps=50")
    result = as_json("run", "--system=linear", "--expert=zero", "--learner=bc", *scalar, *budget)
    assert result["spectral_radius"] == pytest.approx(1.05)
    assert "is unstable at its equilibrium" in result["verdict"]


def test_sampling_from_a_clone_is_refused():
    assert "spread" in myna(*small("bc"), "--set=evaluation.sample=true", status=2).stderr
    myna(*small("bc"), "--out=a")
    assert "spread" in myna("eval", "a", "--set=evaluation.sample=true", status=2).stderr
