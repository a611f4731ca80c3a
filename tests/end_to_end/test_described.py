"""Files are read as they describe themselves, and nothing is dropped or merged in silence."""

import json
import re
import zipfile
from pathlib import Path

import h5py
import myna as module
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import scipy.io
import zarr

from tests.end_to_end import recordings
from tests.end_to_end.program import as_json, myna, sets
from tests.end_to_end.recordings import flat, inspected, loaded, notes, play, refusal, write_hdf5


def noise(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape)


def table(path="a.csv", rows=60, seed=0, **columns):
    x, v, u = noise(3, rows, seed=seed)
    frame = pd.DataFrame({"episode": np.arange(rows) // 20, "obs_x": x, "obs_v": v, "action_u": u})
    frame.assign(**columns).to_csv(path, index=False)
    return path


def lerobot(folder, names, state, action, fps=30):
    for part in ("meta", "data/chunk-000"):
        Path(folder, part).mkdir(parents=True)
    frame = pd.DataFrame({"observation.state": list(state), "action": list(action)})
    frame["episode_index"] = np.arange(len(state)) // 10
    for k, rows in enumerate((frame[:10], frame[10:])):
        rows.to_parquet(f"{folder}/data/chunk-000/file-00{k}.parquet", index=False)
    feature = {"dtype": "float32", "shape": [state.shape[1]], "names": names}
    info = {"fps": fps, "features": {"observation.state": feature, "action": feature}}
    Path(folder, "meta/info.json").write_text(json.dumps(info))
    return folder


@pytest.mark.parametrize(
    "names", [["grip", "lift"], {"motors": ["grip", "lift"]}, {"lift": 1, "grip": 0}]
)
def test_joints_are_matched_and_chosen_by_name(names):
    x, u = noise(2, 40, 2)
    lerobot("both/a", ["lift", "grip"], x[:20], u[:20])
    lerobot("both/b", names, x[20:, ::-1], u[20:, ::-1])
    found = loaded("both")
    np.testing.assert_array_equal(np.c_[found["observations"], found["actions"]], np.c_[x, u])
    assert inspected("both")["actions"] == ["lift", "grip"]
    found = loaded("both", "--observations=grip", "--actions=grip,lift")
    np.testing.assert_array_equal(
        np.c_[found["observations"], found["actions"]], np.c_[x[:, 1], u[:, ::-1]]
    )


def test_other_joints_and_other_rates_are_not_pooled():
    x, u = noise(2, 20, 2)
    lerobot("rates/a", ["lift", "grip"], x, u), lerobot("rates/b", ["lift", "grip"], u, x, fps=50)
    assert "rate of 50" in refusal("rates")
    lerobot("joints/a", ["lift", "grip"], x, u), lerobot("joints/b", ["lift", "turn"], u, x)
    assert "lift, turn" in refusal("joints")
    Path("logs").mkdir()
    for k, period in enumerate((0.01, 0.05)):
        table(f"logs/{k}.csv", seed=k, time=period * np.arange(60))
    assert "every 0.05" in notes("logs")


def test_naming_an_arrays_columns_leaves_its_checksum_alone():
    def checksum(names):
        path = lerobot(str(names), names, *noise(2, 30, 2))
        myna(
            "run",
            "--learner=bc",
            f"--out={path}/run",
            *sets(f'demonstrations.path="{path}"', "learner.steps=1"),
        )
        return Path(path, "run/config.toml").read_text().partition("checksum")[2].split()[1]

    assert checksum(None) == checksum(("lift", "grip"))


@pytest.mark.parametrize("out", ["out.npz", "out-v0"])
def test_names_limits_and_the_rate_are_written_and_read_back(out):
    source = lerobot("a", ["lift", "grip"], *noise(2, 20, 2))
    myna("data", "convert", source, out, "--action-low=-9", "--action-high=[8,9]")
    data = module.Dataset.load(out)
    assert data.observation_names == data.action_names == ("lift", "grip")
    data.save("again.npz")
    assert inspected("again.npz")["rate"] == 30
    myna("data", "convert", "again.npz", "last-v0")
    space = json.loads(json.loads(Path("last-v0/data/metadata.json").read_text())["action_space"])
    assert (space["low"], space["high"]) == ([-9, -9], [8, 9])


@pytest.mark.parametrize("out", ["out.csv", "out.npz", "out-v0"])
@pytest.mark.parametrize("choices", [0, 7])
def test_choices_and_every_digit_survive_a_conversion(out, choices):
    northing = 5.4e6 + noise(60) / 3
    source = table(action_u=np.arange(60) % 3, obs_x=northing)
    myna("data", "convert", source, out, f"--choices={choices}")
    assert inspected(out)["choices"] == (choices or None)
    np.testing.assert_array_equal(loaded(out)["observations"][:, 0], northing)


@pytest.mark.parametrize("names", [("obs_1", "obs_0"), ("q2", "q1"), ("obs_q10", "obs_q9")])
def test_a_chosen_order_survives_a_conversion(names):
    x = noise(60, 2)
    source = table(**{names[1]: x[:, 1], names[0]: x[:, 0]}, mask=x[:, 0] > 0)
    myna("data", "convert", source, "b.csv", f"--observations={','.join(names)}", "--actions=mask")
    np.testing.assert_array_equal(loaded("b.csv")["observations"], x)
    assert inspected("b.csv")["action_size"] == 1


def test_an_archives_arrays_keep_their_order():
    np.savez("a.npz", obs_speed=noise(9), obs_angle=noise(9, seed=1), action=noise(9, seed=2))
    assert inspected("a.npz")["observations"] == ["obs_speed", "obs_angle"]


def test_flags_are_not_actions_and_every_unused_column_is_named():
    actions = ["action_analog_pedal", "action_log_pressure", "action_pad_x", "action_is"]
    others = ["action_is_pad", "action_valid", "action_log_prob", "actions.mask", "obsRate", "note"]
    source = table(**dict(zip(actions + others, noise(10, 60, seed=1), strict=True)))
    assert inspected(source)["actions"] == ["action_u", *actions]
    unused = f"These columns were not used: {', '.join(others)}."
    assert unused in myna("data", "convert", source, "b.csv").stderr
    run = as_json("run", "--learner=bc", *sets(f"demonstrations.path={source}", "learner.steps=1"))
    assert unused in run["warnings"]
    assert "only ever 0 or 1: action_on" in notes(table(action_on=np.arange(60) % 2))


def test_what_a_format_leaves_out_is_named():
    episodes = play()
    assert all(name in notes(recordings.imitation_npz(episodes)) for name in ("infos", "terminal"))
    path = recordings.robomimic(episodes)
    with h5py.File(path, "a") as file:
        for demo in file["data"].values():
            demo["obs/wrist"] = np.ones((len(demo["actions"]), 12, 12), "f4")
            demo["obs/jpeg"] = np.ones((len(demo["actions"]), 900), "u1")
    assert inspected(path)["observation_size"] == 2
    assert all(name in notes(path) for name in ("obs/wrist", "obs/image", "dones"))


@pytest.mark.parametrize(
    "ids", [2**62 + np.arange(3), np.array(["1.1", "1.10", "1.100"]), np.array(["#7", "#8", "9"])]
)
@pytest.mark.parametrize("kind", ["csv", "parquet", "npz", "h5"])
def test_episodes_are_told_apart_by_their_exact_ids(kind, ids):
    columns = {"episode": np.repeat(ids, 4), "obs": noise(12), "action": noise(12, seed=1)}
    if kind == "npz":
        np.savez("a.npz", **columns)
    elif kind == "h5":
        write_hdf5(
            "a.h5", {k: a.astype("S") if a.dtype.kind == "U" else a for k, a in columns.items()}
        )
    else:
        getattr(pd.DataFrame(columns), f"to_{kind}")(f"a.{kind}", index=False)
    assert np.flatnonzero(loaded(f"a.{kind}")["episode_starts"]).tolist() == [0, 4, 8]


@pytest.mark.parametrize("lengths", [[4, 4, 4], [3, 7, 2]])
def test_imitations_discrete_observations_are_episodes_and_one_hot_for_a_system(lengths):
    episodes = [
        {"obs": np.arange(n + 1), "acts": np.full(n, 2), "rews": np.ones(n)} for n in lengths
    ]
    path = recordings.imitation_folder(episodes)
    assert (inspected(path)["episodes"], inspected(path)["longest"]) == (3, max(lengths))
    found = loaded(path, "--system=gymnasium", *sets("system.id=FrozenLake-v1"))
    np.testing.assert_array_equal(
        found["observations"],
        np.eye(16)[flat([e | {"terminated": True} for e in episodes])["observations"]],
    )


def test_three_axes_are_never_guessed_where_two_readings_fit():
    arrays = {"observations": noise(30, 4, 2), "actions": noise(30, 3)}
    np.savez("a.npz", **arrays, episode=np.arange(30) // 15)
    assert (inspected("a.npz")["episodes"], inspected("a.npz")["observation_size"]) == (2, 8)
    np.savez("a.npz", **arrays)
    assert "30 episodes or 30 steps" in refusal("a.npz")
    assert inspected("a.npz", "--format={name='npz', stacked=true}")["steps"] == 90
    root = zarr.open_group("a.zarr", mode="w")
    for name in ("obs", "action"):
        root[name] = noise(3, 10, 2)
    assert "not a row of numbers" in refusal("a.zarr")


def test_lengths_and_a_clock_mark_episodes_and_missing_time_outs_are_noted():
    arrays = {"states": noise(12, 2), "actions": noise(12, 1, seed=1)}
    for marks in (
        {"traj_lengths": [5, 7]},
        {"episode_ends": [5, 12]},
        {"time": np.r_[0:5, 0:7] / 10},
    ):
        np.savez("a.npz", **arrays, **marks)
        assert np.flatnonzero(loaded("a.npz")["episode_starts"]).tolist() == [0, 5]
    np.savez("a.npz", **arrays, episode_ends=[5, 11])
    assert "stop at 11" in refusal("a.npz")
    assert "no time-outs" in notes(write_hdf5("a.h5", arrays | {"terminals": np.arange(12) == 8}))
    assert "line 9: column t goes back" in notes(table(t=np.r_[0:6, 7, 6, 8:60]))


def test_next_observations_show_where_episodes_end_from_any_zero():
    x = noise(3, 6, 2) * [0.1, 1e-6] + [5.4e6, 0]
    np.savez("a.npz", obs=x[:, :-1].reshape(-1, 2), next_obs=x[:, 1:].reshape(-1, 2))
    assert np.flatnonzero(loaded("a.npz")["episode_starts"]).tolist() == [0, 5, 10]


def test_numbered_arrays_that_share_a_column_stay_side_by_side():
    arrays = {f"{name}_{k}": noise(9, 2, seed=k) for name in ("obs", "action") for k in range(3)}
    np.savez("a.npz", **arrays)
    assert (inspected("a.npz")["episodes"], inspected("a.npz")["action_size"]) == (3, 2)
    np.savez("a.npz", **arrays, reward=np.ones(9))
    assert (inspected("a.npz")["episodes"], inspected("a.npz")["action_size"]) == (1, 6)


def test_an_id_that_was_never_written_is_empty():
    with h5py.File(write_hdf5("a.h5", {"obs": noise(4)}), "a") as file:
        file.create_dataset("episode", (4,), h5py.string_dtype())[:3] = "first"
    assert "row 3: column episode is empty" in refusal("a.h5")


def test_an_episode_unlike_the_others_is_named():
    path = recordings.hdf5_groups(play())
    with h5py.File(path, "a") as file:
        file["runs/take1/obs"].parent["short"] = file["runs/take1/obs"][:-1]
        del file["runs/take1/obs"], file["runs/take2/rewards"]
        file["runs/take1"].move("short", "obs")
    assert "lack rewards: episode 2" in notes(path)
    assert "after the last action: episode 1" in notes(path)
    with h5py.File(path, "a") as file:
        file["runs/take2/obs_extra"] = np.ones(len(file["runs/take2/obs"]))
    assert "runs/take2" in refusal(path)


def test_copies_are_named_and_never_straddle_the_holdout():
    Path("d").mkdir()
    frame = pd.read_csv(table("d/a.csv", rows=100))
    frame[:-5].round(4).to_csv("d/b.csv", index=False)
    assert "episode 9 (d/b.csv) repeats episode 4 (d/a.csv)" in notes("d")
    for seed in range(3):
        options = sets("demonstrations.path=d", "learner.steps=1500")
        error = as_json("run", "--learner=bc", f"--seed={seed}", *options)["metrics"][
            "held_out_error"
        ]
        assert error["value"] > 0.9 * error["predicting_mean"]  # The actions are noise.


@pytest.mark.parametrize(("scale", "zero"), [(1, 0), (1e-6, 0), (1e3, 1e9)])
def test_a_wild_reading_is_named_in_any_units(scale, zero):
    x = noise(600, seed=3)
    assert notes(table(rows=600, obs_v=zero + scale * x * 0.9 ** (np.arange(600) % 20))) == ""
    x[[317, 400]] = -999
    assert "line 319: column obs_v" in notes(table(rows=600, obs_v=zero + scale * x))


def test_an_action_that_is_the_state_is_noted_and_one_row_is_refused():
    x = noise(20, 2).cumsum(0)
    assert "action grip equals observation grip" in notes(lerobot("a", ["lift", "grip"], x, x))
    assert "equals" not in notes("a", "--shift=1")
    one = sets(f"demonstrations.path={table(rows=1)}")
    assert "only one row" in myna("run", "--learner=bc", *one, status=2).stderr


LFS = b"version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n"


@pytest.mark.parametrize(
    ("damage", "cause"), [(b"", "is empty"), (LFS, "Git LFS"), (b"PAR1{x", "damaged")]
)
@pytest.mark.parametrize(
    ("write", "file"),
    [
        (recordings.lerobot, "meta/info.json"),
        (recordings.lerobot, "data/chunk-000/file-001.parquet"),
        (recordings.imitation_folder, "data-00001-of-00002.arrow"),
        (recordings.imitation_folder, "state.json"),
        (None, "data/main_data.hdf5"),
        (None, "data/metadata.json"),
    ],
)
def test_a_refusal_inside_a_folder_names_the_file_and_its_cause(write, file, damage, cause):
    if write is None:
        myna("data", "convert", table(), "data")
    else:
        write(play())
    Path("data", file).write_bytes(damage)
    assert f"data/{file} " in refusal("data") and cause in refusal("data")


@pytest.mark.parametrize("version", [2, 3])
@pytest.mark.parametrize("codec", [None, "gzip"])
def test_zarrs_other_codecs_are_read_and_a_damaged_chunk_is_named(version, codec):
    named = {"id": codec} if version == 2 else {"name": codec, "configuration": {"level": 1}}
    path = recordings.zarr_folder(play(), version, compressors=codec and named)
    stored = zarr.open_group(path)["data/state"][:]
    np.testing.assert_array_equal(loaded(path)["observations"], stored)
    chunk = Path(path, "data/state", "1.0" if version == 2 else "c/1/0")
    chunk.write_bytes(chunk.read_bytes()[:-20])
    assert f"{chunk} is damaged" in refusal(path)
    chunk.unlink()
    assert "chunks of data/state" in notes(path)


def test_matlabs_cells_vectors_and_hdf5_files_are_read():
    x, u = noise(2, 9, 2)
    cells = {name: np.empty(2, object) for name in ("obs", "actions")}
    cells["obs"][:], cells["actions"][:] = [x[:7].T, x[7:].T], [u[:7].T, u[7:].T]
    scipy.io.savemat("cells.mat", cells)
    scipy.io.savemat("vectors.mat", {"obs_b": x[:, 0], "obs_a": x[:, 1:], "action": u})
    with h5py.File("new.mat", "w", userblock_size=512) as file:
        for name, array in (("obs", x), ("action", u)):
            file[name] = array.T
            file[name].attrs["MATLAB_class"] = np.bytes_("double")
    with Path("new.mat").open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")
    for name in ("cells.mat", "vectors.mat", "new.mat"):
        found = loaded(name)
        np.testing.assert_array_equal(np.c_[found["observations"], found["actions"]], np.c_[x, u])


def test_a_workbook_is_to_be_saved_as_csv():
    Path("d").mkdir()
    with zipfile.ZipFile("d/a.xlsx", "w") as book:
        book.writestr("[Content_Types].xml", "<Types/>")
    assert "Save it as CSV" in refusal("d/a.xlsx") and "d/a.xlsx is a workbook" in refusal("d")
    table("d/b.csv")
    assert "a.xlsx" in notes("d")


def test_a_packed_table_that_is_cut_off_or_huge_is_refused():
    packed = pa.compress(Path(table(rows=600)).read_bytes(), "gzip", asbytes=True)
    Path("a.csv.gz").write_bytes(packed[:-50])
    assert "cut off" in refusal("a.csv.gz")
    Path("a.csv.zst").write_bytes(pa.compress(b"1,2\n" * 10**6, "zstd", asbytes=True))
    assert "size_limit" in refusal("a.csv.zst", "--size-limit=0.001")


def left_out(**columns):
    """Returns how many of 1,200 steps a run leaves out."""
    options = sets(f"demonstrations.path={table(rows=1200, **columns)}", "learner.steps=1")
    found = re.search(
        r"left out: (\d+) of 1200", " ".join(as_json("run", "--learner=bc", *options)["warnings"])
    )
    return int(found[1]) if found else 0


@pytest.mark.parametrize("column", ["obs_v", "action_u"])
@pytest.mark.parametrize("rows", [[45, 310, 622, 1007], [205, 206, 207, 208]])
def test_spikes_of_graded_sizes_are_left_out(column, rows):
    x = np.sin(np.arange(1200))
    x[rows] = [7000, -800, 90, 12]
    assert left_out(**{column: x}) == 4
    assert f"line {rows[0] + 2}: column {column}" in notes("a.csv")


def test_a_regulators_large_values_and_rare_flags_are_kept():
    steps = np.arange(1200)
    crowded = np.repeat(np.exp(2 * noise(60, seed=4)), 20) * 0.4 ** (steps % 20)
    start, kick = np.sin(steps), np.sin(steps)
    start[200:204] = kick[205:209] = [900, 150, 30, 8]
    for columns in (
        {"obs_x": crowded, "action_u": -0.6 * crowded},
        {"obs_x": start},
        {"obs_x": kick, "action_u": np.cos(steps) - 0.8 * kick},
        {"obs_x": np.random.default_rng(5).standard_t(2, 1200)},
        {"obs_x": 1.0 * (steps % 400 == 7)},
    ):
        assert left_out(**columns) == 0
        assert "far from" not in notes("a.csv")


@pytest.mark.parametrize(
    ("code", "count", "dropped"),
    [(-999, 30, 30), (65535, 200, 200), (-9999, 470, 470), (4321, 200, 0), (4321, 5, 5)],
)
def test_a_repeated_far_value_is_noted_and_left_out_if_it_is_a_code_or_rare(code, count, dropped):
    u = noise(1200, seed=6)
    u[np.random.default_rng(7).permutation(1200)[:count]] = code
    assert left_out(action_u=u) == dropped
    assert f"so are {count - 1} more" in notes("a.csv")


def test_an_episode_of_nothing_but_codes_is_left_out_whole():
    assert left_out(obs_x=np.where(np.arange(1200) // 20 == 3, -9999, noise(1200, seed=6))) == 20


def test_packed_hdf5_arrays_are_unpacked():
    counts = np.arange(12, dtype="i2").reshape(6, 2)
    with h5py.File(write_hdf5("a.h5", {"obs": counts, "actions": counts[:, 0]}), "a") as file:
        file["obs"].attrs.update(scale_factor=[0.5, 0.25], add_offset=270)
        file["actions"].attrs["scale_factor"] = 0.125
    found = loaded("a.h5")
    np.testing.assert_array_equal(found["observations"], counts * [0.5, 0.25] + 270)
    np.testing.assert_array_equal(found["actions"], counts[:, :1] / 8)
    with h5py.File("a.h5", "a") as file:
        file["obs"].attrs["_FillValue"] = 7
    assert "row 3: column obs[1] is empty" in refusal("a.h5")


@pytest.mark.parametrize("lengths", [(5, 5, 5), (4, 5, 6)])
@pytest.mark.parametrize("prefix", ["", "*/"])
@pytest.mark.parametrize("group", ["trial{}", "day/{}", "data/demo_{}", "traj_{}"])
def test_groups_with_names_of_ones_own_are_episodes(group, prefix, lengths):
    x, u = noise(2, 15, 2)
    cuts = np.cumsum(lengths)[:-1]
    arrays = {
        f"{group.format(k)}/{name}": part
        for name, whole in (("pos", x), ("volts", u))
        for k, part in enumerate(np.split(whole, cuts))
    }
    path = write_hdf5("a.h5", arrays)
    found = loaded(path, f"--observations={prefix}pos", f"--actions={prefix}volts")
    np.testing.assert_array_equal(np.c_[found["observations"], found["actions"]], np.c_[x, u])
    assert np.flatnonzero(found["episode_starts"]).tolist() == [0, *cuts]


def test_two_arms_stay_side_by_side_and_numbered_demos_need_no_keys():
    arms = {f"{arm}/{name}": noise(9, 2) for arm in ("left", "right") for name in ("q", "u")}
    flags = write_hdf5("a.h5", arms), "--observations=*/q", "--actions=*/u"
    assert inspected(*flags)["action_size"] == 4
    assert "left and right were taken side by side" in notes(*flags)
    demos = {
        f"data/demo_{k}/{name}": noise(4 + k, 2) for k in (0, 1) for name in ("obs", "actions")
    }
    assert inspected(write_hdf5("a.h5", demos))["steps"] == 9


@pytest.mark.parametrize("extra", [0, 1])
@pytest.mark.parametrize(
    ("path", "save"),
    [
        ("a.npz", lambda path, arrays: np.savez(path, **arrays)),
        ("a.h5", write_hdf5),
        ("a.mat", scipy.io.savemat),
    ],
)
def test_stacked_episodes_are_read_without_their_padding(path, save, extra):
    x, u, lengths = noise(3, 7 + extra, 4), noise(3, 7, 2), np.array([7, 2, 5])
    save(path, {"obs": x, "actions": u})
    assert (inspected(path)["episodes"], inspected(path)["steps"]) == (3, 21)
    save(path, {"obs": x, "actions": u, "episode_lengths": lengths})
    found, real = loaded(path), np.arange(7) < lengths[:, None]
    np.testing.assert_array_equal(found["observations"], x[:, :7][real])
    np.testing.assert_array_equal(found["actions"], u[real])
    save(path, {"obs": x, "actions": u, "episode_lengths": lengths + 1})
    assert "from 1 to 7" in refusal(path)


def test_matlabs_episodes_are_not_taken_to_be_first_if_they_may_be_last():
    scipy.io.savemat("a.mat", {"obs": noise(9, 2, 3), "actions": noise(9, 2, 3)})
    assert "stacked = true" in refusal("a.mat")
    assert inspected("a.mat", "--format={name='matlab', stacked=true}")["episodes"] == 9


def test_dates_mark_episodes_and_partitions_and_records_are_tables():
    frame = pd.read_csv(table())
    expected = loaded("a.csv")
    times = pd.Timestamp("2023-12-31 23:59:59") + pd.to_timedelta(frame.index % 20 * 100, "ms")
    timed = frame.drop(columns="episode").assign(timestamp=times)
    timed.to_parquet("a.parquet")
    timed.to_csv("b.csv", index=False)
    frame.to_parquet("parts", partition_cols=["episode"])
    write_hdf5("a.h5", {"log": frame.to_records(index=False)})
    for path in ("a.parquet", "b.csv", "parts", "a.h5"):
        for name, array in loaded(path).items():
            np.testing.assert_allclose(array, expected[name], rtol=1e-12)
    frame.assign(day=1).to_parquet("days", partition_cols=["day"])
    assert "partitioned into folders such as day=1" in refusal("days")


@pytest.mark.parametrize("stem", ["obs", "state"])
@pytest.mark.parametrize("form", ["{}_{}_next", "{}_next_{}", "next_{}_{}", "{}_{}_prime"])
def test_next_observations_are_never_inputs(stem, form):
    x = noise(21, 2)
    frame = pd.DataFrame({f"{stem}_p": x[:-1, 0], f"{stem}_q": x[:-1, 1], "action": x[1:, 0] / 2})
    frame[form.format(stem, "q")] = x[1:, 1]
    frame.to_csv("some.csv", index=False)
    assert inspected("some.csv")["observations"] == [f"{stem}_p", f"{stem}_q"]
    assert f"not used: {form.format(stem, 'q')}" in notes("some.csv")
    frame[form.format(stem, "p")] = x[1:, 0]
    frame.to_csv("all.csv", index=False)
    for flags in ([], [f"--observations={stem}_*"]):
        found = loaded("all.csv", *flags)
        np.testing.assert_array_equal(found["observations"], x[:-1])
        np.testing.assert_array_equal(found["next_observations"], x[1:])
    both = f"--observations={stem}_p,{form.format(stem, 'p')}"
    assert inspected("all.csv", both)["observation_size"] == 2


def test_tianshous_names_are_known_and_a_next_waypoint_is_an_input():
    x, u, r = noise(11, 2), noise(10, 2, seed=1), noise(10, seed=2)
    found = loaded(write_hdf5("a.h5", {"obs": x[:-1], "obs_next": x[1:], "act": u, "rew": r}))
    np.testing.assert_array_equal(found["next_observations"], x[1:])
    np.testing.assert_array_equal(found["rewards"], r)
    assert "obs_next_gate" in inspected(table(obs_next_gate=noise(60)))["observations"]


def test_next_observations_may_be_empty_at_an_episodes_end():
    frame = pd.read_csv(table())
    shifted = frame.groupby("episode")[["obs_x", "obs_v"]].shift(-1).add_suffix("_next")
    frame.join(shifted).to_csv("b.csv", index=False)
    assert (inspected("b.csv")["steps"], inspected("b.csv")["observation_size"]) == (60, 2)


def test_files_in_other_units_are_not_pooled():
    def log(name, units):
        Path("logs", name).write_text(f"obs_p,action_v,spare\n{units}\n1.5,2.5,0\n0.5,3.5,1\n")

    Path("logs").mkdir()
    log("a.csv", "bar,deg,m"), log("b.csv", "[bar],degrees,ft")
    assert inspected("logs")["episodes"] == 2
    log("c.csv", "psi,deg,m")
    assert "c.csv has column obs_p in psi, but logs/a.csv has it in bar" in refusal("logs")


def test_a_conversion_keeps_the_names_of_indexed_columns():
    x = noise(60, 4)
    table(**dict(zip(["w[0]", "w[3]", "pwm[1]", "pwm[2]"], x.T, strict=True)))
    myna("data", "convert", "a.csv", "b.csv", "--observations=w[3],w[0]", "--actions=pwm[2],pwm[1]")
    found = inspected("b.csv")
    assert found["observations"] == ["obs_w_3", "obs_w_0"]
    assert found["actions"] == ["action_pwm_2", "action_pwm_1"]
    np.testing.assert_array_equal(loaded("b.csv")["actions"], x[:, [3, 2]])
    np.savez("c.npz", obs=x, actions=x[:, 0] / 2)
    myna("data", "convert", "c.npz", "c.csv", "--observations=obs[2],obs[0]")
    assert inspected("c.csv")["observations"] == ["obs_column_2", "obs_column_0"]


def test_actions_that_are_apart_must_be_of_the_same_steps():
    frame = pd.read_csv(table(time=np.arange(60) / 10))
    frame.drop(columns="action_u").to_csv("seen.csv", index=False)

    def acted(**columns):
        frame[["episode", "time", "action_u"]].assign(**columns).to_csv("did.csv", index=False)
        return "seen.csv", "--actions-path=did.csv"

    assert inspected(*acted(time=frame.time + 0.01))["episodes"] == 3
    assert "did.csv, line 2: column time differs by 2" in refusal(*acted(time=frame.time + 2))
    assert "1 of the 60 rows" in notes(*acted(time=frame.time + 0.07 * (frame.index == 5)))
    assert 'line 22: column episode is "2", but "1" in seen.csv' in refusal(
        *acted(episode=np.repeat([0, 2, 1], 20))
    )


def test_files_of_actions_go_with_their_namesakes():
    for folder, names in (("seen", "abc"), ("did", "acd"), ("other", "abd")):
        Path(folder).mkdir()
        for k, name in enumerate(names):
            np.save(f"{folder}/{name}.npy", noise(9, 2, seed=k + 10 * len(folder)))
    assert re.search(r"seen/b.npy with \S*did/c.npy", refusal("seen", "--actions-path=did"))
    assert re.search(r"seen/c.npy with \S*other/d.npy", notes("seen", "--actions-path=other"))


@pytest.mark.parametrize("attribute", ["missing_value", "_FillValue"])
def test_a_declared_missing_value_is_no_reading(attribute):
    x = noise(30, 2).astype("f4")
    x[7, 1] = -2.2
    with h5py.File(write_hdf5("a.h5", {"obs": x, "actions": noise(30, seed=1)}), "a") as file:
        file["obs"].attrs[attribute] = -2.2
    assert "row 7: column obs[1] is empty or NaN" in refusal("a.h5")


def test_a_mask_cuts_padding_and_a_tail_of_zeros_is_named():
    x, u = noise(2, 4, 20, 2)
    steps = np.arange(20)
    mask = np.array([steps < 20, steps < 6, steps < 0, steps >= 11])
    np.savez("a.npz", obs=x, actions=u, mask=mask)
    found = loaded("a.npz")
    np.testing.assert_array_equal(found["observations"], x[mask])
    np.testing.assert_array_equal(found["actions"], u[mask])
    assert "episode 2 (all masked)" in notes("a.npz")
    np.savez("a.npz", obs=x, actions=u, mask=mask & (steps != 3))
    assert "no step was cut" in notes("a.npz")
    x[0, 12:] = u[0, 12:] = 0
    assert "row 12: every observation and action is 0" in notes(
        write_hdf5("a.h5", {"obs": x[0], "actions": u[0]})
    )


def test_a_flag_that_stays_true_is_named_and_can_be_trimmed():
    frame = pd.read_csv(table()).drop(columns="episode")
    frame.assign(done=frame.index % 30 >= 26).to_csv("a.csv", index=False)
    assert "line 29: column done stays true" in notes("a.csv")
    found = inspected("a.csv", "--trim")
    assert (found["episodes"], found["steps"]) == (2, 54)


def test_time_may_be_a_duration_or_have_a_unit_or_an_offset():
    frame = pd.read_csv(table()).drop(columns="episode")
    elapsed = pd.to_timedelta(frame.index % 20 * 7000.5, "s")
    frame.assign(time=elapsed).to_parquet("a.parquet")
    frame.assign(time=elapsed).to_csv("a.csv", index=False)
    frame.assign(**{"Time [ms]": frame.index % 20}).to_csv("b.csv", index=False)
    for path in ("a.parquet", "a.csv", "b.csv"):
        assert inspected(path)["episodes"] == 3
    autumn = pd.date_range("2023-11-05", periods=60, freq="10min", tz="America/New_York")
    frame.assign(time=autumn).to_csv("c.csv", index=False)
    assert "goes back" not in notes("c.csv")
    frame.assign(time=autumn.tz_localize(None)).to_csv("c.csv", index=False)
    assert "goes back" in notes("c.csv")
