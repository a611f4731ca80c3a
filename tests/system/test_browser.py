"""Opens reports in Debian's headless Chromium, with no network."""

import csv
import io
from pathlib import Path
from xml.etree import ElementTree

import pytest
from playwright.sync_api import sync_playwright

from tests.end_to_end.program import myna, sets, small
from tests.end_to_end.studies import AWKWARD, awkward_study


@pytest.fixture
def browse():
    faults = []

    def open_report(folder):
        myna("report", folder)
        page.goto(Path(folder, "report.html").resolve().as_uri())
        page.wait_for_selector("body[data-drawn]")
        return page

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path="/usr/bin/chromium")
        page = browser.new_context(offline=True).new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on(
            "request", lambda request: request.url.startswith("http") and faults.append(request.url)
        )
        yield open_report
        browser.close()
    assert faults == []


def downloaded(page, selector):
    with page.expect_download() as download:
        page.locator(selector).first.click()
    return Path(download.value.path()).read_text()


def test_a_runs_charts_are_drawn_and_save_as_svg(browse):
    myna(*small(), *sets("evaluation.every=1"), "--out=a")
    page = browse("a")
    charts = page.locator("[data-chart]").all()
    assert len(charts) > 5
    assert all(chart.locator(".js-line").count() > 0 for chart in charts)
    svg = ElementTree.fromstring(downloaded(page, "[data-svg]"))
    assert "final_deviation" in "".join(svg.itertext())


def test_a_studys_names_stay_text_in_the_page_its_charts_and_its_tables(browse):
    myna("sweep", awkward_study(), "--out=a")
    page = browse("a")
    assert page.title() == page.inner_text("h1") == AWKWARD
    assert AWKWARD in page.locator(".legendtext").all_text_contents()
    assert page.locator(".js-fill").count() > 0
    rows = list(csv.reader(io.StringIO(downloaded(page, "[data-table='1'][data-kind=csv]"))))
    assert rows[3][0] == "'" + AWKWARD
    assert r"\$(touch sprung) \%j" in downloaded(page, "[data-table='1'][data-kind=tex]")
