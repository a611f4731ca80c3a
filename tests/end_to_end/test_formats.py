import pickle
import zipfile
from pathlib import Path

import gymnasium
import h5py
import minari
import numpy as np
import pyarrow as pa
import pytest
from minari.data_collector import EpisodeBuffer

from tests.end_to_end import recordings
from tests.end_to_end.program import myna
from tests.end_to_end.recordings import (
    WRITERS,
    episode_numbers,
    flat,
    inspected,
    loaded,
    play,
    refusal,
)

SYSTEMS = {"MountainCar-v0": "mountain_car", "Pendulum-v1": "pendulum"}


@pytest.mark.parametrize("task", SYSTEMS)
@pytest.mark.parametrize("write", WRITERS)
def test_every_layout_gives_back_what_was_played(write, task):
    episodes = play(task, 11, max_episode_steps=120)  # Some cars arrive in time, and some do not.
    found, expected = loaded(write(episodes), "--system", SYSTEMS[task]), flat(episodes)
    assert found.keys() >= expected.keys() - {"next_observations"}
    for name in found.keys() & expected.keys():
        np.testing.assert_array_equal(found[name], expected[name], name)
    np.testing.assert_array_equal(np.cumsum(found["episode_starts"]) - 1, episode_numbers(episodes))


def test_done_is_read_beside_time_outs_and_an_early_end_is_not_passed_over():
    arrays = flat(play(count=6, max_episode_steps=120))
    np.savez(
        "a.npz",
        obs=arrays["observations"][:, None],
        dones=arrays["terminals"],
        timeouts=arrays["timeouts"],
    )
    for name in ("observations", "terminals", "timeouts"):
        np.testing.assert_array_equal(loaded("a.npz")[name], arrays[name])

    np.savez("padded.npz", obs=np.ones((2, 4, 3)), terminals=[[0, 0, 0, 1], [0, 1, 0, 0]])
    assert "episode 1, row 1: column terminals ends the episode" in refusal("padded.npz")
    assert inspected("padded.npz", "--trim")["steps"] == 6


def test_a_column_that_cannot_be_read_is_named_and_does_not_vanish():
    pa.parquet.write_table(pa.table({"obs": [[1.0], [2.0]], "action": [None, [0.5]]}), "a.parquet")
    assert "row 0: column action is empty" in refusal("a.parquet")
    recordings.write_hdf5("a.h5", {"observations": np.ones((5, 3, 3)), "rewards": np.ones(5)})
    assert "column observations is not a row of numbers" in refusal("a.h5")
    recordings.write_hdf5(
        "a.h5",
        {"obs": np.ones((5, 3)), "actions": np.ones((5, 1, 1)), "action_log_probs": np.ones(5)},
    )
    assert inspected("a.h5")["actions"] == ["actions"]


def test_an_episodes_last_step_keeps_its_own_next_observation():
    episodes = play()
    np.testing.assert_array_equal(
        loaded(recordings.d4rl(episodes))["next_observations"], flat(episodes)["next_observations"]
    )


@pytest.mark.parametrize("out", ["out.csv", "out.tsv", "out.npz", "out"])
@pytest.mark.parametrize("write", [recordings.d4rl, recordings.stable_baselines])
def test_what_is_written_reads_back_the_same_with_nothing_invented(write, out):
    source = write(play("Pendulum-v1"))
    myna("data", "convert", source, out)
    expected, found = loaded(source), loaded(out)
    assert found.keys() == expected.keys()
    for name in expected:
        np.testing.assert_array_equal(found[name], expected[name], name)
    assert "already exists" in myna("data", "convert", source, out, status=2).stderr


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("task", SYSTEMS)
def test_minari_loads_what_we_write_and_we_load_what_it_writes(task, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(Path.cwd()))
    episodes = play(task, 11)
    myna("data", "convert", recordings.d4rl(episodes), "ours-v0", "--system", SYSTEMS[task])
    dataset = minari.load_dataset("ours-v0")
    assert dataset.action_space.shape == gymnasium.make(task).action_space.shape
    for theirs, played in zip(dataset.iterate_episodes(), episodes, strict=True):
        np.testing.assert_array_equal(theirs.observations, played["obs"])
        np.testing.assert_array_equal(theirs.actions, played["acts"])
        assert theirs.terminations.dtype == bool
        assert (theirs.terminations[-1], theirs.truncations[-1]) == (
            played["terminated"],
            not played["terminated"],
        )

    buffers = []
    for e in episodes:
        arrays = flat([e])
        buffers.append(
            EpisodeBuffer(
                observations=e["obs"],
                actions=e["acts"],
                rewards=e["rews"],
                terminations=arrays["terminals"],
                truncations=arrays["timeouts"],
            )
        )
    minari.create_dataset_from_buffers("theirs-v0", buffers, env=task)
    found = loaded("theirs-v0")
    for name, array in flat(episodes).items():
        np.testing.assert_array_equal(found[name], array, name)


