"""Prints the seconds of training that one of imitation's learners needs to solve a task.

Usage: imitation_classic.py (bc | dagger | gail) TASK EXPERT DEMONSTRATIONS.npz SEED
"""

import sys
import tempfile
import warnings
from collections.abc import Callable
from typing import Any

import myna
import numpy as np
import torch
from imitation.algorithms.adversarial.gail import GAIL
from imitation.algorithms.bc import BC
from imitation.algorithms.dagger import SimpleDAggerTrainer
from imitation.data.types import Transitions
from imitation.policies.base import NonTrainablePolicy
from imitation.rewards.reward_nets import BasicRewardNet
from imitation.util import logger
from imitation.util.networks import RunningNorm
from imitation.util.util import make_vec_env
from stable_baselines3 import PPO
from stable_baselines3.common.policies import ActorCriticPolicy

from tests.bench.race import seconds_to_solve

QUIET = {"progress_bar": False, "log_rollouts_venv": None, "log_interval": 10**9}
Learner = tuple[Callable[[], object], Any]  # One stretch of training, and the policy that it moves.


class Expert(NonTrainablePolicy):  # type: ignore[misc]
    def __init__(self, path: str, slots: Any) -> None:
        super().__init__(slots.observation_space, slots.action_space)
        self.policy = myna.Policy.load(path)

    def _choose_action(self, observation: Any) -> Any:
        return self.policy.predict(observation)[0]


def transitions(file: str) -> Any:
    data = np.load(file)
    actions = data["actions"]
    return Transitions(
        obs=data["observations"].astype(np.float32),
        acts=actions.astype(np.float32) if actions.dtype.kind == "f" else actions.ravel(),
        next_obs=data["next_observations"].astype(np.float32),
        dones=data["terminals"],
        infos=np.array([{}] * len(actions)),
    )


def cloner(slots: Any, shown: Any, common: dict[str, Any]) -> Any:
    spaces = {"observation_space": slots.observation_space, "action_space": slots.action_space}
    return BC(
        **spaces,
        policy=ActorCriticPolicy(**spaces, lr_schedule=lambda _: 0, net_arch=[64, 64]),
        demonstrations=shown,
        batch_size=128,
        optimizer_kwargs={"lr": 3e-3},
        **common,
    )


def bc(slots: Any, common: dict[str, Any]) -> Learner:
    learner = cloner(slots, transitions(sys.argv[4]), common)
    return lambda: learner.train(n_batches=100, **QUIET), learner.policy


def dagger(slots: Any, common: dict[str, Any]) -> Learner:
    learner = SimpleDAggerTrainer(
        venv=slots,
        scratch_dir=tempfile.mkdtemp(),
        expert_policy=Expert(sys.argv[3], slots),
        bc_trainer=cloner(slots, None, common),
        **common,
    )
    fit = {"n_epochs": None, "n_batches": 200, **QUIET}
    return lambda: learner.train(1, bc_train_kwargs=fit), learner.policy


def gail(slots: Any, common: dict[str, Any]) -> Learner:
    discount = 0.95 if sys.argv[2] == "CartPole-v1" else 0.99
    ppo = PPO(
        "MlpPolicy",
        slots,
        learning_rate=2e-3,
        n_steps=128,
        batch_size=256,
        n_epochs=5,
        gamma=discount,
    )
    learner = GAIL(
        demonstrations=transitions(sys.argv[4]),
        demo_batch_size=512,
        n_disc_updates_per_round=8,
        venv=slots,
        gen_algo=ppo,
        reward_net=BasicRewardNet(
            slots.observation_space, slots.action_space, normalize_input_layer=RunningNorm
        ),
        disc_opt_kwargs={"lr": 3e-3},
        allow_variable_horizon=True,
        custom_logger=common["custom_logger"],
    )
    return lambda: learner.train(2 * learner.gen_train_timesteps), ppo.policy


def main() -> None:
    warnings.simplefilter("ignore")
    name, task, seed = sys.argv[1], sys.argv[2], int(sys.argv[5])
    torch.manual_seed(seed)
    rng = np.random.default_rng(seed)
    slots = make_vec_env(task, n_envs=16 if name == "gail" else 4, rng=rng)
    common = {"rng": rng, "custom_logger": logger.configure(format_strs=[])}
    train, policy = {"bc": bc, "dagger": dagger, "gail": gail}[name](slots, common)
    print(seconds_to_solve(task, train, lambda x: policy.predict(x, deterministic=True)[0], 60))


if __name__ == "__main__":
    main()
