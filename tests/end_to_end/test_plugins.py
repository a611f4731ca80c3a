import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.end_to_end.program import MYNA, ROOT, as_json, contents, myna, sets, small
from tests.end_to_end.studies import study, summary

INSTALLED = MYNA.parent.parent / "lib/myna/plugins"
MANIFEST = 'extern "C" const void* myna_plugin()'

# Each system that cannot be used: its source, and what the error must say.
BROKEN = {
    "old_abi": (f"static const unsigned abi = 0; {MANIFEST} {{ return &abi; }}", "ABI version 0"),
    "no_entry": ("int answer = 42;", "lacks the symbol myna_plugin"),
    "unresolved": (f"const void* Absent(); {MANIFEST} {{ return Absent(); }}", "undefined symbol"),
    "throws_at_load": (
        '#include <stdexcept>\nint x = (throw std::runtime_error("no licence"), 0);',
        "no licence",
    ),
    "crashes_at_load": ("int x = (__builtin_trap(), 0);", "failed while loading"),
    "exits_at_load": ("#include <cstdlib>\nint x = (std::exit(0), 0);", "called exit"),
    "crashes_at_entry": (f"{MANIFEST} {{ __builtin_trap(); }}", "failed while loading"),
    "throws_at_entry": (
        f'#include <stdexcept>\n{MANIFEST} {{ throw std::runtime_error("no device"); }}',
        "no device",
    ),
}


def compile_plugin(source, output, *flags):
    output.parent.mkdir(parents=True, exist_ok=True)
    command = [ROOT / "dev", "cxx", "-shared", "-fPIC", *flags, "-xc++", "-", "-o", output]
    subprocess.run(command, input=source, text=True, check=True)


@pytest.fixture(scope="module")
def tutorial(tmp_path_factory):
    """The folder that following docs/plugins.md to the letter gives."""
    folder = tmp_path_factory.mktemp("tutorial")
    page = (ROOT / "docs/plugins.md").read_text()
    for name, source in re.findall(r"as `(\w+\.cc)`\.\s+```cpp\n(.*?)```", page, re.DOTALL):
        (folder / name).write_text(source)
    (folder / "dev").symlink_to(ROOT / "dev")
    script = re.search(r"```sh\n(.*?)```", page, re.DOTALL)[1]
    subprocess.run(["bash", "-ec", script], cwd=folder, check=True, capture_output=True)
    return folder


@pytest.fixture(scope="module")
def broken(tmp_path_factory):
    folder = tmp_path_factory.mktemp("broken")
    for name, (source, _) in BROKEN.items():
        compile_plugin(source, folder / f"systems/{name}.so")
    (folder / "systems/text.so").write_text("This is not a library. " * 9)
    whole = (INSTALLED / "systems/tunable_igs.so").read_bytes()
    (folder / "systems/cut_off.so").write_bytes(whole[:5000])
    (folder / "systems/renamed.so").write_bytes(whole)
    return folder


def test_the_tutorials_plugins_are_used_by_name_and_learn(tutorial):
    result = json.loads((tutorial / "runs/cart/result.json").read_text())
    assert result["metrics"]["final_deviation"]["median"] < 0.01
    assert result["expert_metrics"]["goal_error"]["median"] < 0.1


def test_a_saved_policy_acts_within_its_limits_without_its_system_or_expert(tutorial):
    low, high = map(float, myna("act", tutorial / "runs/cart", stdin="3,3\n-3,-3\n").stdout.split())
    assert -1 <= low < -0.99 and 0.99 < high <= 1
    assert '"cart" is not a known system' in myna("eval", tutorial / "runs/cart", status=2).stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (
            ["--expert=cancel"],
            'expert "cancel" needs a state field "disturbance", which system "cart"',
        ),
        (["--expert=pd", *sets("learner.loss=weighted_norm")], "needs control-affine dynamics"),
    ],
)
def test_components_that_do_not_fit_are_both_named(tutorial, arguments, message):
    run = ["run", "--system=cart", "--learner=bc", "--plugin-path", tutorial / "mine"]
    assert message in myna(*run, *arguments, status=2).stderr
    assert not Path("runs").exists()


