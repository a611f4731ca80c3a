"""A Gymnasium environment. A step takes an action, and gives the observation, reward and flags."""

from __future__ import annotations

from typing import Any

import gymnasium
import numpy as np

from myna_bridge import spaces
from myna_bridge.errors import MisuseError
from myna_bridge.subject import Isolation, lookup


def time_limit(instance: Any) -> int:
    """Returns the least limit of its wrappers, or else that of its spec, or else 0."""
    limits, layer = [], instance
    while isinstance(layer, gymnasium.Wrapper):
        if isinstance(layer, gymnasium.wrappers.TimeLimit):
            limits.append(layer._max_episode_steps)
        layer = layer.env
    registered = getattr(getattr(layer, "spec", None), "max_episode_steps", None)
    return int(min(limits, default=registered or 0))


class Environment:
    """See Subject."""

    def __init__(self, name: str, arguments: str, horizon: str) -> None:
        self.name, self.horizon, self.arguments = name, int(horizon) or None, arguments
        self.module, _, attribute = name.rpartition(":")
        self.named = lookup(name) if self.module else None
        known = {word for key in gymnasium.registry for word in (key, key.rpartition("-v")[0])}
        if self.module and self.named is None and attribute not in known:
            raise MisuseError(f'The module in "{name}" neither has nor registers such a name.')
        self.isolations = list(Isolation)[1 if isinstance(self.named, type) else 0 :]
        self.size = 0

    def make(self) -> Any:
        options: dict[str, Any] = {}  # Read each time, so that no two instances share a list.
        if self.arguments != "{}":
            import tomllib

            options = tomllib.loads(f"options = {self.arguments}")["options"]
        if self.named is not None:
            instance = self.named(**options)
        else:
            instance = gymnasium.make(
                self.name, max_episode_steps=self.horizon, disable_env_checker=True, **options
            )
        if not self.size:
            self.read_spaces(instance)
        return instance

    def read_spaces(self, instance: Any) -> None:
        self.seen, self.taken = instance.observation_space, instance.action_space
        if not self.seen.is_np_flattenable:
            raise MisuseError(
                f"Its observations are {self.seen}, which are not a fixed list of numbers."
            )
        if not spaces.is_action_space(self.taken):
            raise MisuseError(
                f"Its actions are {self.taken}, but must be a Box, Discrete, MultiDiscrete or "
                "MultiBinary, or a Dict or Tuple of those."
            )
        self.size = gymnasium.spaces.flatdim(self.seen)
        self.discrete = isinstance(self.taken, gymnasium.spaces.Discrete)
        # Real boxes are converted a batch at a time.
        self.sees_box = spaces.is_real(self.seen)
        self.box_type = spaces.action_type(self.taken) if spaces.is_real(self.taken) else None

    def describe(self, instance: Any) -> list[float]:
        """Returns the observation's size, the time limit, the choices, and any lows and highs."""
        if self.discrete:
            return [self.size, time_limit(instance), self.taken.n]
        box: Any = gymnasium.spaces.flatten_space(self.taken)
        return [self.size, time_limit(instance), 0, *box.low, *box.high]

    def clip(self, row: Any) -> Any:
        """Returns the action's row within its limits."""
        if self.discrete:
            return row
        box: Any = gymnasium.spaces.flatten_space(self.taken)
        return np.clip(row, box.low, box.high)

    def sample(self) -> Any:
        """Returns the row of a random action."""
        action = self.taken.sample()
        if self.discrete:
            return np.array([action - self.taken.start], float)
        return spaces.flatten(self.taken, action)

    def observe(self, observation: Any) -> Any:
        flat = spaces.flatten(self.seen, observation)
        if flat.size != self.size:
            raise MisuseError(
                f"It gave an observation of {flat.size} numbers, but its space has {self.size}."
            )
        return flat

    def begin(self, instance: Any, seed: int) -> Any:
        return self.observe(instance.reset(seed=seed)[0])

    def step(self, instances: list[Any], rows: Any) -> Any:
        if self.discrete:
            actions = (rows[:, 0].astype(int) + self.taken.start).tolist()
        elif self.box_type is not None:
            actions = rows.astype(self.box_type).reshape(-1, *self.taken.shape)
        else:
            actions = [spaces.unflatten(self.taken, row) for row in rows]
        answer = np.empty((len(rows), self.size + 3))
        observations = answer[:, : self.size]
        outcomes: list[float] = []
        for i, instance in enumerate(instances):
            seen, reward, terminated, truncated, _ = instance.step(actions[i])
            # It is copied at once, since the next instance may write to the same array.
            flat = self.sees_box and getattr(seen, "shape", None) == (self.size,)
            observations[i] = seen if flat else self.observe(seen)
            outcomes += (float(reward), bool(terminated), bool(truncated))
        answer[:, self.size :].flat = outcomes
        return answer

    def ended(self, row: Any) -> bool:
        return bool(row[-2] or row[-1] or not np.isfinite(row).all())

    def close(self, instance: Any) -> None:
        if hasattr(instance, "close"):
            instance.close()
