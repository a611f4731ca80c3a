"""Demonstrations played in Gymnasium, and the files that other tools would save them in."""

import json
from pathlib import Path

import gymnasium
import h5py
import numpy as np
import pyarrow as pa
import pyarrow.parquet

from tests.end_to_end.program import as_json, myna

CONTROLLERS = {
    "MountainCar-v0": lambda x: 2 * int(x[1] >= 0),
    "CartPole-v1": lambda x: int(np.dot([0.1, 0.3, 3, 1], x) > 0),
    "Pendulum-v1": lambda x: np.float32([np.clip(x[2] * (0.9 - x[0]) - 3 * x[1], -2, 2)]),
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


WRITERS = [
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
