"""Myna's systems as Gymnasium environments."""

from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from myna._core import Simulation, Space


def _space(space: Space) -> gymnasium.Space[Any]:
    if space.discrete:
        return gymnasium.spaces.Discrete(int(space.high[0]) + 1)
    return gymnasium.spaces.Box(np.array(space.low), np.array(space.high), dtype=np.float64)


class Env(gymnasium.Env[NDArray[np.float64], Any]):
    """The system `name`, with the options of [system]. It truncates at the system's horizon."""

    def __init__(self, name: str, render_mode: None = None, **options: object) -> None:
        if render_mode is not None:  # On this error, Stable-Baselines3 tries again without.
            raise TypeError("Myna's environments have no render_mode. Use `myna render`.")
        self._simulation = Simulation({"name": name, **options})
        self.observation_space = _space(self._simulation.observations)
        self.action_space = _space(self._simulation.actions)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray[np.float64], dict[str, Any]]:
        super().reset(seed=seed)
        return self._simulation.reset(int(self.np_random.integers(2**63))), {}

    def step(self, action: Any) -> tuple[NDArray[np.float64], float, bool, bool, dict[str, Any]]:
        return *self._simulation.step(action), {}


gymnasium.register("Myna-v0", entry_point="myna.gym:Env")
