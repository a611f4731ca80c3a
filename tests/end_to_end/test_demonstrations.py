from pathlib import Path

import numpy as np
import pytest

from tests.end_to_end.program import as_json, myna, sets, untimed
from tests.end_to_end.recordings import d4rl, flat, play, stable_baselines
from tests.end_to_end.studies import results


def clone(path, *options, status=0):
    arguments = ["run", "--learner=bc", *sets(f"demonstrations.path={path}", *options)]
    return as_json(*arguments) if status == 0 else myna(*arguments, status=status).stderr


def test_cloning_needs_no_system_and_no_tuning_for_scales():
    x = np.random.default_rng(0).normal(size=(4000, 2))
    u = np.c_[1e5 * np.sin(x[:, 0]) + 3e6, 1e-6 * x[:, 0] * x[:, 1]]
    np.savez("a.npz", obs=x * [1e-5, 1e4] + [0, 1e6], actions=u)
    error = clone("a.npz")["metrics"]["held_out_error"]
    held_out, training = u[3200:], u[:3200]
    baseline = np.sqrt(((held_out - training.mean(0)) ** 2).mean(0))
    np.testing.assert_allclose(error["predicting_mean_by_action"], baseline)
    assert (error["by_action"] < 0.05 * baseline).all()
    assert as_json("eval", "runs/data-bc")["metrics"]["held_out_error"] == error


def test_held_out_episodes_are_not_trained_on():
    draw = np.random.default_rng(0)
    np.savez("a.npz", obs=draw.normal(size=(5, 10, 6)), actions=draw.normal(size=(5, 10, 1)))
    result = clone("a.npz", "learner.steps=2000")
    error = result["metrics"]["held_out_error"]
    assert error["on_training_data"] < 0.05 < error["predicting_mean"] < error["value"]
    assert "no better" in error["note"]
    assert (result["episodes"], result["cost"]["expert_queries"]) == (1, 40)


def test_a_policy_cloned_with_no_system_drives_one_and_can_be_tested_on_other_data():
    episodes = play("CartPole-v1", 5)
    assert clone(d4rl(episodes))["metrics"]["held_out_error"]["value"] < 0.1
    assert as_json("eval", "runs/data-bc", "--system=cart_pole")["metrics"]["return"]["mean"] > 450
    other = stable_baselines([{**e, "acts": 1 - e["acts"]} for e in episodes])
    result = as_json("eval", "runs/data-bc", *sets(f"demonstrations.path={other}"))
    assert (result["episodes"], result["metrics"]["held_out_error"]["value"] > 0.9) == (5, True)
    assert (
        "cannot change"
        in myna("eval", "runs/data-bc", *sets("demonstrations.holdout=0.5"), status=2).stderr
    )


def test_a_run_is_tied_to_its_data_and_resumes_to_the_same_bits():
    run = [
        "run",
        "--learner=bc",
        "--out=a",
        *sets(f"demonstrations.path={d4rl(play())}", "learner.steps=200", "learner.holdout=0.5"),
    ]
    result = as_json(*run)
    assert untimed(as_json("run", "a/config.toml", "--threads=1")) == untimed(result)
    Path("a/result.json").unlink()
    assert untimed(as_json(*run, "--resume")) == untimed(result)
    d4rl(play(count=4))
    assert "has changed" in myna("run", "a/config.toml", status=2).stderr
    assert "demonstrations.checksum differs" in myna(*run, "--resume", status=2).stderr


def test_a_project_that_moves_with_its_data_keeps_its_finished_work():
    Path("old").mkdir()
    Path(d4rl(play())).rename("old/data.hdf5")
    Path("old/base.toml").write_text(
        'demonstrations.path = "data.hdf5"\nlearner = { name = "bc", steps = 50 }'
    )
    Path("old/study.toml").write_text('experiment = "base.toml"\nseeds = 2')
    result = as_json("run", "old/base.toml", "--out=old/run")
    myna("sweep", "old/study.toml", "--out=old/study")
    Path("old").rename("new")
    Path("new/run/result.json").unlink()
    next(iter(results("new/study"))).unlink()
    kept = results("new/study")

    assert as_json("eval", "new/run")["metrics"] == result["metrics"]
    assert untimed(as_json("run", "new/run/config.toml")) == untimed(result)
    assert untimed(as_json("run", "new/base.toml", "--out=new/run", "--resume")) == untimed(result)
    myna("sweep", "new/study")
    myna("sweep", "new/study.toml", "--out=new/study")
    assert len(results("new/study")) == 2 and kept.items() < results("new/study").items()


