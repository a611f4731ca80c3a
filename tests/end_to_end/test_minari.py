"""Minari's datasets, against Minari and Gymnasium themselves."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import h5py
import minari
import numpy as np
import pytest
from gymnasium import spaces
from gymnasium.vector.utils import concatenate, create_empty_array
from minari.data_collector import EpisodeBuffer

from tests.end_to_end.program import myna
from tests.end_to_end.recordings import d4rl, inspected, loaded, notes, play, refusal

pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.fixture(autouse=True)
def store(tmp_path, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path / "store"))


def box(*shape):
    return spaces.Box(-2, 3, shape, np.float64)


def record(seen, taken, storage="hdf5"):
    """Saves three episodes of six random steps, and returns each step's observation and action."""

    def batch(space, items):
        return concatenate(space, items, create_empty_array(space, len(items)))

    seen.seed(0)
    taken.seed(1)
    buffers, steps = [], []
    for _ in range(3):
        x, u = [seen.sample() for _ in range(7)], [taken.sample() for _ in range(6)]
        steps += zip(x, u, strict=False)
        buffers.append(
            EpisodeBuffer(
                observations=batch(seen, x),
                actions=batch(taken, u),
                rewards=[1.0] * 6,
                terminations=[False] * 5 + [True],
                truncations=[False] * 6,
            )
        )
    minari.create_dataset_from_buffers(
        "set-v0", buffers, observation_space=seen, action_space=taken, data_format=storage
    )
    return steps


SPACES = {
    "unsorted": spaces.Dict([("z", box(2)), ("j10", box(1)), ("j2", box(2, 3)), ("NaN", box(1))]),
    "nested": spaces.Tuple(
        [spaces.Discrete(3, start=-1), spaces.Dict([("b", spaces.MultiBinary(2)), ("a", box(1))])]
    ),
    "several choices": spaces.MultiDiscrete([3, 2], start=[5, -1]),
    "matrix": box(2, 2),
}


@pytest.mark.parametrize("storage", ["hdf5", "arrow", "parquet"])
@pytest.mark.parametrize("name", SPACES)
def test_data_are_flattened_as_gymnasium_flattens_their_space(name, storage):
    space = SPACES[name]
    steps, found = record(space, space, storage), loaded("store/set-v0")
    for k, key in enumerate(("observations", "actions")):
        np.testing.assert_array_equal(found[key], [spaces.flatten(space, s[k]) for s in steps])
    assert np.flatnonzero(found["terminals"]).tolist() == [5, 11, 17]


def test_a_discrete_observation_is_one_hot_and_a_discrete_action_counts_from_0():
    seen = spaces.Discrete(4, start=2)
    steps, found = record(seen, spaces.Discrete(40, start=-3)), loaded("store/set-v0")
    np.testing.assert_array_equal(
        found["observations"], [spaces.flatten(seen, x) for x, _ in steps]
    )
    assert found["actions"].tolist() == [u + 3 for _, u in steps]
    assert inspected("store/set-v0")["choices"] == 40


@pytest.mark.parametrize("storage", ["hdf5", "arrow"])
def test_images_are_left_out_and_named(storage):
    pixels = spaces.Box(0, 255, (32, 32, 3), np.uint8)
    steps = record(spaces.Dict({"pixels": pixels, "state": box(2)}), box(1), storage)
    assert loaded("store/set-v0")["observations"].tolist() == [[*x["state"]] for x, _ in steps]
    assert "observations/pixels (images" in notes("store/set-v0")


def test_an_episode_that_lacks_a_member_or_is_missing_is_named():
    record(SPACES["unsorted"], box(1))
    with h5py.File("store/set-v0/data/main_data.hdf5", "a") as file:
        del file["episode_1/observations/z"]
    assert "no observations/z in episode_1" in refusal("store/set-v0")
    with h5py.File("store/set-v0/data/main_data.hdf5", "a") as file:
        del file["episode_1"]
    assert "should have 3 episodes" in notes("store/set-v0")


def test_minari_lists_what_we_write_in_its_store():
    source = d4rl(play())
    myna("data", "convert", source, "store/lab/car/ours-v2")
    assert "Call it plain-v0" in myna("data", "convert", source, "store/plain", status=2).stderr
    listing = [shutil.which("minari", path=Path(sys.executable).parent), "list", "local"]
    assert "lab/car/ours-v2" in subprocess.run(listing, capture_output=True, text=True).stdout
    assert minari.namespace.list_local_namespaces() == ["lab", "lab/car"]
    assert minari.load_dataset("lab/car/ours-v2").total_episodes == 3


@pytest.mark.parametrize("out", ["empty", "empty/", "empty/."])
def test_an_empty_folder_takes_a_dataset(out):
    Path("empty").mkdir()
    myna("data", "convert", d4rl(play()), out)
    assert json.loads(Path("empty/data/metadata.json").read_text())["total_episodes"] == 3
    assert sorted(path.name for path in Path().iterdir()) == ["data.hdf5", "empty"]
