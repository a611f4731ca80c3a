import csv
import json
import subprocess
from pathlib import Path

import gymnasium
import mujoco
import numpy as np
import pytest
from PIL import Image

from tests.end_to_end.program import MYNA, ROOT, as_json, contents, myna, sets

SLIDER = ROOT / "experiments/robots/slider.xml"
BRIEF = sets("learner.rounds=1", "learner.optimizer.steps=8", "evaluation.episodes=3")


def robot(*options, path=SLIDER, horizon=20):
    own = [f"path={path}", f"horizon={horizon}", "alive_reward=1", *options]
    return ["run", "--system=mujoco", "--learner=rl", *BRIEF, *sets(*(f"system.{o}" for o in own))]


def recorded(*command):
    myna(*command, "--out=a")
    myna("record", "a", "--episodes=1", "--out=a.csv")
    with Path("a.csv").open() as file:
        return list(csv.DictReader(file))


def numbers(row, prefix):
    return np.array([float(value) for key, value in row.items() if key.startswith(prefix)])


@pytest.mark.filterwarnings("ignore:.*out of date")
def test_the_hopper_steps_pays_and_ends_as_gymnasiums():
    env = gymnasium.make("Hopper-v4")
    draw = np.random.default_rng(0)
    rows = []
    for episode in range(30):
        seen, _ = env.reset(seed=episode)
        ended = False
        while not ended:
            action = draw.uniform(-1.2, 1.2, 3) * (episode % 3) / 2
            env.unwrapped.data.qacc_warmstart = (
                0  # As in a replay. It moves a rare contact by 1e-6.
            )
            after, reward, ended, _, _ = env.step(action)
            rows.append([episode, *seen, *action, reward, int(ended)])
            seen = after
    names = [*(f"obs_{j}" for j in range(11)), *(f"action_{j}" for j in range(3))]
    header = ",".join(["episode", *names, "reward", "terminated"])
    np.savetxt("hopper.csv", rows, delimiter=",", header=header, comments="")
    found = as_json("data", "check", "hopper.csv", "--system=hopper")
    assert found["max_step_error"] < 1e-9
    assert not found["misleading"]
    assert not any("reward" in text or " end" in text for text in found["findings"])


def test_a_described_task_observes_and_pays_what_mujoco_itself_gives():
    rows = recorded(
        *robot(
            "frame_skip=3",
            "observe=['rail.position', 'hinge.position', 'rail.velocity', 'hinge.velocity', "
            "'tip[2]', 'hinge.sin']",
            "rewards=[{name='rail.position', form='rate', weight=2}, "
            "{name='tip[0]', form='absolute', target=1}]",
            "limits=[{name='tip[2]', low=0.55}]",
            horizon=500,
        )
    )
    model = mujoco.MjModel.from_xml_path(str(SLIDER))
    data = mujoco.MjData(model)
    data.qpos, data.qvel = numbers(rows[0], "obs")[:4].reshape(2, 2)
    steps = [row for row in rows if row["reward"]]
    assert 3 < len(steps) < 500
    for row in steps:
        mujoco.mj_forward(model, data)
        expected = [*data.qpos, *data.qvel, data.sensordata[2], np.sin(data.qpos[1])]
        np.testing.assert_allclose(numbers(row, "obs"), expected, atol=1e-9)
        before, data.ctrl = data.qpos[0], numbers(row, "action")
        mujoco.mj_step(model, data, 3)
        mujoco.mj_forward(model, data)
        paid = 1 + 2 * (data.qpos[0] - before) / 0.03 + abs(data.sensordata[0] - 1)
        assert float(row["reward"]) == pytest.approx(paid)
        assert (data.sensordata[2] <= 0.55) == (row is steps[-1])


