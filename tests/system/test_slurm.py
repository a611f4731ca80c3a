"""Submits studies to a real Slurm of one node, which listens only on loopback."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

from tests.end_to_end.program import as_json, myna, sets
from tests.end_to_end.studies import AWKWARD, awkward_study, results, study, untimed_summary

CONFIGURATION = """
ClusterName=myna
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
MaxArraySize=3
ReturnToService=2
NodeName={host} NodeAddr=127.0.0.1 CPUs=2
PartitionName=main Nodes={host} Default=YES
"""


def ask(*command):
    return subprocess.run(command, capture_output=True, text=True).stdout.strip()


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, ask("squeue", "--long")
        time.sleep(0.05)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@pytest.fixture(scope="module", autouse=True)
def cluster():
    folder = Path(tempfile.mkdtemp(prefix="myna-slurm-"))
    folder.chmod(0o755)
    host = socket.gethostname().split(".")[0]
    (folder / "slurm.conf").write_text(
        CONFIGURATION.format(host=host, folder=folder, ports=[free_port(), free_port()])
    )
    (folder / "munge.key").write_bytes(os.urandom(128))
    (folder / "munge.key").chmod(0o600)
    munge = [
        f"--{name}={folder}/munge.{end}"
        for name, end in (
            ("socket", "socket"),
            ("key-file", "key"),
            ("pid-file", "pid"),
            ("seed-file", "seed"),
        )
    ]
    # The daemons bind to the address of the host's name, so they get a name space in which
    # that is loopback.
    (folder / "hosts").write_text(f"127.0.0.1 localhost {host} {socket.gethostname()}\n")
    private = [
        "unshare",
        "--mount",
        "sh",
        "-c",
        f'mount --bind {folder}/hosts /etc/hosts && exec "$@"',
        "sh",
    ]
    daemons = []
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SLURM_CONF", str(folder / "slurm.conf"))
        try:
            daemons.append(subprocess.Popen(["/usr/sbin/munged", "--foreground", *munge]))
            wait_for((folder / "munge.socket").exists)
            daemons += [
                subprocess.Popen([*private, f"/usr/sbin/{name}", "-D"])
                for name in ("slurmctld", "slurmd")
            ]
            wait_for(lambda: ask("sinfo", "--noheader", "--format=%T") == "idle")
            yield
            ask("scancel", "--name=myna")
        finally:
            for daemon in reversed(daemons):
                daemon.terminate()
                daemon.wait()
            shutil.rmtree(folder)


def drain():
    wait_for(lambda: not ask("squeue", "--noheader"))


def test_a_study_through_slurm_equals_a_plain_one_whatever_it_is_called():
    folder = AWKWARD.replace("/", "")
    myna("sweep", awkward_study(), "--out=plain")
    myna("sweep", "study.toml", "--out", folder, "--shard=1/4")
    job = as_json("sweep", "study.toml", "--out", folder, "--slurm", "--sbatch=--comment=it's mine")
    assert (job["cells"], job["tasks"]) == (6, 3)
    assert "Comment=it's mine" in ask("scontrol", "show", "job", job["job"])
    drain()
    assert untimed_summary(folder) == untimed_summary("plain")
    assert not list(Path().rglob("sprung"))
    assert as_json("sweep", "study.toml", "--out", folder, "--slurm")["done"] == 8


def test_a_task_keeps_to_its_core_and_resumes_after_it_is_put_back_in_the_queue():
    slow = ["sweep", study("seeds = 2"), *sets("learner.steps=1200000", "learner.rounds=200")]
    myna(*slow, "--out=plain")
    job = as_json(*slow, "--out=a", "--slurm", "--jobs=1")["job"]
    wait_for(lambda: list(Path("a").glob("*/checkpoint*")))
    assert len(list(Path("a").glob("*/log.jsonl"))) == 1
    ask("scontrol", "requeue", job)
    wait_for(lambda: ask("squeue", "--noheader", "--format=%T") == "PENDING")
    assert not results("a")
    [cell] = [path.parent for path in Path("a").glob("*/checkpoint*")]
    time.sleep(2)  # Slurm refuses to start a job within the second in which it stopped it.
    ask("scontrol", "update", f"job={job}", "StartTime=now")
    drain()
    assert untimed_summary("a") == untimed_summary("plain")
    assert "starting" not in (cell / "output.txt").read_text()


def test_slurms_refusal_is_passed_on():
    refused = myna("sweep", study(), "--slurm", "--sbatch=--partition=none", status=1)
    assert "invalid partition" in refused.stderr.lower()
    trial = myna("sweep", study(), "--slurm", "--sbatch=--test-only", status=1)
    assert "nothing was submitted" in trial.stderr
