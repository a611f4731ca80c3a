from pathlib import Path

from tests.end_to_end.program import as_json, myna, sets, small
from tests.end_to_end.studies import study


def test_a_runs_page_opens_with_the_answer():
    result = as_json(*small(), "--out=a")
    myna("report", "a")
    page = Path("a/report.html").read_text()
    answer = page[: page.index("<h2>Learning curves")]
    for whose in ("metrics", "random_metrics"):
        assert f"{result[whose]['final_deviation']['median']:.4g}" in answer
    assert f"{result['score']:.3f}" in answer
    assert "Spectral radius" in page


def test_warnings_and_failures_come_first():
    myna("sweep", study("axes.learner.learning_rate = [0.01, 1e38]"), "--out=a", status=1)
    myna("report", "a", "--no-stability", "--out=b/page.html")
    page = Path("b/page.html").read_text()
    assert page.index("1 of 2 cells failed") < page.index("<h2>Learning curves")


def test_a_clone_with_no_system_is_reported_even_without_its_data():
    Path("d.csv").write_text("obs,action\n" + "".join(f"{k},{k / 7}\n" for k in range(20)))
    myna("run", "--learner=bc", *sets("demonstrations.path=d.csv", "learner.steps=9"), "--out=a")
    Path("d.csv").unlink()
    myna("report", "a")
    page = Path("a/report.html").read_text()
    assert "for predicting the mean action" in page
    assert "cannot be run here" in page


def test_what_is_not_a_finished_run_is_refused():
    assert "not the folder of a run" in myna("report", ".", status=2).stderr
    myna(*small(), "--out=a")
    assert "is not a page" in myna("report", "a", "--out=a/config.toml", status=2).stderr
    Path("a/result.json").unlink()
    assert "has not finished" in myna("report", "a", status=2).stderr


def test_settings_are_ranked_by_return_on_one_system_and_by_score_across_several():
    Path("s.toml").write_text("""
    set.system = "cart_pole"
    set.expert = { name = "trained", learner.rounds = 8 }
    set.learner = "bc"
    variants = { short.system.horizon = 5, long.system.horizon = 50 }
    report.metrics = ["return.mean", "score"]
    """)
    for out, answer in (("a", "highest median return.mean is"), ("b", "highest median score is")):
        myna("sweep", "s.toml", *sets("learner.steps=50"), f"--out={out}")
        myna("report", out)
        assert answer in Path(out, "report.html").read_text()
        text = (
            Path("s.toml")
            .read_text()
            .replace("short.system.horizon = 5", "other.system = 'pendulum'")
        )
        Path("s.toml").write_text(text)
