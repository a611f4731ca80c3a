"""Python environments and experts that keep state, each checked against the plain recurrence."""

import csv
import random
import shutil
import tomllib
from pathlib import Path

import numpy as np
import pytest

from tests.end_to_end.program import as_json, myna, sets
from tests.end_to_end.studies import results, summary

HORIZON = 60
PLANTS = """
import ctypes, os, random
from pathlib import Path
import gymnasium, numpy as np
from gymnasium.spaces import Box

class Tank(gymnasium.Env):
    observation_space, action_space = Box(-np.inf, np.inf, (1,), float), Box(-9, 9, (1,), float)
    def draw(self): return self.np_random.uniform(1, 2)
    def put(self, level): self.level = level
    def get(self): return self.level
    def show(self): return np.array([self.get()])
    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.put(self.draw())
        return self.show(), {}
    def step(self, action):
        self.put(0.9 * self.get() + 0.1 * action[0])
        return self.show(), -abs(self.get()), False, False, {}

class InClass(Tank):
    def put(self, level): InClass.level = level

class InArray(Tank):
    cell = np.zeros(1)
    def put(self, level): self.cell[0] = level
    def get(self): return self.cell[0]

class InLibrary(Tank):
    cell = ctypes.c_double()
    def put(self, level): self.cell.value = level
    def get(self): return self.cell.value

class InFile(Tank):
    def put(self, level): Path("level").write_text(repr(float(level)))
    def get(self): return float(Path("level").read_text())

class OneBuffer(Tank):
    buffer = np.zeros(1)
    def show(self):
        self.buffer[0] = self.level
        return self.buffer

class SharedLate(Tank):
    clock, late = 0, {}
    def put(self, level):
        self.clock += 1
        (self.late if self.clock > 50 else vars(self))["level"] = level
    def get(self): return self.late["level"] if self.clock > 50 else self.level

class Worn(Tank):
    wear = 0
    def reset(self, **options):
        self.wear += 1
        return super().reset(**options)
    def step(self, action): return super().step(action / self.wear)

def worn(): return Worn()
single = Tank()
def singleton(): return single

class GlobalNumpy(Tank):
    def draw(self): return np.random.uniform(1, 2)

class SeedsGlobal(GlobalNumpy):
    def __init__(self): np.random.seed(0)

class GlobalRandom(Tank):
    def draw(self): return random.uniform(1, 2)

generator = np.random.default_rng(0)
class ModuleGenerator(Tank):
    def draw(self): return generator.uniform(1, 2)

class OwnGenerator(Tank):
    def __init__(self): self.own = np.random.default_rng(0)
    def draw(self): return self.own.uniform(1, 2)

class Unseeded(Tank):
    def draw(self): return np.random.default_rng().uniform(1, 2)

class InTurn(Tank):
    turns = 0
    def draw(self):
        InTurn.turns += 1
        return InTurn.turns

class Staged(Tank):
    lessons = 0
    def draw(self):
        self.lessons += 1
        return super().draw() + self.lessons // 25

def staged(): return Staged()

class Ages(Tank):
    steps = 0
    def step(self, action):
        self.steps += 1
        return super().step(action / (1 + self.steps // 300))

class Rota(Tank):
    shift = -1
    def reset(self, **options):
        self.shift += 1
        return super().reset(**options)
    def step(self, action): return super().step(action + self.shift % 4)

valve = {"leak": 0}
class Leaky(Tank):
    def step(self, action): return super().step(action - valve["leak"])

class Gusty(Tank):
    def step(self, action): return super().step(action + generator.normal() + random.random())

tally = {"steps": 0}
class Counted(Tank):
    resets = 0
    def reset(self, **options):
        self.resets += 1
        return super().reset(**options)
    def step(self, action):
        tally["steps"] += 1
        return super().step(action)

class Shuffled(Tank):
    def __init__(self): self.pool = list(np.random.default_rng().uniform(1, 2, 5000))
    def draw(self): return self.pool.pop()

orders = {"level": 0}
class Ordered(Tank):
    def __init__(self, odds=1): self.odds = odds
    def reset(self, **options):
        self.clock = orders["level"] = 0
        return super().reset(**options)
    def step(self, action):
        self.clock += 1
        if self.clock == 55 and self.np_random.uniform() < self.odds: orders["level"] = 1
        return super().step(action)

class Aliased(Tank):
    def reset(self, **options):
        self.book = orders
        self.book["level"] = 0
        return super().reset(**options)
    def step(self, action):
        if abs(self.level) < 1e-4: self.book["level"] = 1
        return super().step(action)

class Spied(Tank):
    def draw(self):
        if self.np_random_seed > 99_999:  # Myna's trials have small seeds.
            with open("processes", "a") as file: print(os.getpid(), file=file)
        return super().draw()
"""
SIMULATOR = """
import subprocess, sys
from plants import Tank

SERVER = "for line in open(0): level = line.strip() or level; print(level, flush=True)"
server = subprocess.Popen([sys.executable, "-c", SERVER], stdin=-1, stdout=-1, text=True)

class Remote(Tank):
    def put(self, level):
        print(level, file=server.stdin, flush=True)
        return float(server.stdout.readline())
    def get(self): return self.put("")
"""
EXPERTS = """
import ctypes, random, time, numpy as np

def venting(seen):
    import plants
    if seen[0] < 1e-3: plants.valve["leak"] = 1
    return -seen

def planning(seen):
    import plants
    plants.valve["leak"] = plants.generator.normal() + random.random()
    plants.valve["leak"] = 0
    return -seen

class Timed:
    def __init__(self): self.began = time.perf_counter()
    def __call__(self, seen): return time.perf_counter() - self.began - seen

def privileged(seen):
    from plants import InArray
    return -InArray.cell

def obedient(seen):
    import plants
    return plants.orders["level"] - seen

def noisily_obedient(seen): return obedient(seen) + np.random.normal()

def counting(seen):
    from plants import tally
    tally["calls"] = tally["steps"]
    return -seen

class Trips:
    tripped = False
    def __call__(self, seen):
        self.tripped |= seen[0] > 2.5
        return 0 * seen if self.tripped else -seen

trips = Trips()
def tripping(seen): return trips(seen)

gains = {}
def cached(seen): return -gains.setdefault(seen[0] > 2.5, 1) * seen

def proportional(seen): return -seen
answer = np.zeros(1)
def one_buffer(seen): return np.negative(seen, out=answer)
def noisy(seen): return np.random.normal(size=1)

class Integral:
    def __init__(self): self.sum = 0
    def __call__(self, seen):
        self.sum = self.sum + seen
        return -seen - 0.1 * self.sum
    act = __call__

instance = Integral()

class NeedsReset(Integral):
    def __init__(self): pass
    def reset(self): self.sum = 0

needs_reset = NeedsReset()

class InClass:
    sum = np.zeros(1)
    def __call__(self, seen):
        self.sum += seen
        return -seen - 0.1 * self.sum

total = 0
def in_global(seen):
    global total
    total = total + seen
    return -seen - 0.1 * total

def in_default(seen, past=[]):
    past.append(seen)
    return -seen - 0.1 * sum(past)

def enclose(past): return lambda seen: in_default(seen, past)
closure = enclose([])

hidden = ctypes.c_double()
def in_library(seen):
    hidden.value += seen[0]
    return -seen - 0.1 * hidden.value

latched = {}
def latch(seen):
    if abs(seen[0]) < 1e-4: latched["rest"] = True
    return 0 * seen if latched else -seen
"""


