"""Which environment variables the user's code depends on."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Callable
from typing import Any

INCIDENTAL = re.compile(
    r"_|HOME|USER|LOGNAME|HOSTNAME|(OLD)?PWD|SHELL|SHLVL|TERM|DISPLAY|LANG|TMPDIR"
    r"|(PYTHON|LD_LIBRARY_)?PATH|.*_NUM_THREADS|MYNA_PYTHON|(SSH|XDG|LC)_.*"
)
"""Those that say where and how a program runs, and differ from one shell to the next."""
ACCESSORS = {"os", "collections.abc", "_collections_abc", "posixpath"}
"""The modules of `os.getenv`, `os.environ.get` and `os.path.expandvars`."""


class Variables:
    """Notes which ones are read from files that `counts` accepts, until `settings` is called."""

    def __init__(self, counts: Callable[[str], bool]) -> None:
        self.given = dict(os.environ)
        self.read: dict[tuple[str, int], set[str]] = {}  # By file and line.
        self.usual = type(os.environ).__getitem__

        def get(environment: Any, name: str) -> str:
            frame = sys._getframe(1)
            while frame.f_back and frame.f_globals.get("__name__") in ACCESSORS:
                frame = frame.f_back
            file = frame.f_code.co_filename
            if not file.startswith("<") and counts(file):
                self.read.setdefault((file, frame.f_lineno), set()).add(os.fsdecode(name))
            return self.usual(environment, name)

        type(os.environ).__getitem__ = get  # type: ignore[method-assign]

    def settings(self, strings: set[str]) -> list[str]:
        """Returns NAME=VALUE, as at the start, for each that was read or that the strings name.

        A string such as "PLANT_" names all that start so. A line that reads every variable is
        only passing them on.
        """
        type(os.environ).__getitem__ = self.usual  # type: ignore[method-assign]
        every = self.given.keys() & os.environ.keys()
        names = strings.union(*(read for read in self.read.values() if not read >= every))
        prefixes = tuple(text for text in strings if text.endswith("_") and text.strip("_"))
        return [
            f"{name}={value}"
            for name, value in sorted(self.given.items())
            if (name in names or name.startswith(prefixes)) and not INCIDENTAL.fullmatch(name)
        ]
