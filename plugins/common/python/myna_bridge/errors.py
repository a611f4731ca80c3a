"""Faults in the user's code, as Myna shows them."""

import sys
import traceback


class MisuseError(Exception):
    """A fault whose message says it all."""


class RefusalError(MisuseError):
    """Code that runs, but would give a wrong result."""


def explain(error: Exception) -> str:
    if isinstance(error, MisuseError):
        return str(error)
    lines = traceback.format_exception(type(error), error, error.__traceback__)
    return f"Python ({sys.executable}) raised an exception.\n{''.join(lines).rstrip()}"
