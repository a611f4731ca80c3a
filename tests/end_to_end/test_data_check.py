from pathlib import Path

import numpy as np
import pytest

from tests.end_to_end.program import as_json, myna, sets
from tests.end_to_end.recordings import d4rl, flat, inspected, loaded, play, stable_baselines
from tests.end_to_end.test_classic_control import TASKS


def check(path, system, *flags, status=0):
    return as_json("data", "check", path, f"--system={system}", *flags, status=status)


@pytest.mark.parametrize("system", TASKS)
def test_gymnasiums_own_episodes_pass(system):
    episodes = play(TASKS[system])
    result = check(d4rl(episodes), system)
    assert result["findings"] == []
    assert 0 < result["max_step_error"] < 1e-4
    assert result["replayed_return"] == pytest.approx(np.mean([e["rews"].sum() for e in episodes]))


@pytest.mark.parametrize("shift", [1, -1])
@pytest.mark.parametrize("system", TASKS)
def test_a_shift_is_found_and_its_option_fixes_it(system, shift):
    episodes = [{**e, "acts": np.roll(e["acts"], shift, axis=0)} for e in play(TASKS[system])]
    [finding] = check(stable_baselines(episodes), system, status=1)["findings"]
    assert finding.endswith(f"Set demonstrations.shift = {shift}.")
    assert check("data.npz", system, f"--shift={shift}")["findings"] == []


@pytest.mark.parametrize(("system", "decimals"), [("mountain_car", 4), ("pendulum", 2)])
def test_rounding_is_no_fault_and_hides_no_shift(system, decimals):
    episodes = [{**e, "obs": e["obs"].round(decimals)} for e in play(TASKS[system])]
    assert check(stable_baselines(episodes), system)["findings"] == []
    shifted = stable_baselines([{**e, "acts": np.roll(e["acts"], 3, axis=0)} for e in episodes])
    [finding] = check(shifted, system, status=1)["findings"]
    assert "shift = 3" in finding


def test_a_shift_in_only_some_episodes_is_found():
    episodes = play(count=4)
    episodes[2]["acts"] = np.roll(episodes[2]["acts"], 1)
    assert (
        "in 1 of the 4 episodes: 2."
        in check(stable_baselines(episodes), "mountain_car", status=1)["findings"][0]
    )


def test_a_run_never_trains_on_a_shifted_file_unless_told_to():
    path = stable_baselines([{**e, "acts": np.roll(e["acts"], 1)} for e in play()])
    run = [
        "run",
        "--system=mountain_car",
        "--learner=bc",
        *sets(f"demonstrations.path={path}", "learner.steps=5"),
    ]
    assert "demonstrations.shift = 1" in myna(*run, status=2).stderr
    assert not Path("runs").exists()
    myna(*run, *sets("demonstrations.check=false"))


def test_another_order_and_another_scale_are_both_found():
    episodes = [
        {**e, "obs": e["obs"][:, [2, 0, 1]], "acts": e["acts"] / 2} for e in play("Pendulum-v1")
    ]
    order, scale = check(d4rl(episodes), "pendulum", status=1)["findings"]
    assert '["observations[1]", "observations[2]", "observations[0]"]' in order
    assert "action_scale = 2" in scale
    fixes = ["--observations=observations[1],observations[2],observations[0]", "--action-scale=2"]
    assert check("data.hdf5", "pendulum", *fixes)["findings"] == []


def test_other_physics_is_counted_and_misleads_only_if_it_is_far_off():
    episodes = play("Pendulum-v1")
    episodes[1]["obs"][-1, 2] += 0.03
    result = check(d4rl(episodes), "pendulum")
    assert result["mismatched_steps"] == 1
    assert "by up to 0.03: episode 1 step 199" in result["findings"][0]
    assert (
        "other physics"
        in check(d4rl(play("Pendulum-v1", g=3.7)), "pendulum", status=1)["findings"][0]
    )


def test_actions_that_the_system_clips_are_noted_and_unknown_choices_are_faults():
    episodes = [
        {**e, "acts": np.where(abs(e["acts"]) == 2, 3 * e["acts"], e["acts"])}
        for e in play("Pendulum-v1")
    ]
    assert "clips" in check(d4rl(episodes), "pendulum")["findings"][0]
    signed = d4rl([{**e, "acts": e["acts"] - 1} for e in play()])
    assert "from 0 to 2" in check(signed, "mountain_car", status=1)["findings"][0]


def test_recording_past_the_end_is_found_and_trimmed():
    episodes = play()
    longer = [
        {key: np.concatenate([e[key], *[e[key][-1:]] * 5]) for key in ("obs", "acts", "rews")}
        | {"terminated": False}
        for e in episodes
    ]
    [finding] = check(stable_baselines(longer), "mountain_car", status=1)["findings"]
    assert "runs on past the end, for 15 steps" in finding
    assert check("data.npz", "mountain_car", "--trim")["steps"] == len(flat(episodes)["actions"])