def test_a_push_gives_the_impulse_that_it_should():
    Path("puck.xml").write_text("""<mujoco><option timestep=".01"/><worldbody><body/><body>
      <joint name="x" type="slide" axis="1 0 0"/><joint name="y" type="slide" axis="0 1 0"/>
      <geom size=".1" mass="2"/></body></worldbody>
      <actuator><motor joint="x" gear="0"/></actuator></mujoco>""")
    pushes = ["start_noise=0", "push_every=19", "push_steps=5", "push_force=[8, 8]"]
    rows = recorded(*robot(*pushes, path="puck.xml", horizon=19))
    assert np.linalg.norm(numbers(rows[-1], "obs")[2:]) == pytest.approx(8 * 0.05 / 2)


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("observe=['hing.position']", 'Did you mean "hinge.position"'),
        ("observe=['tip[3]']", "has 3, counted from 0"),
        ("limits=[{name='tip', low=1, high=0}]", "low below its high"),
        ("rewards=[{name='tip', wieght=1}]", 'Did you mean "weight"'),
        ("push_body='crat'", 'Did you mean "cart"'),
        ("push_body='world'", "fixed in place"),
        ("limits=['tip']", "needs a low or a high"),
        ("limits=[{name='tip[2]', low=0.7}]", "starts at 0.6"),
        ("keyframe='home'", "does not have"),
        ("path=none.xml", "is not a file"),
        ("path=broken.xml", "is not a valid MJCF model"),
        ("path=limp.xml", "nothing in it can move"),
    ],
)
def test_a_fault_in_a_task_is_named_and_leaves_no_file(option, message):
    Path("broken.xml").write_text(SLIDER.read_text().replace('joint="rail"', 'joint="gone"'))
    Path("limp.xml").write_text("<mujoco/>")
    before = contents(".")
    assert message in myna(*robot(option), status=2).stderr
    assert contents(".") == before


@pytest.mark.parametrize("option", ["push_force=[5, 9]", "path=late.xml", "path=pid.xml"])
def test_its_own_recordings_pass_the_check_with_pushes_delays_or_mujocos_plugins(option):
    text = SLIDER.read_text()
    Path("late.xml").write_text(text.replace('gear="15"', 'delay=".03" nsample="4"'))
    pid = '<plugin plugin="mujoco.pid" joint="rail"><config key="kp" value="4"/></plugin><motor'
    text = text.replace(
        "<worldbody>", '<extension><plugin plugin="mujoco.pid"/></extension><worldbody>'
    )
    Path("pid.xml").write_text(text.replace("<motor", pid))
    command = robot("push_every=20", option, horizon=100)
    recorded(*command)
    myna("data", "check", "a.csv", *(word for word in command if "system" in word))


def test_an_unstable_simulation_is_a_counted_divergence_and_an_edited_model_is_noticed():
    Path("m.xml").write_text(SLIDER.read_text())
    myna(*robot(path="m.xml"), "--out=a")
    Path("m.xml").write_text(SLIDER.read_text().replace('damping="0.1"', 'stiffness="1e9"'))
    assert "has changed" in myna("eval", "a", status=2).stderr
    before = contents(".")
    done = as_json("eval", "a", "--episodes=4", *sets("system.checksum=any"))
    assert done["diverged"] == 4
    assert contents(".") == before
    assert "diverged" in myna(*robot(path="m.xml"), status=1).stderr


@pytest.mark.parametrize("system", ["mountain_car", "acrobot", "cart_pole", "pendulum", "hopper"])
def test_a_film_shows_movement_with_no_display(system):
    myna("run", f"--system={system}", "--learner=rl", *BRIEF, "--out=a")
    myna("render", "a", "--out=films/a.gif", "--seconds=1", env={"DISPLAY": ""})
    with Image.open("films/a.gif") as film:
        first = np.array(film.convert("RGB"))
        film.seek(film.n_frames - 1)
        assert film.size == (360, 270)
        assert (first != np.array(film.convert("RGB"))).any()


def test_the_laikago_is_filmed_beside_its_expert_which_stays_up():
    brief = sets("system.horizon=100", "learner.trajectories=1", "learner.steps=1")
    task = ["--system=laikago", "--expert=trot_mpc", "--learner=bc", *brief]
    result = as_json("run", *task, *sets("evaluation.episodes=4"), "--out=a")
    assert result["expert_metrics"]["survival"]["mean"] == 100
    myna("render", "a", "--out=a.gif", *sets("renderer.width=100"))
    with Image.open("a.gif") as film:
        assert (film.size, film.n_frames) == ((200, 270), 21)
    assert "mp4" in myna("render", "a", "--out=a.mp4", status=2).stderr


