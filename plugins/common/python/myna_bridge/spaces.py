"""Members of Gymnasium's spaces as rows of doubles, laid out as gymnasium.spaces.flatten does."""

from __future__ import annotations

from typing import Any

import numpy as np
from gymnasium import spaces

# The most of an action's range that rounding to its space's type may take.
ROUNDING_SHARE = 1e-4


def is_real(space: Any) -> bool:
    return isinstance(space, spaces.Box) and np.dtype(space.dtype).kind == "f"


def flatten(space: Any, member: Any) -> Any:
    """Unlike Gymnasium's own, it keeps the digits of doubles that a float32 space is given."""
    if is_real(space):
        return np.array(member, float).ravel()
    if isinstance(space, spaces.Dict):
        return np.concatenate([flatten(part, member[key]) for key, part in space.spaces.items()])
    if isinstance(space, spaces.Tuple):
        return np.concatenate([flatten(part, member[k]) for k, part in enumerate(space.spaces)])
    return np.array(spaces.flatten(space, member), float)


def is_action_space(space: Any) -> bool:
    if isinstance(space, spaces.Dict):
        return all(map(is_action_space, space.spaces.values()))
    if isinstance(space, spaces.Tuple):
        return all(map(is_action_space, space.spaces))
    kinds = (spaces.Box, spaces.Discrete, spaces.MultiDiscrete, spaces.MultiBinary)
    return isinstance(space, kinds)


def action_type(box: Any) -> Any:
    """Returns a real box's own type, unless that is too coarse for its limits."""
    low, high = box.low.astype(float), box.high.astype(float)
    varies = low < high
    error = np.minimum(abs(low), abs(high))[varies] * np.finfo(box.dtype).eps
    room = high[varies] * ROUNDING_SHARE - low[varies] * ROUNDING_SHARE
    return float if (error > room).any() else box.dtype


def unflatten(space: Any, row: Any) -> Any:
    """Returns the member that is nearest to the row, since a policy's is never exactly one-hot."""

    def split(sizes: Any) -> Any:
        return np.split(row, np.cumsum(sizes)[:-1])

    if isinstance(space, (spaces.Dict, spaces.Tuple)):
        parts = list(space.spaces.values() if isinstance(space, spaces.Dict) else space.spaces)
        members = tuple(map(unflatten, parts, split([spaces.flatdim(part) for part in parts])))
        if isinstance(space, spaces.Tuple):
            return members
        return {key: members[k] for k, key in enumerate(space.spaces)}
    if isinstance(space, spaces.Discrete):
        return int(space.start + row.argmax())
    if isinstance(space, spaces.MultiDiscrete):
        choices = np.reshape([part.argmax() for part in split(space.nvec.ravel())], space.shape)
        return (choices + getattr(space, "start", 0)).astype(space.dtype)
    if is_real(space):
        return row.astype(action_type(space)).reshape(space.shape)
    return row.round().astype(space.dtype).reshape(space.shape)