def table(path, columns):
    np.savetxt(
        path,
        np.transpose([*columns.values()]),
        delimiter=",",
        header=",".join(columns),
        comments="",
    )
    return path


COLUMNS = dict(
    zip(
        ("obs_x", "obs_v", "action", "reward"),
        np.random.default_rng(0).random((4, 50)),
        strict=True,
    )
)


def test_a_policy_is_never_given_its_columns_in_another_order():
    clone(table("a.csv", COLUMNS), "learner.steps=20")
    table("b.csv", {"obs_v": None} | COLUMNS)
    test = ["eval", "runs/data-bc", *sets("demonstrations.path=b.csv")]
    said = myna(*test, status=2).stderr
    assert "another order" in clone("b.csv", "policy.from=runs/data-bc", status=2)
    remedy = said.partition("Set ")[2].rstrip(".\n").replace(" = ", "=")
    expected = as_json("eval", "runs/data-bc", *sets("demonstrations.path=a.csv"))
    assert as_json(*test, *sets(remedy))["metrics"] == expected["metrics"]


@pytest.mark.parametrize(
    "other",
    [
        COLUMNS | {"reward": 100 * COLUMNS["reward"]},
        dict(zip(("obs_v", "obs_x", "action", "reward"), COLUMNS.values(), strict=True)),
    ],
    ids=["rewards", "names"],
)
def test_data_that_differ_in_anything_are_other_data(other):
    run = ["run", "--learner=bc", "--out=a", "--resume", "--set=learner.steps=20"]
    myna(*run, *sets(f"demonstrations.path={table('a.csv', COLUMNS)}"))
    refused = myna(*run, *sets(f"demonstrations.path={table('b.csv', other)}"), status=2)
    assert "checksum differs" in refused.stderr


def test_experts_that_differ_only_in_their_limits_are_not_one_experiment():
    table("a.csv", {"obs_z": COLUMNS["reward"]} | COLUMNS)
    for high in (2, 0.1):
        clone(
            "a.csv",
            "learner.steps=20",
            "demonstrations.action_low=[0]",
            f"demonstrations.action_high=[{high}]",
        )
    Path("base.toml").write_text(
        'system = "pendulum"\nexpert = "policy"\n'
        'learner = { name = "bc", steps = 5, trajectories = 2 }'
    )
    Path("s.toml").write_text(
        'experiment = "base.toml"\naxes.expert.path = ["runs/data-bc", "runs/data-bc-2"]'
    )
    myna("sweep", "s.toml", "--out=s")
    assert len(results("s")) == 2


def test_a_policy_trained_on_a_system_is_evaluated_without_its_data():
    clone(d4rl(play()), "system.name=mountain_car", "learner.steps=500")
    Path("data.hdf5").unlink()
    assert as_json("eval", "runs/mountain_car-bc")["metrics"]["return"]["median"] > -150


@pytest.mark.parametrize("actions", [True, False])
def test_gail_reaches_the_goal_from_a_file_even_of_observations_alone(actions):
    arrays = flat(play(count=10))
    np.savez("a.npz", **{k: v for k, v in arrays.items() if actions or k != "actions"})
    result = as_json(
        "run", "--system=mountain_car", "--learner=gail", *sets("demonstrations.path=a.npz")
    )
    assert result["metrics"]["return"]["median"] > -140


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--learner=gail"], "needs a system to run episodes on"),
        (["--learner=dagger", "--system=mountain_car"], "the learners bc and gail work"),
        (["--learner=cmile"], "needs an expert that it can query"),
        (["--learner=rl", "--system=mountain_car"], "would be ignored"),
        (["--learner=bc", "--system=cart_pole"], "has 2 observation columns"),
        (["--learner=bc", *sets("demonstrations.actions=[]")], "have no actions"),
        (["--learner=bc", *sets("learner.jacobian_weight=1")], "need an expert to query"),
        (["--learner=bc", *sets("learner.trajectories=9")], "only 2 demonstrations"),
    ],
)
def test_what_data_alone_cannot_do_is_refused_with_what_would_work(arguments, message):
    assert (
        message
        in myna("run", *arguments, *sets(f"demonstrations.path={d4rl(play())}"), status=2).stderr
    )