def test_a_plain_array_is_split_by_position_or_by_the_systems_sizes():
    episodes = play("Pendulum-v1")
    np.save("data.npy", [np.c_[e["obs"][:-1], e["acts"]] for e in episodes])
    for flags in (["--observations=0:3", "--actions=3"], ["--actions=3"], ["--system=pendulum"]):
        found = loaded("data.npy", *flags)
        np.testing.assert_array_equal(found["observations"], flat(episodes)["observations"])
        np.testing.assert_array_equal(found["actions"], flat(episodes)["actions"])
    assert inspected("data.npy")["action_size"] == 0


def test_robomimics_keys_and_masks_can_be_chosen():
    episodes = play(count=11)
    found = loaded(
        recordings.robomimic(episodes),
        "--observations=obs/rest,obs/first",
        "--format={name='robomimic', mask='valid'}",
    )
    np.testing.assert_array_equal(
        found["observations"], flat([episodes[1], episodes[10]])["observations"][:, ::-1]
    )


def test_a_choice_that_never_occurs_is_not_renumbered():
    assert inspected(recordings.d4rl(play()))["choices"] == 3
    assert set(loaded("data.hdf5")["actions"]) == {0, 2}


class Trap:
    def __reduce__(self):
        return Path.touch, (Path("sprung"),)


def test_nothing_is_unpickled_and_impostors_are_named():
    Path("a.pkl").write_bytes(pickle.dumps(Trap()))
    Path("b.npz").write_bytes(pickle.dumps(Trap()))
    np.save("c.npy", np.array([Trap()]))
    np.savez("d.npz", obs=np.array([Trap()]))
    for name in ("a.pkl", "b.npz", "c.npy", "d.npz"):
        assert "pickle" in refusal(name)
    assert not Path("sprung").exists()

    Path("e.npz").write_text("version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n")
    assert "Git LFS" in refusal("e.npz")
    with zipfile.ZipFile("agent.zip", "w") as agent:
        agent.writestr("data", "{}")
    assert "Stable-Baselines3" in myna("eval", "agent.zip", status=2).stderr


@pytest.mark.parametrize(
    "write",
    [
        recordings.d4rl,
        recordings.imitation_npz,
        recordings.parquet,
        recordings.zarr_zip,
        recordings.matlab,
        recordings.matlab_structures,
    ],
)
def test_a_file_that_is_cut_off_is_refused(write):
    path = Path(write(play()))
    path.write_bytes(path.read_bytes()[:-200])
    assert "cut off" in refusal(path)


def test_a_flipped_bit_in_an_archive_is_caught():
    path = Path(recordings.stable_baselines(play()))
    data = bytearray(path.read_bytes())
    data[400] ^= 1
    path.write_bytes(data)
    assert "CRC" in refusal(path)


def test_nan_and_unequal_arrays_are_named():
    arrays = flat(play())
    arrays["observations"][130, 1] = np.nan
    assert "row 130: column observations[1] is empty or NaN" in refusal(
        recordings.write_hdf5("a.h5", arrays)
    )
    arrays["actions"] = arrays["actions"][1:]
    assert "rows, but column actions has" in refusal(recordings.write_hdf5("a.h5", arrays))