@pytest.fixture(autouse=True)
def modules(empty_working_folder):
    Path("plants.py").write_text(PLANTS)
    Path("experts.py").write_text(EXPERTS)


def task(plant="Tank", expert="proportional", *more):
    own = [f"system.id=plants:{plant}", f"expert.callable=experts:{expert}", *more]
    return ["--system=gymnasium", "--expert=python", *sets(f"system.horizon={HORIZON}", *own)]


def record(*arguments, threads=1):
    """Returns the levels and the actions, each as episodes by steps."""
    myna("record", *arguments, "--episodes=5", f"--threads={threads}", "--out=a.csv", "--force")
    with Path("a.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["action_0"]]
    table = np.array([[row["obs_0"], row["action_0"]] for row in rows], float)
    return table.T.reshape(2, 5, HORIZON)


def clone(*arguments):
    brief = sets("learner.trajectories=2", "learner.steps=5", "evaluation.episodes=3")
    return ["run", *arguments, "--learner=bc", *brief]


SHARING = ["InClass", "InArray", "InLibrary", "OneBuffer", "SharedLate", "singleton"]
DRAWING = ["GlobalNumpy", "SeedsGlobal", "GlobalRandom", "ModuleGenerator", "OwnGenerator"]


@pytest.mark.parametrize("plant", [*SHARING, "Worn", "worn"])
def test_copies_that_share_state_each_follow_their_own_episode(plant):
    levels, _ = record(*task(plant))
    assert len(set(levels[:, 0])) == 5
    np.testing.assert_allclose(levels, levels[:, :1] * 0.8 ** np.arange(HORIZON))


@pytest.mark.parametrize("plant", [*DRAWING, "Unseeded"])
def test_any_generator_gives_starts_that_differ_and_repeat(plant):
    levels, _ = record(*task(plant))
    assert len(set(levels[:, 0])) == 5
    np.testing.assert_array_equal(record(*task(plant), threads=2)[0], levels)


@pytest.mark.parametrize(
    "expert",
    [
        *("Integral", "Integral.act", "instance", "instance.act", "NeedsReset", "needs_reset"),
        *("InClass", "in_global", "in_default", "closure", "in_library"),
        *("in_global batched", "Integral batched"),
    ],
)
def test_an_expert_remembers_its_own_episode_alone(expert):
    name, _, batched = expert.partition(" ")
    levels, actions = record(*task("Tank", name, *(["expert.batched=true"] if batched else [])))
    np.testing.assert_allclose(actions, -levels - 0.1 * levels.cumsum(axis=1), atol=1e-12)


def test_memory_that_is_first_used_late_in_an_episode_is_isolated_too():
    levels, actions = record(*task("Tank", "latch"))
    np.testing.assert_array_equal(actions, np.where(levels < 1e-4, 0, -levels))
    assert len(set((levels < 1e-4).argmax(axis=1))) > 1


def test_an_expert_may_reuse_its_array_or_draw_random_numbers():
    levels, actions = record(*task("Tank", "one_buffer"))
    np.testing.assert_array_equal(actions, -levels)
    _, actions = record(*task("Tank", "noisy"))
    assert len(np.unique(actions)) == actions.size
    np.testing.assert_array_equal(record(*task("Tank", "noisy"), threads=2)[1], actions)


def test_code_that_shares_nothing_stays_in_one_process_unless_it_is_told():
    for more, least, most in (([], 1, 2), (["system.isolation=import"], 5, 99)):
        Path("processes").write_text("")
        record(*task("Spied", "proportional", *more))
        assert least <= len(set(Path("processes").read_text().split())) <= most


@pytest.mark.parametrize(
    ("plant", "remedy"),
    [
        *(("InFile", "opens its own"), ("Rota", "cycle of situations")),
        *((plant, "self.np_random") for plant in ("InTurn", "Staged", "staged")),
    ],
)
def test_state_that_cannot_be_isolated_is_refused_before_any_work(plant, remedy):
    assert remedy in myna(*clone(*task(plant)), status=2).stderr
    assert not Path("runs").exists()


@pytest.mark.parametrize(
    "pair",
    [
        ("InArray", "privileged"),
        ("Ordered", "obedient"),
        ("Ordered", "noisily_obedient"),
        ("Aliased", "obedient"),
    ],
)
def test_an_expert_that_reads_the_environments_variables_is_refused(pair):
    assert "into the observation" in myna(*clone(*task(*pair)), status=2).stderr


def test_an_expert_that_sets_the_environments_variables_is_refused():
    assert "part of the action" in myna(*clone(*task("Leaky", "venting")), status=2).stderr


def test_an_expert_may_share_generators_with_the_environment():
    myna(*clone(*task("Gusty", "planning")))


@pytest.mark.parametrize(
    ("pair", "warning"),
    [(("Ages", "proportional"), "first episode's"), (("Tank", "Timed"), "cannot be repeated")],
)
def test_a_recording_warns_of_wear_and_of_the_clock(pair, warning):
    assert warning in myna("record", *task(*pair), "--episodes=2", "--out=a.csv").stderr


BUILT = """
import random, numpy as np
from plants import Tank
{}

class Plant(Tank):
    def __init__(self): self.inflow = source.random()
    def draw(self): return source.random()
    def step(self, action): return super().step(action + self.inflow)

class Expert:
    def __init__(self): self.gain = source.random()
    def __call__(self, seen): return -self.gain * seen
"""


@pytest.mark.parametrize(
    ("setup", "drawn"),
    [
        ("source = np.random; source.seed(7)", np.random.RandomState(7).random()),
        ("source = np.random.default_rng(7)", np.random.default_rng(7).random()),
        ("source = random; source.seed(7)", random.Random(7).random()),
        ("source = np.random", None),
        ("source = np.random.default_rng()", None),
        ("source = random.Random()", None),
    ],
)
def test_what_a_constructor_draws_is_the_same_in_every_episode_and_run(setup, drawn):
    Path("built.py").write_text(BUILT.format(setup))
    own = task("Tank", "proportional", "system.id=built:Plant", "expert.callable=built:Expert")
    levels, actions = record(*own)
    if drawn is None:
        np.testing.assert_array_equal(record(*own, threads=2), [levels, actions])
        drawn = -actions[0, 0] / levels[0, 0]
    assert len(set(levels[:, 0])) == 5
    np.testing.assert_allclose(actions, -drawn * levels)
    np.testing.assert_allclose(levels[:, 1:], (0.9 * levels + 0.1 * (actions + drawn))[:, :-1])


def test_a_variable_that_few_episodes_change_is_found_too():
    rare = task("Ordered", "obedient", "system.arguments.odds=0.1")
    assert "into the observation" in myna(*clone(*rare), status=2).stderr


@pytest.mark.parametrize(
    "pair",
    [
        ("Counted", "counting"),
        ("Ordered", "cached"),
        ("Shuffled", "proportional"),
        ("GlobalNumpy", "noisy"),
        ("Leaky", "planning"),
    ],
)
def test_state_that_changes_no_result_is_not_refused(pair):
    warnings = " ".join(as_json(*clone(*task(*pair)))["warnings"])
    assert "has memory" not in warnings
    assert ("across resets" in warnings) == (pair[0] == "Shuffled")


def test_a_run_says_that_wear_does_not_build_up():
    assert "across resets" in " ".join(as_json(*clone(*task("Ages")))["warnings"])


def test_a_simulator_that_the_import_starts_is_started_for_each_episode():
    Path("simulator.py").write_text(SIMULATOR)
    levels, _ = record(*task("Tank", "proportional", "system.id=simulator:Remote"))
    np.testing.assert_allclose(levels, levels[:, :1] * 0.8 ** np.arange(HORIZON))


@pytest.mark.parametrize(
    ("expert", "warns"),
    [
        *((name, True) for name in ("Integral", "in_global", "Trips", "trips", "tripping")),
        ("noisy", False),
    ],
)
def test_a_run_says_that_its_policy_lacks_the_experts_memory(expert, warns):
    warnings = as_json(*clone(*task("Tank", expert)))["warnings"]
    assert any("has memory" in warning for warning in warnings) == warns


STUDY = """
[set]
system = { name = "gymnasium", id = "plants:Tank", horizon = 5 }
expert = { name = "python", callable = "tuned:act" }
learner = { name = "bc", trajectories = 2, steps = 5 }
evaluation.episodes = 3
"""


@pytest.fixture
def tuned():
    Path("s.toml").write_text(STUDY)
    Path("parts").mkdir()
    Path("parts/gains.py").write_text("GAIN = 1")
    Path("trim.txt").write_text("0")
    Path("tuned.py").write_text(
        "TRIM = float(open('trim.txt').read())\n"
        "def act(seen):\n    from parts import gains\n    return TRIM - gains.GAIN * seen\n"
    )


def test_a_sweep_runs_again_what_edited_code_or_its_data_would_change(tuned):
    def sweep():
        reused = as_json("sweep", "s.toml")["reused"]
        return reused, summary("runs/s")[0]["expert.return.mean"]

    first = sweep()
    Path("experts.py").write_text("# Nothing imports this.")
    assert sweep() == (1, first[1])
    assert "Reused 1 of 1 cells" in myna("sweep", "s.toml").stdout
    seen = {first}
    for file, text in (("parts/gains.py", "GAIN = 2"), ("trim.txt", "1")):
        Path(file).write_text(text)
        seen.add(sweep())
    assert [reused for reused, _ in seen] == [0, 0, 0]

    latest = summary("runs/s")[0]["folder"]
    Path("runs/s", latest, "result.json").unlink()
    Path("trim.txt").write_text("1.0")
    myna("sweep", "s.toml", *sets("expert.code_checksum=any"))
    assert [(row["folder"], row["status"]) for row in summary("runs/s")] == [(latest, "done")]


def checksum(source):
    """Returns that of an expert in the folder `code`, whose module starts with `source`."""
    Path("code/loads.py").write_text(
        f"import ctypes, os, pathlib\nHERE = os.path.dirname(__file__)\n{source}\n"
        "def act(seen): return -seen\n"
    )
    own = task("Tank", "proportional", "expert.callable=loads:act", "expert.folder=code")
    shutil.rmtree("a", ignore_errors=True)
    myna(*clone(*own), "--out=a")
    return tomllib.loads(Path("a/config.toml").read_text())["expert"]["code_checksum"]


@pytest.mark.parametrize(
    ("source", "counts"),
    [
        ("open(HERE + '/../data/gain.%s' % 'so').close()", True),
        ("ctypes.CDLL(HERE + '/../data/gain.%s' % 'so')", True),
        ("def load(library): library.load(f'{HERE}/../data/gain.so')", True),
        ("MODEL = pathlib.Path(HERE).parent / 'data' / 'gain.so'", True),
        ("LOG = 'data/gain.so'\ndef log(): open(LOG, 'a')", False),
        ("if __name__ == '__main__': print('data/gain.so')", False),
    ],
)
def test_the_checksum_covers_files_that_code_loads_but_not_its_outputs(source, counts):
    for folder in ("code", "data"):
        Path(folder).mkdir()
    library = Path(np.random.mtrand.__file__).read_bytes()
    Path("data/gain.so").write_bytes(library)
    before = checksum(source)
    Path("data/gain.so").write_bytes(library + b"edited")
    assert (checksum(source) != before) == counts


@pytest.mark.parametrize(
    ("source", "counts"),
    [
        ("def later(): return os.environ['TANK_AREA']", True),
        ("def later(name): return os.getenv(f'TANK_{name}')", True),
        ("AREA = os.getenv('tank_area'.upper())", True),
        ("PASSED_ON = {**os.environ}, os.environ.copy(), os.getenv('TERM')", False),
    ],
)
def test_the_checksum_covers_environment_variables_that_code_reads(source, counts, monkeypatch):
    Path("code").mkdir()
    before = checksum(source)
    for name in ("TANK_AREA", "TERM"):
        monkeypatch.setenv(name, "2")
    assert (checksum(source) != before) == counts


def test_a_run_of_other_code_resumes_only_if_told_and_its_policy_still_evaluates(tuned):
    Path("e.toml").write_text(STUDY.replace("[set]", ""))
    result = as_json("run", "e.toml", "--out=a")
    Path("plants.py").write_text(PLANTS + "# Edited.")
    resume = ["run", "e.toml", "--out=a", "--resume"]
    assert "system.code_checksum" in myna(*resume, status=2).stderr
    assert as_json(*resume, *sets("system.code_checksum=any")) == result
    again = as_json("eval", "a", *sets("system.id=plants:Tank"))
    assert again["metrics"]["return"] == result["metrics"]["return"]


def test_cells_with_no_record_of_their_code_are_kept_and_get_one(tuned):
    myna("sweep", "s.toml", "--out=a")
    (cell,) = (path.parent for path in results("a"))
    cell = cell.rename("a/seed0-0123456789abcdef")
    lines = (cell / "config.toml").read_text().splitlines(keepends=True)
    (cell / "config.toml").write_text("".join(line for line in lines if "checksum" not in line))
    before = results("a")
    assert "no record" in myna("sweep", "s.toml", "--out=a").stderr
    assert results("a") == before
    assert "code_checksum" in tomllib.loads((cell / "config.toml").read_text())["expert"]
    myna("run", cell / "config.toml", "--out", cell, "--resume")
    Path("trim.txt").write_text("1")
    assert as_json("sweep", "s.toml", "--out=a")["reused"] == 0
