"""Demonstrations played in Gymnasium, and the files that other tools would save them in."""

import gzip
import json
import shutil
from pathlib import Path

import gymnasium
import h5py
import numpy as np
import pyarrow as pa
import pyarrow.parquet
import scipy.io
import zarr

from tests.end_to_end.program import as_json, myna

CONTROLLERS = {
    "MountainCar-v0": lambda x: 2 * int(x[1] >= 0),
    "CartPole-v1": lambda x: int(np.dot([0.1, 0.3, 3, 1], x) > 0),
    "Pendulum-v1": lambda x: np.float32([np.clip(x[2] * (0.9 - x[0]) - 3 * x[1], -2, 2)]),
    "Reacher-v5": lambda x: np.float32(np.sin([50, 70] * x[6:8] + 1) / 4 - x[6:8] / 20),
    "Acrobot-v1": lambda x: 2 * int(x[5] > 2 * x[4]),
}


def play(task="MountainCar-v0", count=3, **options):
    """Returns episodes as dicts of obs (with one more row), acts, rews and terminated."""
    env, episodes = gymnasium.make(task, **options), []
    for seed in range(count):
        obs, acts, rews, terminated, truncated = [env.reset(seed=seed)[0]], [], [], False, False
        while not (terminated or truncated):
            acts.append(CONTROLLERS[task](obs[-1]))
            after, reward, terminated, truncated, _ = env.step(acts[-1])
            obs.append(after)
            rews.append(reward)
        episodes.append(
            {
                "obs": np.array(obs),
                "acts": np.array(acts),
                "rews": np.array(rews),
                "terminated": terminated,
            }
        )
    return episodes


def flat(episodes):
    """D4RL's arrays."""
    ends = [np.arange(len(e["acts"])) == len(e["acts"]) - 1 for e in episodes]
    return {
        "observations": np.concatenate([e["obs"][:-1] for e in episodes]),
        "next_observations": np.concatenate([e["obs"][1:] for e in episodes]),
        "actions": np.concatenate([e["acts"] for e in episodes]),
        "rewards": np.concatenate([e["rews"] for e in episodes]),
        "terminals": np.concatenate(
            [end & e["terminated"] for end, e in zip(ends, episodes, strict=True)]
        ),
        "timeouts": np.concatenate(
            [end & (not e["terminated"]) for end, e in zip(ends, episodes, strict=True)]
        ),
    }


def episode_numbers(episodes):
    return np.concatenate([np.full(len(e["acts"]), k) for k, e in enumerate(episodes)])


def loaded(path, *flags):
    """Returns what Myna reads from a file, in D4RL's arrays, by way of its npz."""
    myna("data", "convert", path, "loaded.npz", "--force", *flags)
    with np.load("loaded.npz") as file:
        return dict(file)


def inspected(path, *flags):
    return as_json("data", "inspect", path, *flags)


def refusal(path, *flags):
    return myna("data", "inspect", path, *flags, status=2).stderr


def notes(path, *flags):
    return " ".join(inspected(path, *flags)["notes"])


def write_hdf5(path, arrays):
    with h5py.File(path, "w") as file:
        for name, array in arrays.items():
            file.create_dataset(name, data=array, compression="gzip" if np.ndim(array) else None)
    return path


def d4rl(episodes):
    arrays = flat(episodes)
    extras = {
        "infos/qpos": arrays["observations"],
        "metadata/weights": np.ones((3, 5)),
        "metadata/algorithm": "sac",
    }
    return write_hdf5("data.hdf5", {**arrays, "rewards": arrays["rewards"][:, None], **extras})


def d4rl_without_timeouts(episodes):
    arrays = flat(episodes)
    del arrays["timeouts"]
    np.savez("data.npz", **{name: np.asfortranarray(a.astype(">f8")) for name, a in arrays.items()})
    return "data.npz"


def d3rlpy(episodes):
    arrays = flat(episodes)
    del arrays["next_observations"]
    ends = arrays["terminals"] | arrays.pop("timeouts")
    twice = arrays["terminals"] | np.roll(arrays["terminals"], -1)
    return write_hdf5(
        "data.h5", {**arrays, "terminals": np.float32(twice), "episode_terminals": np.float32(ends)}
    )


