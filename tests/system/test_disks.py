"""Full and read-only disks, which are small file systems in memory."""

import json
import subprocess
from pathlib import Path

import pytest

from tests.end_to_end.program import MYNA, as_json, contents, myna, small, untimed
from tests.end_to_end.studies import study, untimed_summary

OUTPUTS = {
    "a.h": ["export", "--format=c"],
    "a.csv": ["record"],
    "a.npz": ["record"],
    "minari": ["record"],
    "a.html": ["report"],
    "a.gif": ["render", "--seconds=0.5"],
}


@pytest.fixture
def remount():
    """Mounts the folder "disk", and returns a function that changes its options."""
    disk = Path("disk").resolve()
    disk.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "disk", disk], check=True)
    yield lambda options: subprocess.run(["mount", "-o", f"remount,{options}", disk], check=True)
    subprocess.run(["umount", "--lazy", disk], check=True)


def grow_until_it_fits(remount, arguments, step):
    """Returns how many sizes were too small. Whatever is finished at one size must stay."""
    finished = {}
    for count in range(200):
        remount(f"size={4 + step * count}k")
        done = subprocess.run([MYNA, *arguments], capture_output=True, text=True)
        now = {path: path.read_bytes() for path in Path("disk").rglob("result.json")}
        assert finished.items() <= now.items()
        finished = now
        for path, text in now.items():
            assert json.loads(text)["metrics"]
            myna("act", path.parent)
        if done.returncode == 0:
            return count
        assert done.returncode == 1 and "No space left" in done.stdout + done.stderr, done.stderr
    raise AssertionError("It never fitted.")


def test_a_run_that_fills_the_disk_goes_on_once_there_is_room(remount):
    arguments = [*small(), "--resume", "--out=disk/a"]
    assert grow_until_it_fits(remount, arguments, 12) > 10
    assert untimed(as_json(*arguments)) == untimed(as_json(*small(), "--out=a"))
    assert (
        Path("disk/a/policy.safetensors").read_bytes() == Path("a/policy.safetensors").read_bytes()
    )


def test_so_does_a_sweep(remount):
    assert grow_until_it_fits(remount, ["sweep", study(), "--out=disk/a"], 8) > 10
    myna("sweep", study(), "--out=a")
    assert untimed_summary("disk/a") == untimed_summary("a")


@pytest.mark.parametrize(("options", "cause"), [("size=4k", "No space left"), ("ro", "Read-only")])
def test_a_file_that_cannot_be_written_is_named_and_leaves_nothing(remount, options, cause):
    myna("run", "--system=pendulum", "--learner=rl", "--set=learner.rounds=1", "--out=a")
    remount(options)
    for name, (command, *flags) in OUTPUTS.items():
        done = subprocess.run(
            [MYNA, command, "a", *flags, f"--out=disk/{name}"], capture_output=True, text=True
        )
        assert done.returncode in (1, 2) and cause in done.stderr, (name, done.stderr)
        assert not list(Path("disk").iterdir()), name


def test_finished_work_on_a_read_only_disk_can_still_be_used(remount):
    myna(*small(), "--out=disk/a")
    myna("sweep", study(), "--out=disk/b")
    remount("ro")
    before = contents("disk")
    myna("eval", "disk/a")
    for folder in "ab":
        myna("report", f"disk/{folder}", f"--out={folder}.html", "--no-stability")
    assert "Read-only" in myna(*small(), "--out=disk/c", status=2).stderr
    assert contents("disk") == before
