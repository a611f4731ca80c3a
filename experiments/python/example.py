"""Imitates a Python function on a Gymnasium task, and then clones the result from NumPy arrays."""

from pathlib import Path

import gymnasium
import myna
import numpy as np
from numpy.typing import NDArray

TASK = "MountainCarContinuous-v0"


def pump(observation: NDArray[np.float64]) -> list[float]:
    """Pushes the way that the car is already moving."""
    return [float(np.tanh(300 * observation[1] - 0.5))]


def main() -> None:
    system = {"name": "gymnasium", "id": TASK}
    result = myna.run(
        {
            "system": system,
            "expert": {
                "name": "python",
                "callable": "example:pump",
                "folder": Path(__file__).parent,
            },
            "learner": {"name": "dagger", "trajectories": 12, "steps": 200},
            "evaluation": {"episodes": 10},
        }
    )
    print("DAgger returns", round(result["metrics"]["return"]["mean"]))

    policy, env = result.policy, gymnasium.make(TASK)
    steps = []
    for episode in range(5):
        observation, ended = env.reset(seed=episode)[0], False
        while not ended:
            action, _ = policy.predict(observation)
            steps.append((episode, observation, action))
            observation, _, terminated, truncated, _ = env.step(action)
            ended = terminated or truncated

    episodes, observations, actions = zip(*steps, strict=True)
    data = myna.Dataset.from_arrays(observations, actions, episode=episodes)
    clone = myna.run(
        {"system": system, "learner": "bc"}, {"evaluation.episodes": 10}, demonstrations=data
    )
    print("Its clone returns", round(clone["metrics"]["return"]["mean"]))


if __name__ == "__main__":
    main()
