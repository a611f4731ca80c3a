"""The Python module."""

import ast
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import gymnasium
import myna
import myna.gym
import numpy as np
import pytest
import stable_baselines3 as sb3
import torch
from gymnasium.utils.env_checker import check_env
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import VecNormalize

from tests.end_to_end import program

SMALL = {
    "system": {"name": "tunable_igs", "dimension": np.int64(3), "horizon": 10},
    "expert": "cancel",
    "learner": {"name": "cmile", "trajectories": 12, "rounds": 4, "steps": 30},
    "evaluation": {"episodes": 20},
}


def test_a_run_from_a_dict_or_its_file_is_the_programs():
    result = myna.run(SMALL, seed=3)
    assert result["metrics"] == program.as_json(*program.small(), "--seed=3")["metrics"]
    assert myna.run(result.folder / "config.toml", out="b")["metrics"] == result["metrics"]
    assert myna.run(SMALL, seed=0)["metrics"] != result["metrics"]


def test_a_sweep_and_its_failures():
    with pytest.warns(UserWarning, match="1 of 2 cells failed"):
        found = myna.sweep({"set": SMALL, "axes": {"learner.learning_rate": (0.01, 1e38)}})
    assert (found["done"], found["failed"]) == (1, 1)
    assert (found.folder / "summary.csv").exists()


def test_errors_are_exceptions():
    with pytest.raises(myna.InputError, match='Did you mean "alpha"'):
        myna.run(SMALL, {"learner.alpah": 1})
    with pytest.raises(ValueError, match=r"learner\.name is <built-in"):
        myna.run({"learner": {"name": print}})
    with pytest.raises(RuntimeError, match="learning_rate"):
        myna.run(SMALL, {"learner.learning_rate": 1e38})


def test_ctrl_c_saves_the_run_while_another_thread_carries_on():
    def interrupt():
        while not (log.exists() and log.stat().st_size):
            time.sleep(0.01)
        os.kill(os.getpid(), signal.SIGINT)

    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.
    log = Path("a/log.jsonl")
    threading.Thread(target=interrupt, daemon=True).start()
    longer = {"learner.steps": 30000}
    with pytest.raises(KeyboardInterrupt):
        myna.run(SMALL, longer, out="a")
    assert not Path("a/result.json").exists()
    assert (
        myna.run(SMALL, longer, out="a", resume=True)["metrics"]
        == myna.run(SMALL, longer)["metrics"]
    )


def test_predict_matches_act_in_every_shape(policy):
    rows = np.random.default_rng(0).normal(size=(1300, 3))
    text = "".join(",".join(map(str, row)) + "\n" for row in rows)
    expected = np.loadtxt(
        program.myna("act", policy, stdin=text).stdout.splitlines(), delimiter=","
    )
    loaded = myna.Policy.load(policy)
    np.testing.assert_allclose(loaded.predict(np.asfortranarray(rows))[0], expected, rtol=1e-6)
    np.testing.assert_array_equal(loaded.predict(list(rows[700]))[0], loaded.predict(rows)[0][700])
    assert loaded.predict(rows[:0])[0].shape == (0, 3)
    for bad in (rows.T, [np.nan, 0, 0]):
        with pytest.raises(myna.InputError):
            loaded.predict(bad)
    loaded.save("copy")
    assert Path("copy").read_bytes() == policy.read_bytes()


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_arrays_become_demonstrations_and_come_back():
    seen = np.random.default_rng(0).normal(size=(400, 2))
    taken = (seen[:, 0] > seen[:, 1]).astype(int)
    data = myna.Dataset.from_arrays(
        seen, taken, rewards=np.ones(400), terminated=np.arange(400) % 50 == 49
    )
    data.save("d.csv")
    episodes = myna.Dataset.load("d.csv").episodes
    assert [episode.terminated for episode in episodes] == [True] * 8
    np.testing.assert_array_equal(
        np.concatenate([episode.observations for episode in episodes]), seen
    )
    result = myna.run({"learner": {"name": "bc", "steps": 2000}, "demonstrations": data})
    assert (result.policy.predict(seen)[0] == taken).mean() > 0.97
    with pytest.raises(myna.InputError, match="rows"):
        myna.Dataset.from_arrays(seen, taken[:7])


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    ("algorithm", "task", "options"),
    [
        (sb3.PPO, "Acrobot-v1", {}),
        (sb3.PPO, "Pendulum-v1", {"use_sde": True, "policy_kwargs": {"squash_output": True}}),
        (sb3.A2C, "Pendulum-v1", {"policy_kwargs": {"net_arch": []}}),
        (sb3.SAC, "Pendulum-v1", {"use_sde": True, "buffer_size": 9}),
        (sb3.TD3, "Pendulum-v1", {"buffer_size": 9}),
        (sb3.DQN, "MountainCar-v0", {"buffer_size": 9}),
    ],
)
def test_an_imported_agent_acts_as_it_did_and_exports(algorithm, task, options):
    import onnxruntime

    env = VecNormalize(make_vec_env(task), clip_obs=2)
    size, draw = env.observation_space.shape[0], np.random.default_rng(0)
    env.obs_rms.mean, env.obs_rms.var = draw.normal(size=size), draw.uniform(0.1, 3, size)
    model = algorithm("MlpPolicy", env, seed=0, **options)
    for weights in model.policy.parameters():
        torch.nn.init.normal_(weights, std=2 / weights.shape[-1] ** 0.5)
    rows = draw.normal(size=(200, size)) * 2
    expected = model.predict(env.normalize_obs(rows), deterministic=True)[0]
    assert len(np.unique(expected)) > 1

    myna.from_sb3(model).save("agent")
    np.testing.assert_allclose(myna.Policy.load("agent").predict(rows)[0], expected, atol=2e-5)
    program.myna("export", "agent", "--format=onnx", "--out=a.onnx")
    (found,) = onnxruntime.InferenceSession("a.onnx").run(
        None, {"observation": rows.astype(np.float32)}
    )
    np.testing.assert_allclose(found.reshape(expected.shape), expected, atol=2e-5)


