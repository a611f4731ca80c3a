import io
import subprocess
import tomllib
import zlib

import numpy as np
import pytest
from safetensors import safe_open
from safetensors.numpy import load_file

from tests.end_to_end.program import MYNA, as_json, myna, sets

ROWS = "0.5,-1.25,2\n0,0,1e-3\n"


def metadata(file):
    with safe_open(file, "np") as opened:
        return opened.metadata()


def reference_actions(file, observations):
    """Follows docs/files.md, with the safetensors library and NumPy."""
    tensors = load_file(file)
    total = 0
    for k, weight in enumerate(tomllib.loads(metadata(file)["config"])["policy"]["weights"]):
        own = {name.removeprefix(f"members.{k}."): value for name, value in tensors.items()}
        x = (observations - own["input_mean"]) / own["input_scale"]
        for layer in range(3):
            x = (np.tanh(x) if layer else x) @ own[f"layers.{layer}.weights"] + own[
                f"layers.{layer}.bias"
            ]
        total += weight * (x * own["output_scale"] + own["output_mean"])
    return total


def test_act_matches_an_independent_reading_of_the_file(policy):
    observations = np.random.default_rng(0).normal(size=(30000, 3))  # More than one block of input.
    text = io.StringIO()
    np.savetxt(text, observations, delimiter=",")
    actions = np.loadtxt(
        io.StringIO(myna("act", policy, stdin=text.getvalue()).stdout), delimiter=","
    )
    np.testing.assert_allclose(actions, reference_actions(policy, observations), atol=1e-5)


def test_the_file_records_its_format_checksum_and_origin(policy):
    found = metadata(policy)
    data = b"".join(value.tobytes() for _, value in sorted(load_file(policy).items()))
    assert (found["format"], found["version"]) == ("myna-policy", "1")
    assert found["crc32"] == f"{zlib.crc32(data):08x}"
    assert tomllib.loads(found["config"])["trained_with"]["system"]["seed"] == 3


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff0.5,-1.25,2\r\n0,0,1e-3\r\n",
        "0,5;-1,25;2\n0;0;1E-03",
        "0.5\t-1.25\t+2\n\n0\t0\t0,001\n\n",
        "0.5,-1.25,2\r0,0,1e-3\r",
        "  0.5  -1.25 2\n0 0 .001\n",
        '"0.5", "-1.25", "2",\n0 , 0 , 1e-3,\n',
    ],
)
def test_rows_as_people_save_them_give_the_same_actions(policy, saved):
    assert myna("act", policy, stdin=saved).stdout == myna("act", policy, stdin=ROWS).stdout


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x,y,z\n1,2,3\n", "no header"),
        ("1,2,3\n\n1,2\n", "stdin:3: the row has 2 numbers, but the policy takes 3"),
        ("1,2,3\n,,\n", "stdin:2: column 1"),
        ("1,,3\n", "stdin:1: column 2"),
        ("1,2,nan\n", "stdin:1: column 3"),
        ("1,2,1e39\n", "stdin:1: column 3"),
        ("1,2,3x\n", "stdin:1: column 3"),
    ],
)
def test_a_bad_row_is_named(policy, text, cause):
    done = myna("act", policy, stdin=text, status=2)
    assert cause in done.stderr
    assert done.stdout == ""


def test_act_answers_each_row_as_it_arrives(policy):
    expected = myna("act", policy, stdin=ROWS).stdout.splitlines(keepends=True)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([MYNA, "act", policy], **pipes) as process:
        for row, action in zip(ROWS.splitlines(), expected, strict=True):
            print(row, file=process.stdin, flush=True)
            assert process.stdout.readline() == action


def test_eval_in_a_new_process_repeats_the_runs_metrics(policy):
    stored = as_json("run", policy.parent / "config.toml", "--out", policy.parent, "--resume")
    assert as_json("eval", policy.parent, "--episodes=20")["metrics"] == stored["metrics"]


def test_eval_with_another_seed_redraws_the_episodes_but_not_the_system(policy):
    def loss(*arguments):
        return as_json("eval", policy, *arguments)["metrics"]["imitation_loss"]["mean"]

    assert loss("--seed=9") != loss()
    assert loss(*sets("system=tunable_igs")) == loss()
    assert loss("--seed=9") == loss("--seed=9", *sets("system.seed=3"))
    assert loss("--seed=9") != loss("--seed=9", *sets("system.seed=9"))


def test_eval_of_a_folder_scores_as_the_run_did():
    scoring = ["evaluation.sample=true", "evaluation.episodes=7", "evaluation.metrics=['survival']"]
    result = as_json(
        "run", "--system=cart_pole", "--learner=rl", *sets("learner.rounds=1", *scoring), "--out=a"
    )
    assert as_json("eval", "a")["metrics"] == result["metrics"]
    assert as_json("eval", "a", "--episodes=3")["episodes"] == 3
    assert (
        as_json("eval", "a/policy.safetensors")["metrics"]["survival"]
        != result["metrics"]["survival"]
    )
