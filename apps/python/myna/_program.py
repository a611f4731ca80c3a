"""Calls the program. In a process of its own, its libraries never meet the caller's."""

import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Mapping

from myna._core import InputError, inline_toml, program

Place = str | os.PathLike[str]
Table = Mapping[str, object]


def failure(status: int, log: str) -> Exception:
    if status < 0:
        return RuntimeError(f"Myna ended by signal {-status}.")
    return (InputError if status == 2 else RuntimeError)(log.rpartition("myna: ")[2].strip())


def call(
    arguments: list[str], changes: Table, text: str = "", progress: bool = False
) -> tuple[int, str, str]:
    """Gives it `text` to read, and returns its status, output and log."""
    settings = [
        f"--set={key}={inline_toml(value)}" for key, value in changes.items() if value is not None
    ]
    with tempfile.TemporaryFile("w+") as given, tempfile.TemporaryFile("w+") as output:
        given.write(text)
        given.seek(0)
        environment = {"MYNA_PYTHON": sys.executable, **os.environ}
        with subprocess.Popen(
            [program, *arguments, *settings],
            stdin=given,
            stdout=output,
            stderr=subprocess.PIPE,
            env=environment,
            errors="replace",
        ) as process:
            assert process.stderr is not None
            lines = []
            try:
                for line in process.stderr:
                    lines.append(line)
                    if progress:
                        print(line, end="", file=sys.stderr)
            except BaseException:
                try:
                    # It may have had the terminal's Ctrl-C, and a second would end it unsaved.
                    process.send_signal(signal.SIGUSR1)
                    process.stderr.read()
                finally:
                    process.kill()
                raise
        output.seek(0)
        return process.returncode, output.read(), "".join(lines)
