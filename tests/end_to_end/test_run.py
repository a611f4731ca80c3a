import os
import pty
import subprocess
import tomllib
from pathlib import Path

import pytest

from tests.end_to_end.program import MYNA, ROOT, TASK, as_json, log_of, myna, sets, small, untimed


def test_the_quickstart_learns_shows_progress_and_leaves_a_run_folder():
    done = myna("run", ROOT / "experiments/quickstart.toml")
    assert "100%" in done.stderr
    assert "the expert's" in done.stdout
    folder = Path("runs/quickstart")
    assert {path.name for path in folder.glob("[!.]*")} == {
        "config.toml",
        "log.jsonl",
        "result.json",
        "policy.safetensors",
        "checkpoint.safetensors",
    }
    result = as_json("run", folder / "config.toml", "--out", folder, "--resume")
    assert result["metrics"]["final_deviation"]["median"] < 0.868 / 3  # The paper's best at p = 3.
    assert result["cost"]["expert_queries"] == result["cost"]["environment_steps"] == 25000
    assert [line["round"] for line in log_of(folder)] == list(range(1, 26))


@pytest.mark.parametrize(("p", "target"), [(1, 0.08), (3, 0.29), (5, 0.41)])
def test_dagger_on_its_defaults_is_three_times_better_than_the_paper(p, target):
    result = as_json("run", *TASK, "--learner=dagger", *sets(f"system.p={p}"))
    assert result["cost"]["expert_trajectories"] == 250
    assert result["metrics"]["final_deviation"]["median"] <= target


@pytest.mark.parametrize(("name", "steps", "paper"), [("bc", 14400, 1.637), ("cmile", 7500, 1.115)])
def test_the_papers_settings_give_its_step_counts_and_its_error(name, steps, paper):
    result = as_json("run", ROOT / f"experiments/tunable_igs/{name}.toml")
    assert result["cost"]["optimizer_steps"] == steps
    assert result["metrics"]["final_deviation"]["median"] == pytest.approx(paper, rel=0.3)


@pytest.mark.parametrize("name", ["cmile_agg", "dagger"])
def test_the_papers_aggregating_runs_take_621_steps_for_each_epoch(name):
    file = ROOT / f"experiments/tunable_igs/{name}.toml"
    assert as_json("run", file, *sets("learner.epochs=1"))["cost"]["optimizer_steps"] == 621


@pytest.mark.parametrize("learner", ["bc", "dagger", "cmile"])
def test_the_saved_config_repeats_the_run_at_another_thread_count(learner):
    # A batch this large is split between threads.
    wide = sets("learner.batch_size=1024", "system.horizon=200")
    first = as_json(*small(learner), *wide, "--threads=1", "--out=a")
    again = as_json("run", "a/config.toml", "--threads=2", "--out=b")
    assert untimed(first) == untimed(again)
    for name in ("policy.safetensors", "config.toml"):
        assert Path("a", name).read_bytes() == Path("b", name).read_bytes()


def test_evaluating_along_the_way_gives_a_curve_and_changes_nothing_else():
    plain = as_json(*small(), "--out=a")
    myna(*small(), *sets("evaluation.every=2"), "--out=b")
    assert ["metrics" in line for line in log_of("b")] == [False, True, False, True]
    assert log_of("b")[-1]["metrics"] == plain["metrics"]
    assert Path("a/policy.safetensors").read_bytes() == Path("b/policy.safetensors").read_bytes()


def test_learners_at_one_seed_meet_the_same_system_and_test_starts():
    expert = as_json(*small("bc"))["expert_metrics"]
    assert as_json(*small("dagger"))["expert_metrics"] == expert
    assert as_json(*small("bc"), "--seed=1")["expert_metrics"] != expert


def test_each_run_without_out_gets_a_new_folder_and_resume_finds_its_own():
    first = as_json(*small(), "--seed=1")
    myna(*small(), "--seed=2")
    assert as_json(*small(), "--seed=1", "--resume") == first
    second = as_json(*small(), "--seed=2", "--resume")
    Path("runs/tunable_igs-cmile").rename("moved")
    assert as_json(*small(), "--seed=2", "--resume") == second
    Path("moved").rename("runs/tunable_igs-cmile")
    assert sorted(path.name for path in Path("runs").iterdir()) == [
        "tunable_igs-cmile",
        "tunable_igs-cmile-2",
    ]


@pytest.mark.parametrize("learner", ["bc", "dagger", "cmile"])
def test_any_learner_starts_from_a_saved_policy_named_relative_to_the_file(policy, learner):
    Path("in").mkdir()
    Path("in/start.safetensors").write_bytes(policy.read_bytes())
    Path("in/e.toml").write_text('seed = 3\npolicy.from = "start.safetensors"')
    frozen = [*small(learner)[1:], *sets("learner.learning_rate=1e-12")]
    result = as_json("run", "in/e.toml", *frozen, "--out=a")
    before = as_json("eval", policy, "--episodes=20")
    assert result["metrics"]["discrepancy"] == pytest.approx(
        before["metrics"]["discrepancy"], rel=1e-4
    )
    assert untimed(as_json("run", "a/config.toml")) == untimed(result)

    myna(*small(), "--out=other")
    Path("other/policy.safetensors").replace("in/start.safetensors")
    assert "policy.checksum" in myna("run", "a/config.toml", status=2).stderr


def test_a_file_saved_on_windows_in_other_letter_case_is_the_same_experiment():
    text = '[System]\nName = "Tunable_IGS"\nP = 2\n\n\n[policy]\nactivation = "ReLU"\n'
    Path("clean.toml").write_text(text.lower())
    Path("saved.toml").write_bytes(b"\xef\xbb\xbf" + text.replace("\n", " \r\n").encode())
    for name in ("clean", "saved"):
        myna("run", f"{name}.toml", *small()[2:])
    saved = Path("runs/saved/config.toml").read_text()
    assert saved == Path("runs/clean/config.toml").read_text()
    assert tomllib.loads(saved)["policy"]["activation"] == "relu"


def test_training_that_blows_up_fails_with_a_remedy_and_saves_no_policy():
    wild = sets("learner.learning_rate=1e38", "policy.activation=relu")
    assert "learning_rate" in myna(*small("bc"), *wild, "--out=a", status=1).stderr
    assert not Path("a/policy.safetensors").exists()


def test_a_terminal_gets_a_bar_with_the_time_left():
    screen, terminal = pty.openpty()
    subprocess.run([MYNA, *small()], stderr=terminal, stdout=subprocess.DEVNULL, check=True)
    shown = os.read(screen, 4096).decode()
    os.close(screen)
    os.close(terminal)
    assert "\r[" in shown
    assert " left" in shown
