"""Prints the seconds that Stable-Baselines3 needs for the work of mountain_car_ppo.toml."""

import time

import torch
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env

torch.set_num_threads(1)
model = PPO(
    "MlpPolicy",
    make_vec_env("MountainCar-v0", n_envs=64, seed=0),
    learning_rate=3e-3,
    n_steps=128,
    batch_size=256,
    n_epochs=4,
    policy_kwargs={"net_arch": {"pi": [128, 128], "vf": [64, 64]}},
    seed=0,
)
start = time.perf_counter()
model.learn(60 * 64 * 128)
print(time.perf_counter() - start)
