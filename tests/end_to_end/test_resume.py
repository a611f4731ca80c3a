import signal
import subprocess
import time
from pathlib import Path

import pytest

from tests.end_to_end.program import (
    EVERYTHING,
    MYNA,
    as_json,
    contents,
    log_of,
    myna,
    sets,
    small,
    untimed,
)


def longer(learner):
    if learner in ("gail", "rl"):
        shown = ["--expert=zero", *sets("demonstrations.episodes=3")] if learner == "gail" else []
        sizes = sets("learner.rounds=30", "learner.optimizer.steps=32")
        return ["run", "--system=pendulum", f"--learner={learner}", *shown, *sizes]
    steps = {"bc": ["learner.steps=60000", "learner.holdout=0.1", "learner.patience=99"]}
    budget = steps.get(learner, ["learner.steps=1500", "learner.final_steps=1500"])
    return [*small(learner), *sets("learner.trajectories=40", "learner.rounds=40", *budget)]


def start_and_wait(arguments, rounds):
    """Starts a run in the folder "b", and returns once it has logged that many rounds."""
    process = subprocess.Popen(
        [MYNA, *arguments, "--out=b", "--resume"],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    log = Path("b/log.jsonl")
    while not log.exists() or log.read_text().count("\n") < rounds:
        assert process.poll() is None
        time.sleep(0.001)
    return process


@pytest.mark.parametrize(
    ("learner", "options"),
    [
        ("bc", []),
        ("dagger", []),
        ("cmile", []),
        ("rl", []),
        ("gail", ["learner.reward=neural"]),
        ("bc", EVERYTHING),
        ("bc", ["learner.certificate=neural"]),
        ("cmile", [*EVERYTHING, "learner.trust_region=explicit", "learner.steps=300"]),
    ],
)
def test_a_run_that_is_killed_and_resumed_equals_an_unbroken_one(learner, options):
    arguments = [*longer(learner), *sets(*options)]
    unbroken = as_json(*arguments, "--out=a")
    for rounds, number in ((2, signal.SIGKILL), (7, signal.SIGINT), (12, signal.SIGKILL)):
        process = start_and_wait(arguments, rounds)
        process.send_signal(number)
        assert process.wait() == -number
        assert not Path("b/result.json").exists()
    first_lines = log_of("b")[:7]

    assert untimed(as_json(*arguments, "--out=b", "--resume")) == untimed(unbroken)
    assert Path("a/policy.safetensors").read_bytes() == Path("b/policy.safetensors").read_bytes()
    assert list(map(untimed, log_of("b"))) == list(map(untimed, log_of("a")))
    assert log_of("b")[:7] == first_lines  # The clock readings show that these did not run again.


def test_a_folder_in_use_is_refused():
    process = start_and_wait(longer("dagger"), 1)
    process.send_signal(signal.SIGSTOP)
    try:
        assert "in use" in myna(*longer("dagger"), "--out=b", "--resume", status=2).stderr
    finally:
        process.kill()
        process.wait()


@pytest.mark.parametrize(
    ("extra", "cause"),
    [
        ([], "--resume"),
        (["--seed=1"], "seed differs"),
        (["--resume", *sets("learner.alpha=0.3")], "learner.alpha differs"),
    ],
)
def test_a_folder_that_holds_a_run_is_never_overwritten(extra, cause):
    myna(*small(), "--out=a")
    before = contents("a")
    assert cause in myna(*small(), "--out=a", *extra, status=2).stderr
    assert contents("a") == before


@pytest.mark.parametrize("name", ["policy.safetensors", "result.json", "config.toml"])
def test_files_that_myna_did_not_write_are_never_overwritten(name):
    Path(name).write_text("mine")
    myna(*small(), "--out=.", "--resume", status=2)
    assert contents(".") == {Path(name): b"mine"}


def test_editing_the_saved_config_cannot_pass_one_run_off_as_another():
    myna(*small(), "--out=a")
    config = Path("a/config.toml")
    config.write_text(config.read_text().replace("alpha = 0.5", "alpha = 0.2"))
    assert "other options" in myna("run", config, "--out=a", "--resume", status=2).stderr


def test_a_damaged_checkpoint_is_named_and_the_run_can_go_on_without_it():
    result = as_json(*small(), "--out=a")
    Path("a/result.json").unlink()
    checkpoint = Path("a/checkpoint.safetensors")
    checkpoint.write_bytes(checkpoint.read_bytes()[:-9])
    assert (
        "checkpoint.safetensors is cut off"
        in myna(*small(), "--out=a", "--resume", status=2).stderr
    )
    checkpoint.unlink()
    assert untimed(as_json(*small(), "--out=a", "--resume")) == untimed(result)


def test_resuming_a_finished_run_needs_no_checkpoint_and_restores_a_lost_policy():
    result = as_json(*small(), "--out=a")
    policy = Path("a/policy.safetensors").read_bytes()
    Path("a/policy.safetensors").unlink()
    myna(*small(), "--out=a", "--resume")
    assert Path("a/policy.safetensors").read_bytes() == policy
    Path("a/checkpoint.safetensors").write_text("lost")
    assert untimed(as_json(*small(), "--out=a", "--resume")) == untimed(result)