def test_unmarked_episodes_are_told_apart_by_the_dynamics():
    arrays = flat(play("CartPole-v1", 4, max_episode_steps=60))
    np.savetxt("seen.txt", arrays["observations"], "%g")
    summary = inspected("seen.txt", "--system=cart_pole")
    assert (summary["episodes"], summary["longest"], summary["truncated"]) == (4, 60, 4)


def test_a_systems_own_noise_is_no_fault():
    noisy = sets("system.noise=0.3")
    myna("record", "--system=linear", "--expert=lqr", *noisy, "--episodes=20", "--out=a.csv")
    assert check("a.csv", "linear", *noisy)["findings"] == []
    check("a.csv", "linear", *sets("system.noise=0"), status=1)


LINEAR = sets("system.states=3", "system.actions=2", "system.horizon=20", "system.noise=0")


def linear_steps():
    myna("record", "--system=linear", "--expert=lqr", *LINEAR, "--episodes=40", "--out=a.npz")
    return loaded("a.npz")


def test_one_bad_episode_or_one_wild_step_is_a_fault():
    arrays = linear_steps()
    actions = arrays["actions"].copy()
    actions[140:160] *= 30
    np.savez("b.npz", **arrays | {"actions": actions})
    assert "episode 7 comes from" in check("b.npz", "linear", *LINEAR, status=1)["findings"][-1]
    arrays["observations"][205, 1] = 1e5
    np.savez("b.npz", **arrays)
    assert "episode 10 step 4" in check("b.npz", "linear", *LINEAR, status=1)["findings"][-1]


def test_one_negated_action_is_found_and_its_option_fixes_it():
    arrays = linear_steps()
    np.savez("b.npz", **arrays | {"actions": arrays["actions"] * [1, -1]})
    [finding] = check("b.npz", "linear", *LINEAR, status=1)["findings"]
    assert "action_scale = [1.0, -1.0]" in finding
    assert check("b.npz", "linear", *LINEAR, "--action-scale=[1,-1]")["findings"] == []


@pytest.mark.parametrize(("scale", "zero"), [(1, 0), (1e-6, 0), (1e6, 0), (1, 1e6), (1e-3, 1e3)])
def test_the_verdict_is_the_same_in_any_units_and_from_any_zero(scale, zero):
    system = sets("system.a=[[1.0]]", "system.b=[[1.0]]", "system.noise=0", "system.horizon=50")
    u = np.random.default_rng(0).normal(size=(4, 50, 1))
    counted = np.round(u.cumsum(1) * 7) / 7  # As by a coarse sensor.
    for x, status in ((u.cumsum(1), 0), (counted, 0), (1.5 * u.cumsum(1), 1)):
        np.savez("a.npz", obs=zero + scale * x[:, :-1], actions=scale * u[:, 1:])
        check("a.npz", "linear", *system, status=status)


def test_a_check_that_compares_nothing_does_not_pass():
    arrays = flat(play("Pendulum-v1"))
    np.savez("a.npz", obs=arrays["observations"], timeouts=arrays["timeouts"])
    np.savez("b.npz", obs=arrays["observations"], acts=arrays["actions"], done=np.ones(600))
    for path in ("a.npz", "b.npz"):
        result = check(path, "pendulum", status=1)
        assert not result["checked"] and not result["misleading"]


@pytest.mark.parametrize(
    ("edit", "finding"),
    [
        (lambda u: u, None),
        (lambda u: u[:, ::-1], '["actions[1]", "actions[0]"]'),
        (lambda u: u * [-1, 1], "action_scale = [-1.0, 1.0]"),
    ],
    ids=["sound", "swapped", "negated"],
)
def test_without_replay_the_actions_effects_show_their_order_and_signs(edit, finding):
    episodes = [e | {"acts": edit(e["acts"])} for e in play("Reacher-v5", 6)]
    result = check(
        d4rl(episodes), "gymnasium", *sets("system.id=Reacher-v5"), status=int(bool(finding))
    )
    assert result["method"] == "effects"
    assert finding in result["findings"][0] if finding else result["findings"] == []


def test_a_recording_is_played_again_from_its_starts_where_no_state_can_be_set():
    system = sets("system.id=Acrobot-v1", "system.horizon=30")
    Path("rule.py").write_text("def pump(x):\n    return 2 * int(x[5] > 0)\n")
    expert = sets("expert.name=python", "expert.callable=rule:pump", "expert.folder=.")
    myna(
        "record", "--system=gymnasium", *system, *expert, "--seed=3", "--episodes=5", "--out=a.npz"
    )
    assert check("a.npz", "gymnasium", *system)["replayed_steps"] == 150
    arrays = loaded("a.npz")
    np.savez("b.npz", **arrays | {"actions": 2 - arrays["actions"]})
    assert "opposite order" in check("b.npz", "gymnasium", *system, status=1)["findings"][0]
    arrays["actions"][67] = 1
    np.savez("b.npz", **arrays)
    assert "episode 2 from step 7" in check("b.npz", "gymnasium", *system, status=1)["findings"][0]
