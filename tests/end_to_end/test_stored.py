"""Files of each format version, which every later Myna must open. Never rewrite them."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

from tests.end_to_end.program import as_json, contents, log_of, myna
from tests.end_to_end.studies import results, summary

STORED = Path(__file__).with_name("stored")
RUNS = sorted(path.parent for path in STORED.glob("v*/*/result.json"))


def name(path):
    return str(path.relative_to(STORED))


def test_there_is_a_run_of_each_learner():
    learners = {plugin["name"] for plugin in as_json("list", "learners")}
    assert learners == {run.name for run in RUNS}


@pytest.mark.parametrize("run", RUNS, ids=name)
def test_a_policy_scores_what_it_did(run):
    stored, found = json.loads((run / "result.json").read_text()), as_json("eval", run)
    for metric, figures in stored["metrics"].items():
        assert found["metrics"][metric] == pytest.approx(figures, rel=1e-3)


@pytest.mark.parametrize("run", RUNS, ids=name)
def test_a_checkpoint_gives_back_its_policy_and_log(run):
    shutil.copytree(run, "a", ignore=shutil.ignore_patterns("result.json", "policy.*", "log.*"))
    myna("run", "a/config.toml", "--out=a", "--resume")
    assert log_of("a") == log_of(run)
    ours, stored = (myna("act", path, stdin="0.3,-0.02").stdout for path in ("a", run))
    np.testing.assert_allclose(*(np.float64(text.split(",")) for text in (ours, stored)), atol=1e-6)


@pytest.mark.parametrize("folder", sorted(STORED.glob("v*/study")), ids=name)
def test_a_study_keeps_its_results_and_can_be_reported(folder):
    shutil.copytree(folder, "a")
    before = results("a")
    Path("a/summary.csv").unlink()
    myna("sweep", "a")
    assert results("a") == before
    assert summary("a") == summary(folder)
    untouched = contents(folder)
    myna("report", folder, "--out=a.html", "--no-stability")
    assert contents(folder) == untouched


def test_a_run_of_version_1_resumes_from_options_that_leave_its_defaults_unsaid():
    shutil.copytree(STORED / "v1/project", "a")
    text = Path("a/work/half/config.toml").read_text()
    unsaid = re.sub(r"(?m)^loss = .*\n", "", text)
    assert unsaid != text
    Path("a/work/half/mine.toml").write_text(unsaid)
    done = myna("run", "a/work/half/mine.toml", "--out=a/work/half", "--resume")
    assert "learner.loss had another default" in done.stderr
    assert len(log_of("a/work/half")) == 4


@pytest.mark.parametrize("folder", sorted(STORED.glob("v*/project")), ids=name)
def test_work_that_is_tied_to_files_or_is_half_done_goes_on(folder):
    shutil.copytree(folder, "a")
    before = results("a/work/study")
    myna("sweep", "a/study.toml", "--out=a/work/study")
    assert results("a/work/study") == before and len(before) == 2

    begun = log_of("a/work/half")
    result = as_json("run", "a/work/half/config.toml", "--out=a/work/half", "--resume")
    assert log_of("a/work/half")[: len(begun)] == begun and len(begun) < 4
    assert result["metrics"]["final_deviation"]["median"] < 0.2  # Unbroken, it gave 0.05.