def test_an_agent_that_cannot_be_imported_is_refused():
    model = sb3.PPO("MlpPolicy", "CartPole-v1", policy_kwargs={"activation_fn": torch.nn.ELU})
    with pytest.raises(myna.InputError, match="ELU"):
        myna.from_sb3(model)


def test_a_lost_normaliser_is_noticed():
    sb3.A2C("MlpPolicy", VecNormalize(make_vec_env("CartPole-v1"))).learn(5).save("agent")
    with pytest.raises(myna.InputError, match="trained under VecNormalize"):
        myna.from_sb3(sb3.A2C.load("agent"))


def test_a_loaded_off_policy_agent_must_be_told_about_its_normaliser():
    model = sb3.DQN("MlpPolicy", "CartPole-v1", buffer_size=9).learn(4)
    rows = np.random.default_rng(0).normal(size=(50, 4))
    expected = myna.from_sb3(model).predict(rows)[0]
    model.save("agent")
    for env in (None, make_vec_env("CartPole-v1"), VecNormalize(make_vec_env("CartPole-v1"))):
        with pytest.raises(myna.InputError, match="pass False"):
            myna.from_sb3(sb3.DQN.load("agent", env))
    found = myna.from_sb3(sb3.DQN.load("agent"), False).predict(rows)[0]
    np.testing.assert_array_equal(found, expected)


def test_episodes_may_have_any_names_and_whole_actions_may_be_real():
    for names in (list("bbaacc"), 2**60 + np.array([0, 0, 1, 1, 2, 2])):
        data = myna.Dataset.from_arrays(np.eye(6), [0, 1] * 3, episode=names, choices=0)
        assert [episode.actions.shape for episode in data.episodes] == [(2, 1)] * 3


# It advises on the ranges of spaces.
@pytest.mark.filterwarnings("ignore:.*Box (observation|action) space")
@pytest.mark.parametrize(
    "name",
    sorted(
        {plugin["name"] for plugin in program.as_json("list", "systems")} - {"mujoco", "gymnasium"}
    ),
)
def test_every_system_passes_gymnasiums_check(name):
    check_env(gymnasium.make("myna.gym:Myna-v0", name=name).unwrapped)


def test_the_stubs_name_what_the_extension_has():
    tree = ast.parse(Path(myna.__file__).with_name("_core.pyi").read_text())
    for node in tree.body:
        if isinstance(node, ast.ClassDef) and node.name != "InputError":
            public = {name for name in vars(getattr(myna._core, node.name)) if name[0] != "_"}
            assert {method.name for method in node.body} - {"__init__"} == public


def test_the_example_learns_a_task_that_myna_does_not_ship():
    output = subprocess.check_output(
        [sys.executable, program.ROOT / "experiments/python/example.py"], text=True
    )
    assert [int(line.split()[-1]) > 85 for line in output.splitlines()] == [True, True]


@pytest.mark.filterwarnings("ignore:.*render_mode")
def test_stable_baselines_can_make_our_environments():
    assert make_vec_env("Myna-v0", 2, env_kwargs={"name": "pendulum"}).reset().shape == (2, 3)


def test_the_users_own_mujoco_still_warns():
    script = """
import mujoco, myna.gym
myna.gym.Env("hopper")
model = mujoco.MjModel.from_xml_string(
    "<mujoco><worldbody><body><joint/><geom size='1'/></body></worldbody></mujoco>")
data = mujoco.MjData(model)
data.qvel[:] = 1e20
mujoco.mj_step(model, data)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "unstable" in done.stdout + done.stderr
