"""What an environment and an expert have in common."""

from __future__ import annotations

import enum
import importlib
from typing import Any, Protocol

from myna_bridge.errors import MisuseError


class Isolation(enum.IntEnum):
    """What each episode has to itself, from the cheapest on. code_options.h has the same list."""

    NONE = 0
    INSTANCE = 1
    PROCESS = 2
    """A fork of a process that has imported the code and never called it."""
    IMPORT = 3
    """A process that imports the code anew."""


class Subject(Protocol):
    """The user's code, imported. An instance of it plays one episode at a time."""

    named: Any
    """What the option names; None for a registered environment."""
    module: str
    """Where that is from; empty for one of Gymnasium's own."""
    isolations: list[Isolation]
    """Those that can serve it, from the cheapest on."""

    def make(self) -> Any: ...

    def describe(self, instance: Any) -> list[float]: ...

    def begin(self, instance: Any, seed: int) -> Any:
        """Starts an episode, and returns a row of what is seen first."""

    def step(self, instances: list[Any], rows: Any) -> Any:
        """Gives each instance its row, and returns a row for each. It changes no argument."""

    def ended(self, row: Any) -> bool:
        """Whether this row from `step` is an episode's last."""

    def close(self, instance: Any) -> None: ...


def lookup(name: str) -> Any:
    """Returns what MODULE:ATTRIBUTE names, or None if the module has no such thing."""
    module, _, path = name.partition(":")
    if module == "__main__":
        raise MisuseError("It runs in another process, so name your script's file, not __main__.")
    found: Any = importlib.import_module(module)
    for attribute in filter(None, path.split(".")):
        found = getattr(found, attribute, None)
    return found