def test_a_policy_finds_a_model_that_has_moved_with_it():
    Path("old/robots").mkdir(parents=True)
    Path("old/robots/a.xml").write_text(SLIDER.read_text())
    result = as_json(*robot(path="old/robots/a.xml"), "--out=old/runs/a")
    Path("old").rename("new")
    assert as_json("eval", "new/runs/a")["metrics"] == result["metrics"]
    Path("new/robots/a.xml").unlink()
    assert "old/robots/a.xml" in myna("eval", "new/runs/a", status=2).stderr


def replayed(command):
    """Returns the largest error in replaying its own recording, or None if it cannot."""
    recorded(*command)
    system = [word for word in command if "system" in word]
    done = subprocess.run([MYNA, "data", "check", "a.csv", *system, "--json"], capture_output=True)
    return json.loads(done.stdout).get("max_step_error")


def wheel(joint="", more=""):
    Path("m.xml").write_text(f"""<mujoco><worldbody><body><joint name="a" axis="0 1 0" {joint}/>
      <geom size=".1" pos=".01 0 0"/></body></worldbody>{more}
      <actuator><motor name="m" joint="a" ctrlrange="-1 1"/></actuator>
      <keyframe><key name="wound" qpos="4"/></keyframe></mujoco>""")
    return "m.xml"


@pytest.mark.parametrize(
    ("joint", "replays"), [("", True), ('range="90 400"', True), ('stiffness=".1"', False)]
)
def test_cosine_and_sine_give_an_angle_only_where_whole_turns_do_not_matter(joint, replays):
    seen = "observe=['a.cos', 'a.sin', 'a.velocity']"
    error = replayed(robot(seen, "keyframe='wound'", path=wheel(joint)))
    assert error is None or error < 1e-9
    assert error is not None or not replays


@pytest.mark.parametrize(("form", "replays"), [("rate", True), ("square", False)])
def test_a_position_need_not_be_observed_if_nothing_depends_on_it(form, replays):
    cheetah = Path(gymnasium.__file__).parent / "envs/mujoco/assets/half_cheetah.xml"
    model = mujoco.MjModel.from_xml_path(str(cheetah))
    joints = [model.joint(k).name for k in range(model.njnt)]
    seen = [f"{name}.position" for name in joints[1:]] + [f"{name}.velocity" for name in joints]
    paid = f"rewards=[{{name='rootx.position', form='{form}'}}]"
    error = replayed(robot(f"observe={seen}", paid, "frame_skip=5", path=cheetah))
    assert error is None or error < 1e-6
    assert error is not None or not replays


def test_a_state_that_is_set_keeps_the_controls_that_the_task_reads():
    Path("spy.py").write_text(
        "def hold(seen):\n    print(seen[2], file=open('seen', 'a'))\n    return 0.5"
    )
    task = ["--system=mujoco", "--expert=python", "--learner=bc"]
    own = [f"system.path={wheel()}", "system.observe=['a.position', 'a.velocity', 'action']"]
    brief = ["system.horizon=50", "evaluation.episodes=1", "learner.trajectories=2"]
    counts = []
    for weight in (0, 1):
        Path("seen").write_text("")
        learner = ["learner.steps=2", f"learner.jacobian_weight={weight}"]
        myna("run", *task, *sets(*own, *brief, *learner, "expert.callable=spy:hold"))
        counts.append((np.loadtxt("seen") > 0.25).sum())
    assert counts[1] > counts[0] + 90  # The neighbours of 100 states, but for the two starts.


def test_a_model_with_included_meshes_has_one_checksum_in_any_folder():
    Path("old/parts").mkdir(parents=True)
    corners = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\n"
    Path("old/parts/a.obj").write_text(corners + "f 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n")
    Path("old/parts/a.xml").write_text('<mujoco><asset><mesh file="a.obj"/></asset></mujoco>')
    Path(wheel(more='<include file="parts/a.xml"/>')).rename("old/m.xml")
    result = as_json(*robot(path="old/m.xml"), "--out=old/a")
    Path("old").rename("elsewhere")
    assert as_json("eval", "elsewhere/a")["metrics"] == result["metrics"]
    mesh = Path("elsewhere/parts/a.obj")
    mesh.write_text(mesh.read_text().replace("v 1", "v 2"))
    assert "has changed" in myna("eval", "elsewhere/a", status=2).stderr