def test_a_system_that_throws_in_its_constructor_is_named(tutorial):
    source = (tutorial / "cart.cc").read_text()
    source = source.replace(
        "mass_(options.mass) {}", 'mass_(1) { throw std::runtime_error("no rail"); }'
    )
    compile_plugin(source, Path("mine/systems/cart.so"))
    message = myna("run", "--system=cart", "--plugin-path=mine", status=2).stderr
    assert re.search(r'system "cart" \(.*cart.so\) failed while starting: no rail', message)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        *((name, cause) for name, (_, cause) in BROKEN.items()),
        ("text", "does not load as a shared library"),
        ("cut_off", "cannot be used"),
        ("renamed", 'it holds system "tunable_igs"'),
    ],
)
def test_a_broken_plugin_is_named_with_its_cause(broken, name, cause):
    message = myna("run", f"--system={name}", status=2, env={"MYNA_PLUGIN_PATH": broken}).stderr
    assert f"{name}.so" in message
    assert cause in message


def test_the_other_plugins_work_beside_broken_ones(broken):
    env = {"MYNA_PLUGIN_PATH": broken}
    listed = myna("list", env=env)
    assert listed.stdout == myna("list").stdout
    assert listed.stderr.count("warning") == len(list(broken.glob("systems/*.so")))
    assert "warning" not in myna(*small(), env=env).stderr


def test_plugins_never_load_from_the_working_folder(tutorial):
    shutil.copytree(tutorial / "mine/systems", "systems")
    assert " cart " not in myna("list", "systems", env={"MYNA_PLUGIN_PATH": ":"}).stdout
    assert " cart " in myna("list", "systems", "--plugin-path=.").stdout


def test_two_plugins_of_one_name_are_an_error_but_one_folder_named_twice_is_not():
    shutil.copytree(INSTALLED / "experts", "mine/experts")
    assert "Two plugins" in myna(*small(), "--plugin-path=mine", status=2).stderr
    myna(*small(), "--plugin-path", INSTALLED)


def test_every_plugin_folder_is_listed_has_a_readme_and_exports_one_symbol():
    listed = {Path(plugin["file"]) for plugin in as_json("list")}
    folders = [build.parent for build in ROOT.glob("plugins/*/*/BUILD")]
    assert {(file.parent.name, file.stem) for file in listed} == {
        folder.parts[-2:] for folder in folders
    }
    assert all((folder / "README.md").exists() for folder in folders)
    nm = subprocess.check_output([ROOT / "dev", "cxx", "-print-prog-name=nm"], text=True).strip()
    for file in listed:
        assert subprocess.check_output([nm, "-Dj", "--defined-only", file]) == b"myna_plugin\n"


def test_describe_shows_defaults_and_limits():
    assert (
        "alpha = 0.5  (number: above 0 and at most 1)"
        in myna("describe", "learner", "cmile").stdout
    )


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("myna ex", ["experiments", "export"]),
        ("myna data c", ["check", "convert"]),
        ("myna run --res", ["--resume"]),
        ("myna run a.toml --learner d", ["dagger"]),
        ("myna run --system=h", ["hopper"]),
        ("myna describe optimizer pp", ["ppo"]),
        ("myna export a --format ", ["c", "onnx"]),
        ("myna run a", []),
    ],
)
def test_completion_knows_commands_flags_and_plugins(line, words):
    assert myna("complete", "myna", "x", "y", env={"COMP_LINE": line}).stdout.split() == words


def test_the_check_explains_a_system_that_keeps_memory_between_episodes(tutorial):
    assert " 0 failed" in myna("plugin", "check", tutorial / "mine/systems/cart.so").stdout
    source = (tutorial / "cart.cc").read_text()
    compile_plugin(
        source.replace("random.Normal(x);", "x.setConstant(rand() % 99 + random.Uniform());"),
        Path("cart.so"),
    )
    verdicts = myna("plugin", "check", "cart.so", status=1).stdout
    assert "FAILED  an episode depends on neither its slot" in verdicts
    assert "from the Random that you are given" in verdicts
    assert "ok      a slot that has ended" in verdicts
    assert "above 0" in myna("plugin", "check", "cart.so", *sets("system.mass=0"), status=2).stderr


@pytest.mark.parametrize(
    ("step", "promise"),
    [
        ("next[0] = x[0];", "a system's first observation and step are finite"),
        (
            "static volatile double t; t = u[0]; sched_yield(); next << x[1], +t;",
            "a system's batches run side by side",
        ),
        ("__builtin_trap();", "it crashed"),
    ],
)
def test_the_check_finds_an_unwritten_state_a_race_and_a_crash(tutorial, step, promise):
    compile_plugin(
        re.sub(r"next << .*;", step, (tutorial / "cart.cc").read_text()), Path("cart.so")
    )
    verdicts = myna("plugin", "check", "cart.so", status=1).stdout
    assert promise in verdicts[verdicts.index("FAILED") :].split("\nok")[0]


