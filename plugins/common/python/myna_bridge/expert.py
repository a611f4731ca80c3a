"""A function, an object or a class that acts. A step takes an observation, and gives an action."""

from __future__ import annotations

import inspect
from typing import Any

import numpy as np

from myna_bridge.errors import MisuseError
from myna_bridge.subject import Isolation, lookup


def resetter(function: Any) -> Any:
    """Returns the `reset` of the object that is called, if it has one that needs no argument."""
    reset: Any = getattr(function.__self__ if inspect.ismethod(function) else function, "reset", 0)
    try:
        inspect.signature(reset).bind()
    except (TypeError, ValueError):
        return None
    return reset


class Expert:
    """See Subject. An instance is something to call."""

    def __init__(self, name: str, actions: str, batched: str, *environment: str) -> None:
        """`environment` is the system's id, arguments and horizon, if it is the user's code."""
        self.name, self.environment = name, environment
        self.actions, self.batched = int(actions), batched == "1"
        self.module, _, path = name.rpartition(":")
        self.named: Any = lookup(name) if self.module else None
        self.method = "__call__"
        if inspect.isfunction(self.named):
            outer, _, last = path.rpartition(".")
            owner = lookup(f"{self.module}:{outer}")
            if isinstance(owner, type) and inspect.getattr_static(owner, last) is self.named:
                self.named, self.method = owner, last
        self.is_class = isinstance(self.named, type)
        if not callable(self.named) or (self.is_class and self.method not in dir(self.named)):
            raise MisuseError(
                f'"{name}" must name something to call: MODULE:FUNCTION, MODULE:CLASS for a class '
                "with __call__, or MODULE:CLASS.METHOD."
            )
        self.isolations = [Isolation.PROCESS, Isolation.IMPORT]
        self.resets = self.is_class or resetter(self.named) is not None
        if self.is_class:
            self.isolations.insert(0, Isolation.INSTANCE)
            self.resets = hasattr(self.named, "reset")
        elif not self.resets:
            self.isolations.insert(0, Isolation.NONE)

    def make(self) -> Any:
        return getattr(self.named(), self.method) if self.is_class else self.named

    def describe(self, instance: Any) -> list[float]:
        return []

    def begin(self, instance: Any, seed: int) -> Any:
        if self.resets and (reset := resetter(instance)):
            reset()
        return ()

    def call(self, function: Any, observations: Any, count: int) -> Any:
        result = function(observations)
        if isinstance(result, tuple) and len(result) == 2 and result[1] is None:
            result = result[0]  # From a predict method.
        # It is copied, since the next call may write to the same array.
        action = np.empty(0) if result is None or isinstance(result, dict) else np.array(result)
        if action.size != count * self.actions or (count > 1 and len(action) != count):
            rows = f"{count} rows of " if self.batched else ""
            raise MisuseError(
                f"It must return {rows}{self.actions} numbers, but returned {result!r:.200}."
            )
        return action.ravel()

    def step(self, instances: list[Any], rows: Any) -> Any:
        rows = rows.copy()
        if self.batched and not self.is_class:
            actions = self.call(self.named, rows, len(rows))
        else:
            rows = rows[:, None] if self.batched else rows
            actions = [self.call(function, rows[i], 1) for i, function in enumerate(instances)]
        return np.asarray(actions, float).reshape(-1, self.actions)

    def ended(self, row: Any) -> bool:
        return False

    def close(self, instance: Any) -> None:
        pass