def robomimic(episodes):
    arrays = {"mask/valid": np.array([b"demo_1", b"demo_10"])}
    for k, e in enumerate(episodes):
        steps = len(e["acts"])
        parts = {
            "actions": e["acts"].reshape(steps, -1),
            "rewards": e["rews"],
            "dones": np.ones(steps),
            "states": np.zeros(0),
            "obs/image": np.zeros((steps, 2, 2, 3), "u1"),
        }
        for group, obs in (("obs", e["obs"][:-1]), ("next_obs", e["obs"][1:])):
            parts |= {f"{group}/first": obs[:, :1], f"{group}/rest": obs[:, 1:]}
        arrays |= {f"data/demo_{k}/{name}": array for name, array in parts.items()}
    return write_hdf5("data.hdf5", arrays)


def stable_baselines(episodes):
    arrays = flat(episodes)
    starts = np.diff(episode_numbers(episodes), prepend=-1) > 0
    returns = [e["rews"].sum() for e in episodes]
    np.savez(
        "data.npz",
        obs=arrays["observations"],
        actions=arrays["actions"].reshape(len(starts), -1),
        rewards=arrays["rewards"],
        episode_starts=starts,
        episode_returns=returns,
    )
    return "data.npz"


def imitation_npz(episodes):
    joined = {key: np.concatenate([e[key] for e in episodes]) for key in ("obs", "acts", "rews")}
    infos = np.array([{}] * len(joined["acts"]))
    indices = np.cumsum([len(e["acts"]) for e in episodes[:-1]])
    np.savez_compressed(
        "data.npz", **joined, infos=infos, terminal=[True] * len(episodes), indices=indices
    )
    return "data.npz"


def imitation_table(episodes):
    columns = {key: [e[key].tolist() for e in episodes] for key in ("obs", "acts", "rews")}
    return pa.table(
        {
            **columns,
            "infos": [["{}"] * len(e["acts"]) for e in episodes],
            "terminal": [True] * len(episodes),
        }
    )


def imitation_folder(episodes):
    Path("data").mkdir()
    table, names = (
        imitation_table(episodes),
        ["data-00000-of-00002.arrow", "data-00001-of-00002.arrow"],
    )
    for name, part in zip(names, (table[:1], table[1:]), strict=True):
        with pa.ipc.new_stream(f"data/{name}", table.schema) as stream:
            stream.write(part)
    Path("data/state.json").write_text(
        json.dumps({"_data_files": [{"filename": name} for name in names]})
    )
    return "data"


def imitation_parquet(episodes):
    pa.parquet.write_table(imitation_table(episodes), "data.parquet")
    return "data.parquet"


def lerobot(episodes):
    arrays, numbers = flat(episodes), episode_numbers(episodes)
    size = arrays["observations"].shape[1]
    table = pa.table(
        {
            "observation.state": pa.FixedSizeListArray.from_arrays(
                arrays["observations"].ravel(), size
            ),
            "observation.effort": np.ones(len(numbers)),
            "observation.images.top": [{"bytes": b"", "path": "a.png"}] * len(numbers),
            "action": arrays["actions"].reshape(len(numbers), -1).tolist(),
            "next.reward": arrays["rewards"],
            "episode_index": numbers,
        }
    )
    for folder in ("data/meta", "data/data/chunk-000"):
        Path(folder).mkdir(parents=True)
    for k, part in enumerate((table.filter(numbers < 2), table.filter(numbers >= 2))):
        pa.parquet.write_table(part, f"data/data/chunk-000/file-{k:03}.parquet")
    Path("data/meta/info.json").write_text(
        json.dumps({"codebase_version": "v3.0", "total_frames": len(numbers)})
    )
    return "data"


def parquet(episodes):
    arrays = flat(episodes)
    labels = pa.array([f"run {k}" for k in episode_numbers(episodes)]).dictionary_encode()
    seen = {f"obs_{j}": column for j, column in enumerate(arrays["observations"].T)}
    pa.parquet.write_table(
        pa.table(
            {
                "episode": labels,
                **seen,
                "action": arrays["actions"].ravel(),
                "reward": arrays["rewards"],
            }
        ),
        "data.parquet",
        row_group_size=50,
    )
    return "data.parquet"


def csv_folder(episodes):
    Path("data").mkdir()
    Path("data/README.txt").write_text("Recorded in 2024.")
    for k, e in enumerate(episodes):
        names = [f"obs_{j}" for j in range(e["obs"].shape[1])]
        np.savetxt(
            f"data/run_{k}.txt",
            np.c_[e["obs"][:-1], e["acts"], e["rews"]],
            header=" ".join([*names, "action", "reward"]),
        )
    return "data"


