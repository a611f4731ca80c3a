import io
import tomllib
from pathlib import Path

import numpy as np
import pytest
import scipy.linalg
import scipy.optimize
from safetensors.numpy import load_file

from tests.end_to_end.program import EVERYTHING, ROOT, as_json, contents, myna, sets, untimed

LQ = ROOT / "experiments/lq"


def plant(file):
    system = tomllib.loads(file.read_text())["system"]
    a = np.array(system["a"])
    return a, np.array(system["b"]).reshape(len(a), -1)


def goal_error(result, whose="metrics"):
    return float(result[whose]["goal_error"]["median"])


@pytest.mark.parametrize("nu", [1e-4, 1e-2])
def test_the_regulator_is_scipys_and_is_not_falsified(nu):
    a, b = plant(LQ / "bc.toml")
    p = scipy.linalg.solve_discrete_are(a, b, nu * np.eye(10), np.eye(4))
    gain = -np.linalg.solve(np.eye(4) + b.T @ p @ b, b.T @ p @ a)
    Path("e.toml").write_text(
        f"[system]\nname = 'linear'\na = {a.tolist()}\nb = {b.tolist()}\nnoise = 1"
    )
    clone = [
        "--expert=lqr",
        "--policy=linear",
        "--learner=bc",
        *sets(f"expert.nu={nu}", "policy.normalize=false"),
    ]
    myna("run", "e.toml", *clone, "--out=a")
    actions = myna(
        "act", "a", stdin="\n".join(",".join(map(str, row)) for row in np.eye(10))
    ).stdout
    np.testing.assert_allclose(np.loadtxt(io.StringIO(actions), delimiter=",").T, gain, atol=1e-4)

    found = as_json("stability", "a")
    radius = max(abs(np.linalg.eigvals(a + b @ gain)))
    assert found["expert"]["spectral_radius"]["value"] == pytest.approx(radius, abs=1e-9)
    assert found["spectral_radius"] == pytest.approx(radius, abs=1e-2)
    assert found["falsified"] is found["expert"]["counterexample"]["falsified"] is False
    assert found["expert"]["certificate_decrease"]["value"] == 0
    words = myna("stability", "a").stdout
    assert words.startswith("Not falsified")
    assert "certified" not in words.lower()


def test_the_mpc_takes_the_first_step_of_the_plan_that_scipy_finds():
    a, b, horizon = np.array([[1, 0.5], [0, 1]]), np.array([[0.125], [0.5]]), 6
    terminal = scipy.linalg.solve_discrete_are(a, b, np.eye(2), np.eye(1))

    def path(x, inputs):
        return np.array([x := a @ x + b[:, 0] * u for u in inputs])

    def first_step(x):
        def cost(inputs):
            states = path(x, inputs)
            return (states[:-1] ** 2).sum() + states[-1] @ terminal @ states[-1] + inputs @ inputs

        speed = scipy.optimize.NonlinearConstraint(lambda inputs: path(x, inputs)[:, 1], -0.6, 0.6)
        bounds = [(-0.7, 0.7)] * horizon
        return scipy.optimize.minimize(
            cost, np.zeros(horizon), bounds=bounds, constraints=speed, tol=1e-10
        ).x[0]

    system = sets(
        f"system.a={a.tolist()}",
        f"system.b={b.tolist()}",
        "system.input_limit=0.7",
        "system.start_deviation=[2, 0.1]",
        "system.horizon=6",
    )
    expert = sets(f"expert.horizon={horizon}", "expert.state_limit=[inf, 0.6]")
    budget = sets("learner.trajectories=8", "learner.steps=1")
    myna(
        "run",
        "--system=linear",
        "--expert=linear_mpc",
        "--learner=bc",
        *system,
        *expert,
        *budget,
        "--out=a",
    )
    samples = load_file("a/checkpoint.safetensors")["learner.samples.rows"].astype(float)
    assert np.isclose(abs(samples[:, 2]), 0.7).any()
    assert np.isclose(abs(samples[:, 1]), 0.6, atol=1e-4).any()
    np.testing.assert_allclose(samples[:, 2], [first_step(x) for x in samples[:, :2]], atol=1e-3)