def test_new_files_never_replace_old_ones():
    myna("plugin", "new", "system", "cart")
    myna("experiments")
    before = contents(".")
    assert "already exists" in myna("plugin", "new", "expert", "cart", status=2).stderr
    assert "already exists" in myna("experiments", status=2).stderr
    assert "already a system" in myna("plugin", "new", "system", "hopper", status=2).stderr
    assert "small letters" in myna("plugin", "new", "system", "../up", status=2).stderr
    assert contents(".") == before


CLOSENESS = """
#include "core/metric.h"
#include "core/plugin.h"
struct Closeness : myna::EpisodeMetric {
  using Options = myna::NoOptions;
  Closeness(Options&, const myna::Context&) {}
  bool compares() const override { return true; }
  bool higher_is_better() const override { return true; }
  double Score(const myna::Trajectory& own, const myna::Trajectory& expert) const override {
    return -SCALE * (own.actions[0] - expert.actions[0]).norm();
  }
};
MYNA_PLUGIN(Closeness, "closeness", "Minus the first action's error.")
"""


def test_a_metrics_direction_ranks_a_study_and_a_rebuilt_plugin_makes_new_cells(monkeypatch):
    monkeypatch.setenv("MYNA_PLUGIN_PATH", str(Path("mine").absolute()))
    file = Path("mine/metrics/closeness.so")
    compile_plugin(CLOSENESS, file, "-DSCALE=1")
    myna("plugin", "check", file)
    text = "set.evaluation.metrics = ['closeness']\n"
    name = study(text + "variants = { brief.learner.steps = 1, long.learner.steps = 500 }")
    assert "closeness" in as_json("sweep", name, "--out=a")["higher_is_better"]
    myna("report", "a", "--no-stability")
    assert "This is for long-" in Path("a/report.html").read_text()
    first = summary("a")[0]

    compile_plugin(CLOSENESS, file, "-DSCALE=2")
    assert as_json("sweep", name, "--out=a")["reused"] == 0
    doubled = pytest.approx(2 * float(first["closeness.mean"]))
    assert float(summary("a")[0]["closeness.mean"]) == doubled
    assert as_json("eval", Path("a", first["folder"]))["metrics"]["closeness"]["mean"] == doubled


def test_the_check_takes_a_learner_of_one_round_and_no_metric_that_is_never_a_number():
    learner = """
    #include "core/learner.h"
    #include "core/plugin.h"
    #include "core/policy.h"
    struct Brief : myna::Learner {
      struct Options {
        int rounds = 1;
        void Declare(myna::Schema& schema) { schema.Add("rounds", rounds, "In all."); }
      };
      Brief(Options& options, const myna::Context& context)
          : rounds(options.rounds), own(context.RequirePolicy()) {}
      myna::Figures Iterate() override {
        if (done++ == rounds) throw std::logic_error("it has finished");
        return {{"loss", NAN}};
      }
      double progress() const override { return 1.0 * done / rounds; }
      const myna::Policy& policy() const override { return own; }
      myna::Cost cost() const override { return {}; }
      void Save(myna::Archive out) const override { out.PutInteger("done", done); }
      void Load(const myna::Archive& in) override { done = in.GetInteger("done"); }
      int rounds, done = 0;
      myna::Policy& own;
    };
    MYNA_PLUGIN(Brief, "brief", "Learns nothing.")"""
    compile_plugin(learner, Path("brief.so"))
    for rounds in (1, 2):
        myna("plugin", "check", "brief.so", *sets(f"learner.rounds={rounds}"))
    metric = CLOSENESS.replace("EpisodeMetric", "LoopMetric")
    measure = """myna::Config Measure(const myna::Loop&) const override {
      return myna::Config::Entries{{"value", std::nan("")}};
    }"""
    compile_plugin(
        re.sub(r"double Score.*?}", measure, metric, flags=re.DOTALL), Path("closeness.so")
    )
    assert "FAILED  a loop metric" in myna("plugin", "check", "closeness.so", status=1).stdout


def test_the_headers_for_plugins_need_only_eigen():
    include = MYNA.parents[1] / "include/myna"
    for header in [*include.glob("core/*.h"), *include.glob("plugins/**/*.h")]:
        assert not re.search(r"#include <(?!Eigen/|sys/)\w+/", header.read_text()), header
