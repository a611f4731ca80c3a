"""Short trials that show whether episodes on a host affect each other."""

from __future__ import annotations

import time
from collections.abc import Sequence
from typing import Any

import numpy as np

from myna_bridge.hosts import Host
from myna_bridge.subject import Subject

SEED, OTHER_SEED = 20_231, 77_003
LEAST_STEPS, SECONDS = 4, 0.25
ROUNDING = 1e-6
"""A gap that is no more than this counts as none."""
MEMORY = 1e-3
"""The least gap that shows memory. A solver's warm start moves its answer less."""


def gap(first: Any, second: Any) -> float:
    """Returns the largest difference between two tables, over the range of its column."""
    if first.shape != second.shape or (np.isfinite(first) != np.isfinite(second)).any():
        return np.inf
    first, second = (np.where(np.isfinite(table), table, 0) for table in (first, second))
    ranges = np.ptp(np.concatenate([first, second]), axis=0)
    return float((abs(first - second) / np.where(ranges > 0, ranges, 1)).max(initial=0))


class Probe:
    """Plays one episode's inputs alone, and again beside another's."""

    def __init__(self, subject: Subject, inputs: Any) -> None:
        """`inputs` is steps by two episodes by columns."""
        self.subject, self.inputs = subject, inputs
        self.pace: list[float] = []  # Seconds until the end of each step, when last in company.

    def alone(self, host: Host, hurried: bool = False, pace: Sequence[float] = ()) -> Any:
        """Returns the outputs. If `hurried`, slow code has this and all later trials cut short.

        Each step waits for its time in `pace`, if it has one.
        """
        began = time.monotonic()
        start, rows = host.begin(0, SEED), []
        deadline = time.monotonic() + SECONDS
        for t, pair in enumerate(self.inputs, 1):
            if t <= len(pace):
                time.sleep(max(0, began + pace[t - 1] - time.monotonic()))
            rows.append([*start, *host.step([0], pair[:1])[0]])
            if hurried and t >= LEAST_STEPS and time.monotonic() > deadline:
                self.inputs = self.inputs[:t]
                break
            if self.subject.ended(rows[-1][len(start) :]):
                break
        return np.array(rows)

    def in_company(self, host: Host) -> Any:
        """Returns the same outputs, while another episode starts, runs and starts again."""
        began, self.pace = time.monotonic(), []
        start, rows, restart = host.begin(0, SEED), [], True
        for t, pair in enumerate(self.inputs):
            if restart or t == 2:
                host.begin(1, OTHER_SEED + t)
            # Two calls, since the size of a batch may change how a network rounds.
            own, other = (host.step([slot], pair[slot, None])[0] for slot in (0, 1))
            rows.append([*start, *own])
            self.pace.append(time.monotonic() - began)
            restart = self.subject.ended(other)
            if self.subject.ended(own):
                break
        return np.array(rows)

    def gaps(self, host: Host) -> tuple[float, float]:
        """Returns how far the episode moves when it is repeated, and when it has company."""
        first = self.alone(host, hurried=True)
        return gap(first, self.alone(host)), gap(first, self.in_company(host))

    def gap_from_delay(self, host: Host) -> float:
        """Returns how far the episode moves when it is alone, but as slow as it was in company."""
        return gap(self.alone(host), self.alone(host, pace=self.pace))

    def remembers(self, host: Host) -> bool:
        """Whether a step's output depends on the inputs before it.

        Both episodes have one seed and as many steps, so random draws are not taken for memory.
        """
        outputs = []
        for last in {1, len(self.inputs) // 2, len(self.inputs) - 1} & {*range(len(self.inputs))}:
            for history in (0, 1):
                host.begin(0, SEED)
                rows = [host.step([0], pair[history, None])[0] for pair in self.inputs[:last]]
                outputs.append((rows, host.step([0], self.inputs[last][:1])[0]))
        earlier = [row for rows, _ in outputs for row in rows]
        first, second = (np.array([*earlier, *(row for _, row in outputs[k::2])]) for k in (0, 1))
        return gap(first, second) > MEMORY

    def starts_by_turn(self, host: Host) -> bool:
        """Whether the starts ignore the seed on this host, yet one instance's resets vary them."""
        seeds = range(SEED, SEED + 6)
        first = host.begin(0, seeds[0])
        if any(not np.array_equal(host.begin(0, seed), first) for seed in seeds[1:]):
            return False
        instance = self.subject.make()
        starts = [self.subject.begin(instance, seed) for seed in seeds]
        self.subject.close(instance)
        return any(not np.array_equal(start, starts[0]) for start in starts)
