"""Demonstrations, to and from NumPy."""

import hashlib
import tempfile
import warnings
from collections.abc import Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from myna._core import Data, InputError

type Place = str | PathLike[str]


class Episode(NamedTuple):
    """T steps. None stands for what the data do not have."""

    observations: NDArray[np.float64]
    """T rows, or T + 1 if the last observation is known."""
    actions: NDArray[Any] | None
    rewards: NDArray[np.float64] | None
    terminated: bool | None
    """Whether the task ended it, and not a time limit."""


class Dataset:
    """Recorded episodes. Make one with `load` or `from_arrays`."""

    def __init__(self, data: Data) -> None:
        self._data = data
        self.observation_names = data.observation_names
        self.action_names = data.action_names
        self.notes = data.notes

    @classmethod
    def load(cls, path: Place | Sequence[Place], **options: object) -> Self:
        """Reads any format that the program does. The options are those of [demonstrations]."""
        return cls(Data({"path": path, **options}))

    @classmethod
    def from_arrays(
        cls,
        observations: ArrayLike,
        actions: ArrayLike | None = None,
        *,
        rewards: ArrayLike | None = None,
        episode: ArrayLike | None = None,
        terminated: ArrayLike | None = None,
        truncated: ArrayLike | None = None,
        next_observations: ArrayLike | None = None,
    ) -> Self:
        """Takes a row for each step. A change in `episode`, or either flag, ends an episode."""
        given = {
            "observations": observations,
            "actions": actions,
            "rewards": rewards,
            "episode": episode,
            "terminated": terminated,
            "truncated": truncated,
            "next_observations": next_observations,
        }
        arrays = {name: array for name, array in given.items() if array is not None}
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "arrays.npz")
            np.savez(path, allow_pickle=False, **arrays)
            try:
                return cls.load(path)
            except InputError as error:
                raise InputError(str(error).replace(str(path), "The data")) from None

    @cached_property
    def episodes(self) -> tuple[Episode, ...]:
        """Read-only copies of them."""
        found = tuple(Episode(*parts) for parts in self._data.episodes())
        for part in (part for episode in found for part in episode):
            if isinstance(part, np.ndarray):
                part.flags.writeable = False
        return found

    def save(self, path: Place, format: str | None = None) -> None:
        """Writes CSV, npz or Minari, by the extension or by `format`."""
        for note in self._data.save(path, format):
            warnings.warn(note, stacklevel=2)

    def _store(self, folder: Path) -> Path:
        """Saves it under a name that only the same numbers get."""
        digest = hashlib.sha256()
        for part in (part for episode in self.episodes for part in episode):
            digest.update(repr(np.shape(part)).encode())
            digest.update(part.data if isinstance(part, np.ndarray) else repr(part).encode())
        path = folder / f"{digest.hexdigest()[:24]}.npz"
        if not path.exists():
            folder.mkdir(parents=True, exist_ok=True)
            self.save(path)
        return path
