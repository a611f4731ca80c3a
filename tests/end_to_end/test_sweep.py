import os
import signal
import subprocess
import time
import tomllib
from pathlib import Path

import numpy as np
import pytest

from tests.end_to_end.program import MYNA, ROOT, as_json, myna, sets
from tests.end_to_end.studies import (
    AWKWARD,
    EXPERIMENT,
    awkward_study,
    results,
    study,
    summary,
    untimed_summary,
)

SLOW = ["sweep", "study.toml", *sets("learner.steps=150000", "learner.rounds=50")]


def start(*arguments):
    return subprocess.Popen(
        [MYNA, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )


def wait_for(condition, process):
    while not condition():
        assert process.poll() is None
        time.sleep(0.002)


def test_a_cell_is_the_run_that_myna_run_gives():
    assert "final_deviation, across seeds" in myna("sweep", study()).stdout
    rows = summary("runs/study")
    assert [(row["system.p"], row["seed"]) for row in rows] == [(p, s) for s in "012" for p in "13"]
    alone = as_json("run", "base.toml", "--seed=2", *sets("system.p=3"))
    assert float(rows[5]["final_deviation.median"]) == alone["metrics"]["final_deviation"]["median"]


def test_only_what_is_missing_or_changed_is_run():
    myna("sweep", study(), "--out=a")
    first = results("a")
    myna(
        "sweep",
        study("seeds = [0, 1, 2, 7]\n[axes]\nsystem.p = [3, 2, 1]\nlearner.steps = [50]"),
        "--out=a",
    )
    assert len(results("a")) == len(summary("a")) == 12
    assert results("a").items() >= first.items()

    Path("base.toml").write_text(EXPERIMENT.replace("[8]", "[9]"))
    myna("sweep", "study.toml", "--out=a")
    assert len(results("a")) == 24
    assert not {row["folder"] for row in summary("a")} & {path.parent.name for path in first}


def test_changed_data_is_never_taken_for_the_old():
    Path("s.toml").write_text(
        'set = { learner = { name = "bc", steps = 9 }, demonstrations.path = "d.csv" }'
    )
    for count, last in enumerate("56", 1):
        Path("d.csv").write_text(f"obs,action\n1,0.5\n2,1.5\n3,2.{last}\n")
        myna("sweep", "s.toml", "--out=a")
        assert len(results("a")) == count


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("axes.system.p = [1, -3]", "In the cell with system.p = -3 and seed 0: study.toml:2"),
        ("axes.'learner.stpes' = [1]", 'Did you mean "steps"'),
        ("axes.system.p = 3", "must be a list of values"),
        ("axes.system.p = [1, 1]", "has a value twice"),
        ("seeds = [1, 1]", "different seeds"),
        ("seds = 3", 'Did you mean "seeds"'),
        ("seeds = 1000000\naxes.system.p = [1, 2]", "the limit is a million"),
        ("report.metrics = ['final_deviaton']", 'Did you mean "final_deviation"'),
        ("report.metrics = ['cost.secnds']", 'Did you mean "cost.seconds"'),
        ("set.seed = 7", "cannot be set in a study"),
        ("report.budget = 'system.p'", "needs a budget"),
    ],
)
def test_every_cell_is_checked_before_any_runs(text, message):
    assert message in myna("sweep", study(text), status=2).stderr
    assert not Path("runs").exists()


def test_shards_and_two_sweeps_at_once_give_what_a_plain_sweep_does():
    myna("sweep", study("seeds = 20\naxes.system.p = [1, 3]"), "--out=plain")
    for shard, count in ((2, 13), (3, 26), (1, 40)):
        myna("sweep", "study.toml", "--out=shards", f"--shard={shard}/3")
        assert abs(len(results("shards")) - count) <= 1
    twins = [start("sweep", "study.toml", "--out=twice") for _ in range(2)]
    assert [twin.wait() for twin in twins] == [0, 0]
    assert untimed_summary("shards") == untimed_summary("twice") == untimed_summary("plain")


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT])
def test_a_sweep_that_is_stopped_carries_on_to_the_same_figures(number):
    study("seeds = 4")
    myna(*SLOW, "--out=plain")
    sweep = start(*SLOW, "--out=a")
    wait_for(
        lambda: results("a") and len(list(Path("a").glob("*/checkpoint*"))) > len(results("a")),
        sweep,
    )
    sweep.send_signal(number)
    assert sweep.wait() == -number
    assert len(results("a")) < 4
    assert not list(Path("a").glob("*/failure.txt"))
    myna(*SLOW, "--out=a")
    assert untimed_summary("a") == untimed_summary("plain")


def test_a_cell_that_fails_or_crashes_is_counted_and_stops_no_other():
    study("axes.learner.learning_rate = [0.003, 0.001, 1e38]")
    sweep = start(*SLOW, "--out=a", "--jobs=1")
    children = Path(f"/proc/{sweep.pid}/task/{sweep.pid}/children")
    wait_for(lambda: list(Path("a").glob("*/log.jsonl")), sweep)
    os.kill(int(children.read_text()), signal.SIGSEGV)
    assert sweep.wait() == 1
    rows = summary("a")
    assert [row["status"] for row in rows] == ["failed", "done", "failed"]
    assert "Segmentation fault" in rows[0]["failure"]
    assert "Training diverged" in rows[2]["failure"]

    again = as_json(*SLOW, "--out=a", status=1)
    assert (again["done"], again["failed"], again["groups"][2]["failed"]) == (2, 1, 1)