def test_a_file_that_unpacks_past_the_limit_is_refused():
    with h5py.File("huge.h5", "w") as file:
        file.create_dataset("observations", (2 * 10**9, 50), "f4", chunks=(100, 50))
    assert "past the limit of 4 GB" in refusal("huge.h5")
    np.savez_compressed("a.npz", obs=np.zeros((10**6, 2)))
    pa.parquet.write_table(pa.table({"obs": np.zeros(2 * 10**6)}), "a.parquet")
    for name in ("a.npz", "a.parquet"):
        assert "demonstrations.size_limit" in refusal(name, "--size-limit=0.01")


@pytest.mark.parametrize("threads", [1, 4])
def test_a_recording_has_one_more_observation_than_actions_and_follows_gymnasium(threads):
    myna(
        "record",
        "--system=cart_pole",
        "--expert=zero",
        "--episodes=7",
        "--out=a.npz",
        f"--threads={threads}",
    )
    found, env = loaded("a.npz"), gymnasium.make("CartPole-v1").unwrapped
    assert found["episode_starts"].sum() == 7
    for x, u, after, ended in zip(
        *(found[k] for k in ("observations", "actions", "next_observations", "terminals")),
        strict=True,
    ):
        env.reset()
        env.state = x
        expected, _, terminated, _, _ = env.step(int(u.item()))
        np.testing.assert_allclose(after, expected, atol=1e-6)
        assert ended == terminated


def test_soft_links_are_followed_but_never_out_of_the_file():
    arrays = flat(play(count=4))
    recordings.write_hdf5("other.h5", arrays)
    with h5py.File("a.h5", "w", userblock_size=512) as file:
        for name, array in arrays.items():
            file[f"store/{name[::-1]}"] = array
            file[name] = h5py.SoftLink(f"/store/{name[::-1]}")
        file["camera"] = h5py.ExternalLink("other.h5", "/rewards")
    np.testing.assert_array_equal(loaded("a.h5")["terminals"], arrays["terminals"])
    with h5py.File("a.h5", "a") as file:
        file.flush()
        assert "open for writing" in refusal("a.h5")
        del file["store/slanimret"]
        file["store/slanimret"] = h5py.ExternalLink("other.h5", "/terminals")
    assert "leaves the file" in refusal("a.h5")


def test_a_compression_that_hdf5_lacks_is_named():
    with h5py.File("a.h5", "w") as file:
        for name, array in flat(play()).items():
            file.create_dataset(name, data=array, compression="lzf")
    assert "compressed with lzf" in refusal("a.h5")


def test_a_parquet_page_that_fails_its_checksum_is_refused():
    table = pa.table({"obs": [1.5, 2.5, 3.5], "action": [0.5, 0.25, 0.75]})
    plain = {"compression": "none", "use_dictionary": False, "write_statistics": False}
    pa.parquet.write_table(table, "a.parquet", write_page_checksum=True, **plain)
    file = Path("a.parquet")
    file.write_bytes(file.read_bytes().replace(np.float64(2.5).tobytes(), np.float64(7).tobytes()))
    assert "damaged" in refusal(file)


@pytest.mark.parametrize("names", [pa.string_view(), pa.uuid()])
def test_arrows_newer_types_are_read(names):
    seen = np.arange(8.0).reshape(4, 2)
    columns = {
        "episode": pa.array([letter * 16 for letter in (b"a", b"a", b"b", b"b")], names),
        "obs": pa.FixedShapeTensorArray.from_numpy_ndarray(seen),
        "action": [0.5] * 4,
    }
    pa.parquet.write_table(pa.table(columns), "a.parquet")
    found = loaded("a.parquet")
    np.testing.assert_array_equal(found["observations"], seen)
    np.testing.assert_array_equal(found["episode_starts"], [1, 0, 1, 0])


@pytest.mark.parametrize(("actions", "discrete"), [((0, 2), True), ((0, 4, 8, 20), False)])
def test_whole_actions_are_choices_unless_most_choices_never_occur(actions, discrete):
    Path("a.csv").write_text("obs,action\n" + "".join(f"1.5,{u}\n" for u in actions))
    assert ("choices" in myna("data", "inspect", "a.csv").stderr) == discrete
