import json
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from safetensors.numpy import load_file

from tests.end_to_end.program import ROOT, as_json, myna, sets, untimed

TASKS = {
    "mountain_car": "MountainCar-v0",
    "acrobot": "Acrobot-v1",
    "cart_pole": "CartPole-v1",
    "pendulum": "Pendulum-v1",
}


@pytest.mark.parametrize("name", TASKS)
def test_episodes_match_gymnasiums_step_for_step(name):
    myna("run", f"--system={name}", "--learner=rl", *sets("learner.rounds=25"), "--out=expert")
    expert = [f"--system={name}", "--expert=policy", *sets("expert.path=expert")]
    myna(
        "run",
        *expert,
        "--learner=bc",
        *sets(
            "learner.trajectories=1",
            "learner.steps=1",
            "policy.zero_at_origin=false",
            "policy.normalize=false",
        ),
        "--out=a",
    )
    rows = load_file("a/checkpoint.safetensors")["learner.samples.rows"].astype(float)

    env = gymnasium.make(TASKS[name])
    env.reset(seed=0)
    for t, (*seen, action) in enumerate(rows):
        pairs = {"acrobot": 2, "pendulum": 1}.get(name, 0)
        angles = [np.arctan2(seen[2 * k + 1], seen[2 * k]) for k in range(pairs)]
        env.unwrapped.state = np.array([*angles, *seen[2 * pairs :]])
        after, _, terminated, truncated, _ = env.step(
            [action] if name == "pendulum" else int(action)
        )
        assert (terminated or truncated) == (t + 1 == len(rows))
        if t + 1 < len(rows):
            np.testing.assert_allclose(rows[t + 1, :-1], after, atol=2e-5)


def mean_return(result, whose="metrics"):
    return result[whose]["return"]["mean"]


@pytest.mark.parametrize("learner", ["bc", "dagger"])
def test_a_ppo_expert_on_discrete_actions_is_imitated(learner):
    assert (
        mean_return(as_json("run", ROOT / "experiments/gail/acrobot_ppo.toml", "--out=expert"))
        > -90
    )
    expert = ["--system=acrobot", "--expert=policy", *sets("expert.path=expert")]
    result = as_json("run", *expert, f"--learner={learner}", *sets("learner.trajectories=50"))
    assert mean_return(result) > mean_return(result, "expert_metrics") - 8
    assert result["metrics"]["imitation_loss"]["median"] < 0.1
    assert "Choose dagger" in myna("run", *expert, "--learner=cmile", status=2).stderr


@pytest.mark.parametrize("name", ["cart_pole", "pendulum"])
def test_ppo_gives_the_same_bits_on_one_thread_and_two_and_can_be_sampled(name):
    run = ["run", f"--system={name}", "--learner=rl", *sets("learner.rounds=3")]
    result = as_json(*run, "--threads=1", "--out=a")
    assert untimed(as_json(*run, "--threads=2", "--out=b")) == untimed(result)
    assert Path("a/policy.safetensors").read_bytes() == Path("b/policy.safetensors").read_bytes()
    assert mean_return(as_json("eval", "a")) == mean_return(result)
    assert mean_return(as_json("eval", "a", *sets("evaluation.sample=true"))) != mean_return(result)


def test_gail_on_its_defaults_learns_from_four_demonstrations():
    myna("run", ROOT / "experiments/gail/acrobot_ppo.toml", "--out=expert")
    shown = ["--expert=policy", *sets("expert.path=expert", "demonstrations.episodes=4")]
    result = as_json("run", "--system=acrobot", *shown, "--learner=gail")
    assert mean_return(result) > mean_return(result, "expert_metrics") - 20  # At random it is -500.
    assert result["cost"]["expert_trajectories"] == 4


def test_gail_improves_on_a_cloned_policy():
    task = ["run", "--system=pendulum", "--expert=trained"]
    cloned = as_json(*task, "--learner=bc", *sets("learner.trajectories=4"), "--out=clone")
    start = sets("policy.from=clone", "demonstrations.episodes=4", "learner.rounds=15")
    result = as_json(*task, "--learner=gail", *start)
    assert mean_return(result) > max(
        mean_return(cloned), mean_return(result, "expert_metrics") - 100
    )


def test_a_trained_expert_is_kept_with_the_run_and_the_policy():
    run = ["run", "--system=cart_pole", "--expert=trained", "--learner=gail", "--out=a"]
    run += sets("expert.learner.rounds=4", "learner.rounds=2", "demonstrations.episodes=3")
    metrics = sets('evaluation.metrics=["return", "r_distance", "generalization_gap"]')
    result = as_json(*run, *metrics)
    assert result["cost"]["environment_steps"] == 3 * 8192  # The expert's are not counted.
    for name in ("result.json", "checkpoint.safetensors"):
        Path("a", name).unlink()
    again = myna(*run, *metrics, "--resume", "--json")
    assert "%  the expert" not in again.stderr
    assert untimed(json.loads(again.stdout)) == untimed(result)

    Path("a/expert.safetensors").unlink()
    assert as_json("eval", "a", *metrics)["metrics"] == result["metrics"]
    other = as_json("eval", "a", *sets("expert.learner.rounds=1"))
    assert mean_return(other, "expert_metrics") != mean_return(result, "expert_metrics")


def test_a_pendulum_that_swings_over_the_top_has_not_left_its_equilibrium():
    myna("run", "--system=pendulum", "--learner=rl", "--out=a")
    found = as_json("stability", "a", "--set=stability.tolerance=0.2")
    assert found["states"][0]["offset"] < 0.4 and found["settled_share"] == 1