def test_an_unstable_policy_is_falsified_and_its_counterexample_replays():
    myna("run", LQ / "bc.toml", "--out=a")
    found = as_json("stability", "a/policy.safetensors", status=1)
    assert found["falsified"] is True
    replayed = as_json("stability", "a", "--replay", found["counterexample_file"], status=1)
    assert replayed["learner"]["counterexample"] == found["learner"]["counterexample"]
    assert replayed["expert"]["counterexample"]["falsified"] is False
    assert myna(
        "stability", "a", "--replay", found["counterexample_file"], status=1
    ).stdout.startswith("Falsified")

    before = contents("a")
    assert "--force" in myna("stability", "a", "--out=a/config.toml", status=2).stderr
    assert "no start" in myna("stability", "a", "--replay=a/config.toml", status=2).stderr
    assert contents("a") == before


def test_a_diverging_rollout_is_infinite_and_never_nan():
    result = as_json(
        "run", LQ / "bc.toml", *sets("learner.epochs=1", "system.horizon=100"), "--out=a"
    )
    assert set(result["metrics"]["goal_error"].values()) == {"inf"}
    assert result["diverged"] == 100
    learner = as_json("stability", "a", status=1)["learner"]
    assert learner["incremental_gain"]["gamma"] == learner["discrepancy_bound"]["value"] == "inf"


def test_the_constraint_helps_and_the_result_says_what_violation_remains():
    free, held = (
        [as_json("run", LQ / f"{name}.toml", f"--seed={seed}") for seed in range(5)]
        for name in ("cmile", "cmile_lyapunov")
    )
    assert np.median(list(map(goal_error, held))) < np.median(list(map(goal_error, free))) / 2
    assert all(0 <= result["learner"]["violation_share"] < 0.2 for result in held)


def test_the_best_settings_come_close_to_the_expert():
    result = as_json("run", LQ / "best.toml")
    assert goal_error(result) < 2 * goal_error(result, "expert_metrics")
    assert result["cost"]["expert_queries"] > 2 * 50 * 25


def test_a_distilled_mpc_costs_within_5_percent_of_it():
    result = as_json(
        "run",
        ROOT / "experiments/mpc.toml",
        *sets("evaluation.metrics=['return']", "evaluation.episodes=50"),
    )
    assert result["metrics"]["return"]["mean"] == pytest.approx(
        result["expert_metrics"]["return"]["mean"], rel=0.05
    )


def test_a_learned_certificate_is_saved_with_the_policy_and_can_be_replaced():
    run = ["run", "--system=piecewise_linear", "--expert=zero", "--learner=bc"]
    options = sets(
        "learner.trajectories=10",
        "learner.steps=500",
        "learner.certificate=neural",
        "evaluation.metrics=['certificate_decrease']",
    )
    trained = as_json(*run, *options, "--out=a")["metrics"]["certificate_decrease"]
    assert trained["certificate"] == "neural"
    assert as_json("stability", "a")["learner"]["certificate_decrease"] == trained
    other = as_json("stability", "a", "--certificate=quadratic", *sets("certificate.matrix=1"))
    assert other["expert"]["certificate_decrease"]["value"] == 0


@pytest.mark.parametrize("learner", ["bc", "cmile"])
def test_every_option_at_once_gives_the_same_bits_on_one_thread_and_two(learner):
    options = sets(
        *EVERYTHING,
        "learner.trajectories=70",
        "learner.rounds=3",
        "learner.steps=30",
        "learner.batch_size=600",
    )
    run = ["run", "--system=linear", "--expert=lqr", f"--learner={learner}", *options]
    assert untimed(as_json(*run, "--threads=1", "--out=a")) == untimed(
        as_json(*run, "--threads=2", "--out=b")
    )
    assert Path("a/policy.safetensors").read_bytes() == Path("b/policy.safetensors").read_bytes()


def test_a_failed_actuator_is_falsified_and_an_unstable_expert_gets_no_theorems():
    scalar = sets("system.a=1.2", "system.b=1", "learner.trajectories=20", "learner.steps=2000")
    myna("run", "--system=linear", "--expert=lqr", "--learner=bc", *scalar, "--out=a")
    assert "sample_complexity" in as_json("stability", "a")["learner"]
    dead = as_json("stability", "a", *sets("system.b=0"), status=1)
    assert dead["falsified"] is True
    assert "expert" not in dead
    assert (
        "do not apply" in myna("stability", "a", *sets("system.input_limit=0.1"), status=1).stdout
    )
