"""No command loses or spoils a file, whatever is in its way."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from myna import InputError, Policy

from tests.end_to_end.program import MYNA, ROOT, as_json, contents, log_of, myna, sets, small
from tests.end_to_end.studies import results, study, summary


@pytest.fixture(scope="module")
def pendulum(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pendulum")
    brief = sets("learner.rounds=1", "evaluation.episodes=2", "system.horizon=10")
    myna("run", "--system=pendulum", "--learner=rl", *brief, "--out", folder)
    return folder


@pytest.mark.parametrize(
    ("command", "file"),
    [
        (["report"], "a.html"),
        (["render", *sets("renderer.width=32", "renderer.height=32")], "a.gif"),
        (["export", "--format=c"], "a.h"),
        (["export", "--format=onnx"], "a.onnx"),
    ],
)
def test_a_command_replaces_only_what_it_wrote_and_nobody_has_edited(pendulum, command, file):
    write, path = [*command, pendulum, "--out", file], Path(file)
    path.write_text("<!doctype html> Years of work.")
    assert "--force" in myna(*write, status=2).stderr
    assert path.read_text().endswith("Years of work.")
    myna(*write, "--force")
    myna(*write)
    edited = path.read_bytes() + b"\n"
    path.write_bytes(edited)
    assert "has been edited" in myna(*write, status=2).stderr
    assert path.read_bytes() == edited


def test_a_policy_is_saved_over_a_loose_policy_alone(pendulum, policy):
    shutil.copytree(pendulum, "a")
    Path("notes").write_text("Years of work.")
    before, other = contents("."), Policy.load(policy)
    for path in ("notes", "a/policy.safetensors", "a/checkpoint.safetensors"):
        with pytest.raises(InputError, match="force=True"):
            other.save(path)
    assert contents(".") == before
    Policy.load("a").save("notes", force=True)
    other.save("notes")
    assert Path("notes").read_bytes() == policy.read_bytes()


def test_a_study_takes_anothers_folder_only_by_force():
    myna("sweep", study("seeds = 2", "first.toml"), "--out=a")
    before = contents("a")
    other = ["sweep", study("set.learner.steps = 9", "second.toml"), "--out=a"]
    assert "another study, first.toml" in myna(*other, status=2).stderr
    assert contents("a") == before
    assert as_json("sweep", study("seeds = 3", "copy.toml"), "--out=a")["reused"] == 2
    myna(*other, "--force")
    assert (len(summary("a")), len(results("a"))) == (1, 4)


def test_closed_streams_spoil_no_file():
    subprocess.run(["bash", "-c", '"$@" <&- >&- 2>&-', "", MYNA, *small(), "--out=a"], check=True)
    assert [line["round"] for line in log_of("a")] == [1, 2, 3, 4]
    assert Path("a/.lock").read_bytes() == b""


def test_a_deleted_working_folder_is_named():
    script = 'mkdir gone && cd gone && rmdir "$PWD" && exec "$@"'
    done = subprocess.run(["bash", "-c", script, "", MYNA, *small()], capture_output=True)
    assert done.returncode == 2
    assert f"{Path.cwd()}/gone has been deleted" in done.stderr.decode()


def test_without_locks_only_a_shared_sweep_is_refused():
    source = "#include <errno.h>\nint flock(int file, int how) { errno = ENOSYS; return -1; }"
    build = [ROOT / "dev", "cc", "-shared", "-fPIC", "-xc", "-", "-o", "lockless.so"]
    subprocess.run(build, input=source, text=True, check=True)
    env = {"LD_PRELOAD": str(Path("lockless.so").resolve())}
    env["ASAN_OPTIONS"] = "verify_asan_link_order=0"
    myna(*small(), "--out=a", env=env)
    assert "metrics" in json.loads(Path("a/result.json").read_text())
    assert as_json("sweep", study("seeds = 2"), env=env)["done"] == 2
    assert "no locks" in myna("sweep", "study.toml", "--shard=1/2", env=env, status=2).stderr
