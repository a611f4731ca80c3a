"""Demonstrations, to and from NumPy."""

import hashlib
import json
import re
import tempfile
import warnings
import zipfile
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from myna._core import InputError
from myna._program import Place, Table, call, failure


class Episode(NamedTuple):
    """T steps. None stands for what the data do not have."""

    observations: NDArray[np.float64]
    """T rows, or T + 1 if the last observation is known."""
    actions: NDArray[Any] | None
    rewards: NDArray[np.float64] | None
    terminated: bool | None
    """Whether the task ended it, and not a time limit."""


def _convert(
    source: Place, target: Place, flags: list[str], options: Table, hidden: str = ""
) -> list[str]:
    """Returns the program's notes. Messages call the path `hidden` "The data"."""
    paths = [str(Path(path).absolute()) for path in (source, target)]
    changes = {f"demonstrations.{key}": value for key, value in options.items()}
    status, _, log = call(["data", "convert", *paths, *flags], changes)
    log = log.replace(hidden, "The data") if hidden else log
    if status != 0:
        raise failure(status, log)
    return re.findall("myna: note: (.*)", log)


class Dataset:
    """Recorded episodes. Make one with `load` or `from_arrays`."""

    def __init__(
        self,
        arrays: Mapping[str, NDArray[Any]],
        notes: list[str],
        options: Table,
        description: bytes = b"",
    ) -> None:
        # The comment of the program's npz: "myna", and a JSON object of names, limits and the rate.
        self._description = description
        described = json.loads(description.removeprefix(b"myna") or "{}")
        self.observation_names: tuple[str, ...] = tuple(described.get("observations", ()))
        self.action_names: tuple[str, ...] = tuple(described.get("actions", ()))
        # What the arrays themselves cannot say.
        self._options = {key: options.get(key) for key in ("choices", "action_low", "action_high")}
        self._arrays = arrays
        self.notes = notes
        """Sentences on what was assumed or left out."""

    @classmethod
    def load(cls, path: Place, **options: object) -> Self:
        """Reads any format that the program does. The options are those of [demonstrations]."""
        return cls._read(path, options)

    @classmethod
    def _read(cls, path: Place, options: Table, hidden: str = "") -> Self:
        with tempfile.TemporaryDirectory() as folder:
            notes = _convert(path, Path(folder, "read.npz"), [], options, hidden)
            with np.load(Path(folder, "read.npz")) as arrays:
                return cls(dict(arrays), notes, options, arrays.zip.comment)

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
        **options: object,
    ) -> Self:
        """Takes a row for each step. A change in `episode`, or either flag, ends an episode."""
        given = {
            "observations": observations,
            "actions": actions,
            "rewards": rewards,
            "episode": None if episode is None else np.unique(episode, return_inverse=True)[1],
            "terminated": terminated,
            "truncated": truncated,
            "next_observations": next_observations,
        }
        arrays = {name: np.asarray(array) for name, array in given.items() if array is not None}
        for name, array in arrays.items():
            if array.dtype.kind not in "biuf":
                raise InputError(f"{name} must be an array of numbers, with a row for each step.")
        with tempfile.NamedTemporaryFile(suffix=".npz") as file:
            np.savez(file.name, allow_pickle=False, **arrays)
            return cls._read(file.name, options, hidden=file.name)

    @cached_property
    def episodes(self) -> tuple[Episode, ...]:
        """Read-only."""
        starts = np.flatnonzero(self._arrays["episode_starts"])[1:]
        for array in self._arrays.values():
            array.flags.writeable = False
        parts = {name: np.split(array, starts) for name, array in self._arrays.items()}

        def episode(k: int) -> Episode:
            own = {name: pieces[k] for name, pieces in parts.items()}
            seen = own["observations"]
            if "next_observations" in own:
                seen = np.concatenate([seen, own["next_observations"][-1:]])
                seen.flags.writeable = False
            terminated = bool(own["terminals"][-1]) if "terminals" in own else None
            return Episode(seen, own.get("actions"), own.get("rewards"), terminated)

        return tuple(map(episode, range(len(starts) + 1)))

    def save(self, path: Place, format: str | None = None, force: bool = False) -> None:
        """Writes CSV, npz or Minari, by the extension or by `format`.

        It replaces nothing without `force`.
        """
        with tempfile.NamedTemporaryFile(suffix=".npz") as file:
            np.savez(file.name, allow_pickle=False, **self._arrays)
            with zipfile.ZipFile(file.name, "a") as archive:
                archive.comment = self._description
            flags = [f"--to={format}"] if format else []
            flags += ["--force"] if force else []
            notes = _convert(file.name, path, flags, self._options, hidden=file.name)
        for note in notes:
            if note not in self.notes:
                warnings.warn(note, stacklevel=2)

    def _store(self, folder: Path) -> Path:
        """Saves it under a name that only the same numbers and names get."""
        digest = hashlib.sha256(self._description)
        for name, array in self._arrays.items():
            digest.update(f"{name} {array.shape} {array.dtype}".encode())
            digest.update(array.data)
        path = folder / f"{digest.hexdigest()[:24]}.npz"
        if not path.exists():
            folder.mkdir(parents=True, exist_ok=True)
            self.save(path)
        return path