def d3rlpy_2(episodes):
    """With observations that are a tuple."""
    arrays = {
        "columns": [b"observations", b"actions", b"rewards", b"terminated"],
        "num_episodes": len(episodes),
        "version": "2.1",
    }
    for k, e in enumerate(episodes):
        arrays |= {
            f"observations_{k}_0": e["obs"][:-1, :1],
            f"observations_{k}_1": e["obs"][:-1, 1:],
            f"actions_{k}": e["acts"].reshape(len(e["acts"]), -1),
            f"rewards_{k}": e["rews"][:, None],
            f"terminated_{k}": e["terminated"],
        }
    return write_hdf5("data.h5", arrays)


def maniskill(episodes):
    """Its observations' members are stored in another order than that of their names."""
    with h5py.File("data.h5", "w") as file:
        for k, e in enumerate(episodes):
            arrays, group = flat([e]), file.create_group(f"traj_{k}", track_order=True)
            seen = group.create_group("obs", track_order=True)
            seen["extra"], seen["agent"] = e["obs"][:, :1], e["obs"][:, 1:]
            seen["sensor_data/top/depth"] = np.zeros((len(e["obs"]), 4, 4, 1), "u2")
            group["actions"], group["rewards"] = e["acts"], e["rews"]
            group["terminated"] = arrays["terminals"] | np.roll(arrays["terminals"], -1)
            group["truncated"] = arrays["timeouts"]
    return "data.h5"


def hdf5_groups(episodes):
    parts = {"obs": "obs", "actions": "acts", "rewards": "rews"}
    return write_hdf5(
        "data.h5",
        {f"runs/take{k}/{a}": e[b] for k, e in enumerate(episodes) for a, b in parts.items()},
    )


def numbered_arrays(episodes):
    np.savez(
        "data.npz",
        **{f"{key}_{k}": e[key] for k, e in enumerate(episodes) for key in ("obs", "acts", "rews")},
    )
    return "data.npz"


def zarr_folder(episodes, version=3, **options):
    arrays, root = flat(episodes), zarr.open_group("data.zarr", mode="w", zarr_format=version)
    for name, array in {
        "data/state": arrays["observations"],
        "data/action": arrays["actions"],
        "data/reward": arrays["rewards"],
        "data/img": np.zeros((len(arrays["actions"]), 2, 2, 3), "u1"),
        "meta/episode_ends": np.cumsum([len(e["acts"]) for e in episodes]),
    }.items():
        root.create_array(name, data=array, chunks=(97, *[2] * (array.ndim - 1)), **options)
    return "data.zarr"


def zarr_zip(episodes):
    blosc = {"id": "blosc", "cname": "zstd", "shuffle": 2}
    folder = zarr_folder(episodes, 2, compressors=blosc, order="F")
    return shutil.make_archive("data.zarr", "zip", base_dir=folder)


def matlab(episodes):
    """With a column for each step."""
    arrays = flat(episodes)
    scipy.io.savemat("data.mat", {"log": {k: a.T for k, a in arrays.items()}}, do_compression=True)
    return "data.mat"


def matlab_structures(episodes):
    runs = np.empty(len(episodes), [("obs", object), ("acts", object), ("rews", object)])
    for k, e in enumerate(episodes):
        runs[k] = (e["obs"], e["acts"], e["rews"])
    scipy.io.savemat("data.mat", {"runs": runs, "gain": 2.0, "author": "nobody"})
    return "data.mat"


def packed_tables(episodes):
    for k, file in enumerate(Path(csv_folder(episodes)).glob("run_*")):
        text = file.read_bytes()
        packed = gzip.compress(text) if k % 2 else pa.compress(text, "zstd", asbytes=True)
        file.with_suffix(".txt.gz" if k % 2 else ".txt.zst").write_bytes(packed)
        file.unlink()
    return "data"


WRITERS = [
    d3rlpy_2,
    maniskill,
    hdf5_groups,
    numbered_arrays,
    zarr_folder,
    zarr_zip,
    matlab,
    matlab_structures,
    packed_tables,
    d4rl,
    d4rl_without_timeouts,
    d3rlpy,
    robomimic,
    stable_baselines,
    imitation_npz,
    imitation_folder,
    imitation_parquet,
    lerobot,
    parquet,
    csv_folder,
]
