"""Prints the seconds that imitation's GAIL takes on Hopper, at the sizes of hopper_neural.toml.

Usage: imitation_gail.py DEMONSTRATIONS.npz ROUNDS ENVIRONMENTS (one | many) (processes)
"""

import sys
import time
import warnings

import numpy as np
from imitation.algorithms.adversarial.gail import GAIL
from imitation.data.types import Transitions
from imitation.rewards.reward_nets import BasicRewardNet
from imitation.util import logger
from imitation.util.networks import RunningNorm
from imitation.util.util import make_vec_env
from stable_baselines3 import PPO

BATCH = 8192


def main() -> None:
    warnings.simplefilter("ignore")
    data, rounds, count = np.load(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])
    shown = Transitions(
        obs=data["observations"],
        acts=data["actions"].astype(np.float32),
        next_obs=data["next_observations"],
        dones=data["terminals"],
        infos=np.array([{}] * len(data["terminals"])),
    )
    slots = make_vec_env(
        "Hopper-v4", n_envs=count, parallel=sys.argv[4] == "many", rng=np.random.default_rng(0)
    )
    policy = {"net_arch": {"pi": [128, 128], "vf": [64, 64]}}
    learner = PPO(
        "MlpPolicy", slots, n_steps=BATCH // count, batch_size=256, n_epochs=4, policy_kwargs=policy
    )
    reward = BasicRewardNet(
        slots.observation_space,
        slots.action_space,
        hid_sizes=(1024, 512),
        normalize_input_layer=RunningNorm,
    )
    gail = GAIL(
        demonstrations=shown,
        demo_batch_size=1024,
        n_disc_updates_per_round=1,
        venv=slots,
        gen_algo=learner,
        reward_net=reward,
        allow_variable_horizon=True,
        custom_logger=logger.configure(format_strs=[]),
    )
    start = time.perf_counter()
    gail.train(rounds * BATCH)
    print(time.perf_counter() - start)


if __name__ == "__main__":
    main()
