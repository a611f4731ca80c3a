"""Longer trials, each in a process of its own, so that what they provoke never reaches the run."""

from __future__ import annotations

import functools
import itertools
import time
from collections.abc import Iterator
from typing import Any

import numpy as np

from myna_bridge import randomness, state
from myna_bridge.hosts import ForkServer, Program
from myna_bridge.probe import MEMORY, OTHER_SEED, ROUNDING, SECONDS, SEED, gap

MOST_RESETS, LEAST_RESETS = 2000, 32
AGEING_SECONDS, SLOW_AGEING_SECONDS = 0.1, 1.5
STRETCHES = (0, 2, -2, 8, -8)


class Seeded:
    """An instance whose random draws can be put back, so that they are not taken for state."""

    def __init__(self, program: Program, seed: int = SEED) -> None:
        self.program, self.subject = program, program.subject
        self.instance = program.make(seed)
        self.find_generators()

    def find_generators(self) -> None:
        self.generators = [*self.program.generators, *state.generators_of(self.instance)]

    def begin(self) -> Any:
        randomness.seed_all(self.generators, "trial")
        return self.subject.begin(self.instance, SEED)

    def step(self, row: Any) -> Any:
        return self.subject.step([self.instance], row[None])[0]

    def play(self, rows: Any) -> Any:
        start, outputs = self.begin(), []
        for row in rows:
            output = self.step(row)
            outputs.append([*start, *output])
            if self.subject.ended(output):
                break
        return np.array(outputs)

    def __enter__(self) -> Seeded:
        return self

    def __exit__(self, *_: object) -> None:
        self.subject.close(self.instance)


def ageing() -> Iterator[int]:
    """Counts as many episodes as a modest wait allows."""
    began = time.monotonic()
    for count in range(MOST_RESETS):
        allowed = SLOW_AGEING_SECONDS if count < LEAST_RESETS else AGEING_SECONDS
        if count > 1 and time.monotonic() - began > allowed:
            return
        yield count


def episodes(rows: Any, seed: int, aged: bool, program: Program) -> list[Any]:
    """Plays one episode over and over on one instance. With no rows, returns only the starts."""
    with Seeded(program, seed) as environment:
        environment.begin()  # It may create a generator.
        environment.find_generators()
        play = functools.partial(environment.play, rows) if len(rows) else environment.begin
        return [play() for _ in (ageing() if aged else [0])]


def starts_drift(server: ForkServer) -> bool:
    """Whether an environment's start from one seed changes with the number of resets before it."""
    starts = server.run(functools.partial(episodes, [], SEED, True))
    if not starts or np.allclose(starts, starts[0], rtol=1e-9, atol=0, equal_nan=True):
        return False
    # Starts that the constructor draws do differ between episodes, since each has an instance.
    other = server.run(functools.partial(episodes, [], OTHER_SEED, False))
    return bool(other) and np.array_equal(other[0], starts[0], equal_nan=True)


def episodes_drift(server: ForkServer, rows: Any) -> tuple[bool, bool]:
    """Whether an environment answers the same seed and actions otherwise after many episodes.

    Also returns whether it then comes back to its first answer, as a cycle does and wear does not.
    """
    played = server.run(functools.partial(episodes, rows, SEED, True)) or []
    gaps = [gap(played[0], later) for later in played[1:]]
    since = list(itertools.dropwhile(lambda size: size <= MEMORY, gaps))
    if not since or min(since) > ROUNDING:
        return bool(since), False
    # An order that the constructor shuffles does differ between episodes.
    others = (
        server.run(functools.partial(episodes, rows, OTHER_SEED + k, False)) for k in range(8)
    )
    return True, all(other and gap(other[0], played[0]) <= ROUNDING for other in others)


def answers_after(rows: Any, usual: Any, program: Program) -> Any:
    """Returns an expert's action for `usual` after each of the rows, as far as time allows."""
    deadline, actions = time.monotonic() + SECONDS, []
    with Seeded(program) as expert:
        expert.begin()
        for row in rows:
            try:
                actions.append([expert.step(row), expert.step(usual)])
            except Exception:  # It need not cope with a made-up observation.
                actions.append([])
            if len(actions) >= len(STRETCHES) and time.monotonic() > deadline:
                break
    return actions


def latches(server: ForkServer, seen: Any) -> bool:
    """Whether an expert remembers observations that are larger or smaller than those `seen`."""
    centre = np.median(seen, axis=0)
    offsets = seen - centre
    reach = (abs(offsets) / np.maximum(np.ptp(seen, axis=0), np.finfo(float).tiny)).max(axis=1)
    rows = [centre + k * offset for offset in offsets[np.argsort(-reach)] for k in STRETCHES]
    provoked, calm = (
        server.run(functools.partial(answers_after, history, seen[0])) or []
        for history in (rows, [seen[0]] * len(rows))
    )
    both = [
        [*provoked[t], calm[t][1]]
        for t in range(min(len(provoked), len(calm)))
        if provoked[t] and calm[t] and np.isfinite([provoked[t], calm[t]]).all()
    ]
    if not both:
        return False
    scale, first, second = np.swapaxes(both, 0, 1)
    if np.allclose(first, second, rtol=ROUNDING, atol=0):
        return False
    return gap(np.vstack([scale, first]), np.vstack([scale, second])) > MEMORY
