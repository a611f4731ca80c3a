"""Installs from a clone that is then deleted, and uses the result as a new user would."""

import os
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.end_to_end.program import ROOT

BRIEF = "--set evaluation.episodes=2"
CLONE = f"run --system tunable_igs --expert cancel --learner bc --set learner.steps=9 {BRIEF}"
POLICY = f"run --system pendulum --learner rl --set learner.rounds=1 {BRIEF}"
# What uses each kind's template by name.
USES = {
    "system": f"myna {POLICY} --system mine",
    "expert": f"myna {CLONE} --system pendulum --expert mine",
    "policy": f"myna {CLONE} --policy mine",
    "learner": f"myna {CLONE} --learner mine",
    "optimizer": f"myna {POLICY} --set learner.optimizer=mine",
    "reward": "myna run --system tunable_igs --expert cancel --learner gail --set learner.rounds=1 "
    "--set learner.reward=mine --set demonstrations.episodes=2",
    "metric": f"myna {POLICY} --set 'evaluation.metrics=[\"mine\"]'",
    "certificate": f"myna {CLONE} --set learner.certificate=mine",
    "format": "head -c 120 /dev/zero >log.mine && myna data inspect log.mine",
    "exporter": f"myna {POLICY} --out a && myna export a --format mine --out a.txt",
    "renderer": f"myna {POLICY} --out a && myna render a --out a.mine",
}


def shell(script, prefix, folder=".", **variables):
    env = {"PATH": f"{prefix}/bin:/usr/bin:/bin", "HOME": str(Path.home()), **variables}
    done = subprocess.run(
        ["bash", "-ec", script], cwd=folder, env=env, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    clone = folder / "clone"
    subprocess.run(["git", "clone", "--quiet", ROOT.as_uri(), clone], check=True)
    changes = subprocess.check_output(["git", "diff", "--binary", "HEAD"], cwd=ROOT)
    subprocess.run(["git", "apply", "--allow-empty"], input=changes, cwd=clone, check=True)
    subprocess.run([clone / "dev", "install", folder / "myna"], check=True)
    subprocess.run([clone / "dev", "bazel", "clean", "--expunge"], check=True)
    shutil.move(clone / "dist", folder / "channel")
    shutil.rmtree(clone)
    return folder / "myna"


def test_the_install_runs_the_quickstart_and_the_module_and_links_only_its_own_libraries(prefix):
    output = shell(
        """myna --version && myna experiments && myna list 2>&1
        myna run experiments/quickstart.toml --out a && myna report a
        myna run --system hopper --learner rl --set learner.rounds=1 --out b
        myna render b --out b.gif
        python -c 'import myna; print(myna.Policy.load("a").predict([0] * 10)[0].shape)'""",
        prefix,
    )
    assert "warning" not in output
    assert output.endswith("(10,)\n")
    linked = shell(f"ldd {prefix}/bin/myna {prefix}/lib/myna/plugins/*/*.so", prefix)
    assert all(
        path.startswith((str(prefix), "/lib", "/usr/lib"))
        for path in re.findall(r"=> (\S+)", linked)
    )


def test_the_package_alone_runs_the_quickstart(prefix):
    installer = next(filter(None, map(shutil.which, ["micromamba", "mamba", "conda"])), None)
    installer = installer or Path(
        os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "myna/micromamba"
    )
    channels = ["--override-channels", "-c", prefix.with_name("channel"), "-c", "conda-forge"]
    subprocess.run(
        [installer, "create", "-yq", "-p", Path("fresh").absolute(), *channels, "myna"], check=True
    )
    assert "Learned" in shell(
        "myna experiments && myna run experiments/quickstart.toml", Path("fresh").absolute()
    )


def test_every_kinds_template_builds_passes_and_is_used_by_name_as_its_readme_says(prefix):
    def follow(kind):
        Path(kind).mkdir()
        shell(f"myna plugin new {kind} mine", prefix, kind)
        steps = re.findall(r"```sh\n(.*?)```", Path(kind, "mine/README.md").read_text(), re.DOTALL)
        assert "0 failed" in shell("".join(steps) + USES[kind], prefix, Path(kind, "mine"))

    assert {
        path.stem.removesuffix("_test") for path in ROOT.glob("apps/kit/templates/*.cc")
    } == set(USES)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(follow, USES))


def test_a_template_builds_and_tests_with_bazel(prefix):
    tools = subprocess.check_output([ROOT / "dev", "environment", "bazel"], text=True).strip()
    bazel = f"{tools}/bin/bazel-real --output_user_root={tools}/share/bazel --batch"
    script = f"""myna plugin new policy mine && cd mine
        trap '{bazel} clean --expunge' EXIT
        {bazel} test //...
        myna {CLONE} --policy mine --plugin-path bazel-bin"""
    assert "PASSED" in shell(script, prefix, JAVA_HOME=f"{tools}/lib/jvm")
