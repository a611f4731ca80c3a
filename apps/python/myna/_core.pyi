from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

version: str
program: Path

class InputError(ValueError): ...

class Policy:
    @staticmethod
    def load(path: str | PathLike[str]) -> Policy: ...
    def save(self, path: str | PathLike[str], *, force: bool = False) -> None: ...
    def predict(
        self,
        observation: ArrayLike,
        state: object = None,
        episode_start: object = None,
        deterministic: bool = True,
    ) -> tuple[NDArray[Any], None]: ...
    @property
    def observation_size(self) -> int: ...
    @property
    def action_size(self) -> int: ...

class Space:
    @property
    def low(self) -> list[float]: ...
    @property
    def high(self) -> list[float]: ...
    @property
    def discrete(self) -> bool: ...

class Simulation:
    def __init__(self, options: Mapping[str, object], /) -> None: ...
    def reset(self, seed: int, /) -> NDArray[np.float64]: ...
    def step(self, action: ArrayLike, /) -> tuple[NDArray[np.float64], float, bool, bool]: ...
    @property
    def observations(self) -> Space: ...
    @property
    def actions(self) -> Space: ...

def to_toml(table: Mapping[str, object], /) -> str: ...
def inline_toml(value: object, /) -> str: ...
def assemble(
    options: Mapping[str, object],
    inputs: int,
    choices: int,
    low: Sequence[float],
    high: Sequence[float],
    parameters: Sequence[float],
    mean: Sequence[float],
    scale: Sequence[float],
    /,
) -> Policy: ...
