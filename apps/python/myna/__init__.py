"""Myna learns a controller by imitating an expert. See docs/python.md."""

from myna._core import InputError, Policy
from myna._core import version as __version__
from myna._dataset import Dataset, Episode
from myna._runs import Result, run, sweep
from myna._sb3 import from_sb3

__all__ = [
    "Dataset",
    "Episode",
    "InputError",
    "Policy",
    "Result",
    "__version__",
    "from_sb3",
    "run",
    "sweep",
]
