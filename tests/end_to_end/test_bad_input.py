from pathlib import Path

import pytest

from tests.end_to_end.program import TASK, myna, sets

RUN = ["run", *TASK, "--learner=cmile"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["rnu"], 'Did you mean "run"'),
        (["run"], "needs a system"),
        (["run", *TASK], "needs a learner"),
        (["run", "--system=tunable_igs", "--learner=dagger"], 'learner "dagger" needs an expert'),
        (["run", "missing.toml"], "missing.toml cannot be read"),
        (["run", "."], "Is a directory"),
        (["eval", "x" * 300], "too long"),
        ([*RUN, *sets("learner.trust_radius=1")], "needs learner.trust_region"),
        ([*RUN, *sets("learner.constraint=dual_ascent")], "without learner.certificate"),
        ([*RUN, *sets("learner.adaptive_noise=true")], "learner.noise is 0"),
        ([*RUN, *sets("demonstrations.episodes=4")], "would be ignored by learner"),
        ([*RUN, "--learner=gail"], "needs demonstrations"),
        ([*RUN, "--learner=rl"], "needs a reward"),
        (["run", "a.toml", "b.toml"], "one too many"),
        (["list", "sytem"], 'Did you mean "system"'),
        (["describe", "learner"], "NAME is missing"),
        (["describe", "learner", "../systems/tunable_igs"], "is not a known learner"),
        ([*RUN, "--learner=cmiel"], 'Did you mean "cmile"'),
        ([*RUN, "--sede=1"], 'Did you mean "--seed"'),
        ([*RUN, "--seed=-1"], "seed must be at least 0"),
        ([*RUN, "--threads=0"], "threads must be at least 1"),
        ([*RUN, "--out="], "--out"),
        ([*RUN, "--out=/dev/null/run"], "cannot be written"),
        ([*RUN, "--plugin-path=nowhere"], "nowhere is not a folder"),
        ([*RUN, *sets("learner.alpah=1")], 'Did you mean "alpha"'),
        ([*RUN, *sets("lerner.alpha=1")], 'Did you mean "learner"'),
        ([*RUN, *sets("learner=3")], "must be a name or a table"),
        ([*RUN, *sets("learner.alpha=high")], "learner.alpha must be a number"),
        ([*RUN, *sets("learner.alpha=1.5")], "at most 1, but is 1.5"),
        ([*RUN, *sets("system.p=nan")], "system.p must be a number, but is nan"),
        ([*RUN, *sets("policy.hidden=[64, 0]")], "policy.hidden[1] must be at least 1"),
        ([*RUN, *sets("learner.rounds=251")], "each round needs a trajectory"),
        ([*RUN, *sets("learner.steps=1", "learner.epochs=1")], "Give only one"),
        ([*RUN, "--learner=bc", *sets("learner.holdout=0.999")], "leaves none"),
        ([*RUN, *sets("evaluation.metrics=['goal_eror']")], 'Did you mean "goal_error"'),
        ([*RUN, *sets("evaluation.metrics=['goal_error', 'goal_error']")], "a second time"),
        ([*RUN, *sets("evaluation.metrics=[{name='goal_error', field='x'}]")], 'field "x"'),
        ([*RUN, *sets("policy.hidden=[1000000, 1000000]")], "GB of memory"),
        ([*RUN, *sets("policy.hidden=[2147483647]")], "GB of memory"),
        ([*RUN, *sets("learner.trajectories=2000000000")], "GB of memory"),
        ([*RUN, *sets("system.horizon=2147483647")], "GB of memory"),
        ([*RUN, *sets("system.dimension=1000000", "system.horizon=100000")], "GB of memory"),
    ],
)
def test_bad_input_exits_2_with_its_cause_before_anything_is_written(arguments, cause):
    done = myna(*arguments, status=2)
    assert cause in done.stderr
    assert done.stdout == ""
    assert not list(Path().iterdir())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (b"seed = 0\n[system\n", "e.toml:2: this is not valid TOML"),
        (b"seed = 0\n\xff\xfe", "this is not valid TOML"),
        (
            b"[learner]\nname = 'cmile'\nalpah = 1",
            'e.toml:3: learner.alpah is not an option of learner "cmile"',
        ),
        (b"[learner]\nalpha = 1", "e.toml:1: learner needs a name"),
    ],
)
def test_an_error_in_a_file_names_its_line(text, message):
    Path("e.toml").write_bytes(text)
    assert message in myna("run", "e.toml", *TASK, status=2).stderr


@pytest.mark.parametrize("keep", [0, 5, 100, -1])
def test_a_cut_off_policy_file_is_refused_by_every_command(policy, keep):
    Path("cut").write_bytes(policy.read_bytes()[:keep])
    for command in (["eval", "cut"], ["act", "cut"], [*RUN, *sets("policy.from=cut")]):
        assert "cut is cut off" in myna(*command, status=2).stderr
    assert not Path("runs").exists()


def test_a_policy_of_other_sizes_is_refused(policy):
    for command in (
        ["eval", policy, *sets("system.dimension=10")],
        [*RUN, *sets(f"policy.from={policy}")],
    ):
        message = myna(*command, status=2).stderr
        assert 'has 3 observations and 3 actions, but system "tunable_igs" has 10' in message
