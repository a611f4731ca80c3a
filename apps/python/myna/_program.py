"""Runs and sweeps. The program does them in a process of its own, so its libraries never meet the caller's."""

import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from myna._core import InputError, Policy, inline_toml, program, to_toml
from myna._dataset import Dataset, Place

type Table = Mapping[str, object]


class Result(dict[str, Any]):
    """What `--json` prints."""

    folder: Path

    @property
    def policy(self) -> Policy:
        """That of a run."""
        return Policy.load(self.folder)


def run(
    experiment: Place | Table,
    set: Table | None = None,
    *,
    demonstrations: Dataset | None = None,
    seed: int | None = None,
    out: Place | None = None,
    resume: bool = False,
    threads: int | None = None,
    progress: bool = False,
) -> Result:
    """As `myna run`. `set` maps dotted keys to values. Ctrl-C saves a checkpoint."""
    flags = {"seed": seed, "out": out, "resume": resume, "threads": threads}
    return _call("run", experiment, set, demonstrations, flags, progress)


def sweep(
    study: Place | Table,
    set: Table | None = None,
    *,
    demonstrations: Dataset | None = None,
    out: Place | None = None,
    jobs: int | None = None,
    progress: bool = False,
) -> Result:
    """As `myna sweep`. A cell that fails raises nothing, and is counted in "failed"."""
    return _call("sweep", study, set, demonstrations, {"out": out, "jobs": jobs}, progress)


def _call(
    command: str,
    source: Place | Table,
    changes: Table | None,
    data: Dataset | None,
    flags: Mapping[str, Any],
    progress: bool,
) -> Result:
    changes = dict(changes or {})
    if isinstance(source, Mapping) and isinstance(inside := source.get("demonstrations"), Dataset):
        source, data = {**source, "demonstrations": None}, data or inside
    if data is not None:
        changes["demonstrations.path"] = data._store(
            Path(flags["out"] or "runs/run").absolute().parent / ".demonstrations"
        )
    arguments = [
        str(program),
        command,
        "-" if isinstance(source, Mapping) else str(Path(source).absolute()),
        "--json",
    ]
    arguments += [f"--set={key}={inline_toml(value)}" for key, value in changes.items()]
    arguments += [
        f"--{name}" if value is True else f"--{name}={value}"
        for name, value in flags.items()
        if value is not None and value is not False
    ]

    status, output, log = _execute(
        arguments, to_toml(source) if isinstance(source, Mapping) else "", progress
    )
    place = re.search(r"The (?:run is in (.*)|study is in (.*)\. `myna report .*)\n\Z", log)
    if place is None:
        cause = (
            log.rpartition("myna: ")[2].strip()
            if status > 0
            else f"Myna ended by signal {-status}."
        )
        raise InputError(cause) if status == 2 else RuntimeError(cause)
    result = Result(json.loads(output))
    result.folder = Path(place[1] or place[2]).absolute()
    for warning in result["warnings"]:
        warnings.warn(warning, stacklevel=3)
    return result


def _execute(arguments: list[str], text: str, progress: bool) -> tuple[int, str, str]:
    with tempfile.TemporaryFile("w+") as given, tempfile.TemporaryFile("w+") as output:
        given.write(text)
        given.seek(0)
        environment = {"MYNA_PYTHON": sys.executable, **os.environ}
        # In a group of its own, so that a terminal's Ctrl-C does not reach it twice.
        with subprocess.Popen(
            arguments,
            stdin=given,
            stdout=output,
            stderr=subprocess.PIPE,
            env=environment,
            process_group=0,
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
                    process.send_signal(signal.SIGINT)
                    process.stderr.read()
                finally:
                    process.kill()
                raise
        output.seek(0)
        return process.returncode, output.read(), "".join(lines)