def test_cells_that_share_an_expert_train_it_once():
    Path("s.toml").write_text(
        """seeds = 4
        [set]
        system = "cart_pole"
        expert = { name = "trained", seed = 0, learner.rounds = 3 }
        learner = { name = "bc", trajectories = 2, steps = 9 }"""
    )
    myna("sweep", "s.toml", "--out=a")
    assert (
        sum("%  the expert: " in path.read_text() for path in Path("a").glob("*/output.txt")) == 1
    )
    cell = next(iter(results("a"))).parent
    assert as_json("run", cell / "config.toml")["metrics"] == as_json("eval", cell)["metrics"]


@pytest.mark.filterwarnings("ignore")
def test_the_statistics_match_numpys_and_rliables():
    from rliable import library, metrics

    text = "seeds = 22\nvariants = { a = {}, b.learner.steps = 300 }\n"
    text += "axes.learner.trajectories = [2, 4, 16]"
    found = as_json("sweep", study(text), "--out=a")
    values = np.array([float(row["final_deviation.median"]) for row in summary("a")]).reshape(
        22, 2, 3
    )
    for group, column in zip(found["groups"], values.reshape(22, 6).T, strict=True):
        ours = group["metrics"]["final_deviation"]
        assert [ours["p20"], ours["median"], ours["p80"]] == pytest.approx(
            np.percentile(column, [20, 50, 80])
        )
        point, interval = library.get_interval_estimates(
            {"": column[:, None]}, lambda x: np.array([metrics.aggregate_iqm(x)]), reps=3000
        )
        assert ours["iqm"]["value"] == pytest.approx(point[""][0])
        assert [ours["iqm"]["low"], ours["iqm"]["high"]] == pytest.approx(
            interval[""].ravel(), abs=0.12 * np.ptp(interval[""])
        )

    differences = values[:, 1, 0] - values[:, 0, 0]
    first = found["comparisons"][0]
    assert (first["pairs"], first["lower"]) == (22, (differences < 0).sum())
    assert first["difference"]["value"] == pytest.approx(np.median(differences))
    exponent = found["scalings"][1]["exponent"]
    slope = np.polyfit(np.log([2, 4, 16]), np.log(np.median(values[:, 1], axis=0)), 1)[0]
    assert exponent["low"] < exponent["value"] == pytest.approx(slope)
    assert exponent["value"] < exponent["high"]


def test_a_score_runs_from_random_actions_to_the_expert():
    task = [
        "run",
        "--system=cart_pole",
        "--expert=trained",
        "--learner=bc",
        *sets("learner.trajectories=1"),
    ]
    result = as_json(*task, *sets("learner.steps=1"))
    policy, expert, chance = (
        result[k]["return"]["mean"] for k in ("metrics", "expert_metrics", "random_metrics")
    )
    assert 17 < chance < 28  # Gymnasium's own sampler gives 22.
    assert result["score"] == pytest.approx((policy - chance) / (expert - chance))


def test_names_stay_text_in_the_summary_and_in_folders():
    myna("sweep", awkward_study(), "--out=a")
    assert summary("a")[2]["variant"] == "'" + AWKWARD
    assert all(set(row["folder"]).isdisjoint("=<'\" $/") for row in summary("a"))


@pytest.mark.parametrize(
    "path", sorted(ROOT.glob("experiments/studies/*.toml")), ids=lambda p: p.stem
)
def test_every_shipped_study_is_valid(path):
    found = as_json("sweep", path, "--shard=999999/999999", "--seeds=1")
    assert found["missing"] == found["cells"] > 1


def test_a_cell_runs_the_values_that_it_is_labelled_with():
    name = study(
        "[axes]\n'learner.trajectories' = [2, 4]\nlearner = [{ name = 'dagger', steps = 5 }]"
    )
    myna("sweep", name, "--out=a")
    for row in summary("a"):
        config = tomllib.loads(Path("a", row["folder"], "config.toml").read_text())
        assert config["learner"]["trajectories"] == int(row["learner.trajectories"])
    assert "overrides it" in myna("sweep", name, *sets("learner.trajectories=3"), status=2).stderr
    assert "Give its seeds" in myna("sweep", name, *sets("seed=3"), status=2).stderr


def test_settings_that_are_one_experiment_and_figures_that_no_run_has_are_named():
    text = "variants = { a = {}, b.learner.steps = 50 }\n"
    text += "report.metrics = ['random.final_deviation.mdian', 'diverged']"
    warnings = as_json("sweep", study(text))["warnings"]
    first, second = (warning for warning in warnings if "falls far short" not in warning)
    assert "(a) and (b) are one experiment" in first
    assert 'Did you mean "random.final_deviation.median"' in second


def test_the_summary_follows_the_study_before_its_cells_have_run():
    myna("sweep", study("axes.system.p = [1]"), "--out=a")
    name = study("axes.system.p = [2]")
    myna("sweep", name, "--out=a", "--slurm", status=1, env={"PATH": ""})
    assert [(row["system.p"], row["status"]) for row in summary("a")] == [("2", "missing")]
    assert "--jobs" in myna("sweep", name, "--slurm", "--sbatch=--array=0-3%2", status=2).stderr


def test_there_is_no_score_where_random_actions_blow_up():
    changes = sets("learner.trajectories=4", "learner.rounds=2", "learner.epochs=2")
    result = as_json("run", ROOT / "experiments/lq/cmile.toml", *changes)
    assert result["random_metrics"]["goal_error"]["median"] > 1e6
    assert result["score"] is None


def test_no_budget_is_given_for_an_error_that_grows():
    text = "axes.system.horizon = [2, 20]\nreport.budget = 'system.horizon'"
    (scaling,) = as_json("sweep", study(text))["scalings"]
    assert scaling["exponent"]["value"] > 0
    assert scaling["needed"]["value"] is None
