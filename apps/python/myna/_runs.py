"""Runs and sweeps."""

import json
import re
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from myna._core import Policy, to_toml
from myna._dataset import Dataset
from myna._program import Place, Table, call, failure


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
    force: bool = False,
    progress: bool = False,
) -> Result:
    """As `myna sweep`. A cell that fails raises nothing, and is counted in "failed"."""
    flags = {"out": out, "jobs": jobs, "force": force}
    return _call("sweep", study, set, demonstrations, flags, progress)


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
        changes = {f"demonstrations.{key}": value for key, value in data._options.items()} | changes
        changes["demonstrations.path"] = data._store(
            Path(flags["out"] or "runs/run").absolute().parent / ".demonstrations"
        )
    arguments = [
        command,
        "-" if isinstance(source, Mapping) else str(Path(source).absolute()),
        "--json",
    ]
    arguments += [
        f"--{name}" if value is True else f"--{name}={value}"
        for name, value in flags.items()
        if value is not None and value is not False
    ]

    status, output, log = call(
        arguments, changes, to_toml(source) if isinstance(source, Mapping) else "", progress
    )
    place = re.search(r"The (?:run is in (.*)|study is in (.*)\. `myna report .*)\n\Z", log)
    if place is None:
        raise failure(status, log)
    result = Result(json.loads(output))
    result.folder = Path(place[1] or place[2]).absolute()
    for warning in result["warnings"]:
        warnings.warn(warning, stacklevel=3)
    return result
