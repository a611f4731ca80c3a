import re
import subprocess
from pathlib import Path

import pytest

from tests.end_to_end.program import ROOT, myna

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("plugins/*/*/README.md")]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


@pytest.mark.parametrize(
    "page",
    [
        "docs/getting-started.md",
        "docs/stability.md",
        "docs/experts.md",
        "docs/demonstrations.md",
        "docs/deploying.md",
        "docs/studies.md",
        "docs/robots.md",
        "docs/python.md",
    ],
)
def test_a_guides_commands_run_in_order(page):
    for name in ("dev", "experiments"):
        Path(name).symlink_to(ROOT / name)
    for name, text in re.findall(
        r"as `(\w+\.\w+)`\.\s+```\w+\n(.*?)```", (ROOT / page).read_text(), re.DOTALL
    ):
        Path(name).write_text(text)
    script = "".join(blocks(page, "sh"))
    done = subprocess.run(["bash", "-eo", "pipefail", "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout


def test_the_example_experiment_runs():
    Path("e.toml").write_text(blocks("docs/experiments.md", "toml")[0])
    assert "imitation_loss" in myna("run", "e.toml").stdout


def test_every_link_between_pages_leads_somewhere():
    for page in PAGES:
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / file if file else page
            assert target.exists(), f"{page}: {file}"
            if anchor:
                titles = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
                assert anchor in [
                    re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles
                ], page


def test_the_reference_is_current():
    assert myna("reference").stdout == (ROOT / "docs/reference.md").read_text()
