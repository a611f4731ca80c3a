"""Prints "N passed, N failed" for the Bazel tests named on stdin and a pytest report."""

import re
import sys
from pathlib import Path
from xml.etree import ElementTree


def doctest_counts(label: str) -> tuple[int, int]:
    """A test program that left no summary crashed or never ran, and counts as one failure."""
    log = Path("bazel-testlogs", *label.removeprefix("//").split(":"), "test.log")
    text = log.read_text(errors="replace") if log.exists() else ""
    summary = re.search(r"test cases: +\d+ \| +(\d+) passed \| +(\d+) failed", text)
    return (int(summary[1]), int(summary[2])) if summary else (0, 1)


def pytest_counts(report: Path) -> tuple[int, int]:
    if not report.exists():
        return 0, 1
    suite = ElementTree.parse(report).getroot()[0].attrib
    failed = int(suite["failures"]) + int(suite["errors"])
    return int(suite["tests"]) - failed - int(suite["skipped"]), failed


def main() -> int:
    counts = [doctest_counts(label) for label in sys.stdin.read().split()]
    counts.append(pytest_counts(Path(sys.argv[1])))
    passed, failed = map(sum, zip(*counts, strict=True))
    print(f"{passed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
