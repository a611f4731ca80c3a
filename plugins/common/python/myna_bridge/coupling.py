"""Finds an expert that reads what the environment writes, which separate processes would hide."""

from __future__ import annotations

import functools
import time
from typing import Any

import numpy as np

from myna_bridge import sources, state, syntax
from myna_bridge.errors import RefusalError
from myna_bridge.expert import Expert
from myna_bridge.hosts import ForkServer, Program
from myna_bridge.probe import ROUNDING, SEED, gap
from myna_bridge.trials import Seeded

EPISODE_SECONDS = 5
SEARCH_EPISODES, SEARCH_SECONDS = 200, 1.5
WATCH_SHARE = 0.1
"""Of the run's time."""


def act(expert: Seeded, t: int, observation: Any) -> Any:
    """Whatever the environment has drawn from a generator, the expert draws the same."""
    state.seed_all(expert.generators, f"step {t}")
    return expert.step(observation)


def together(task: tuple[str, ...], seed: int, explores: bool, program: Program) -> Any:
    """Plays an episode with both in one process. Returns the observations and the actions."""
    from myna_bridge.environment import Environment

    environment = Environment(*task)
    state.seed_all(program.generators, f"environment {seed}")
    instance = environment.make()
    deadline = time.monotonic() + EPISODE_SECONDS
    try:
        seen, actions = [environment.begin(instance, seed)], []
        instance.action_space.seed(seed)
        with Seeded(program) as expert:
            expert.begin()
            for t in range(environment.horizon or 1):
                actions.append(act(expert, t, seen[t]))
                state.seed_all(program.generators, f"environment {seed} {t}")
                taken = environment.sample() if explores else environment.clip(actions[t])
                row = environment.step([instance], taken[None])[0]
                if environment.ended(row) or time.monotonic() > deadline:
                    break
                seen.append(row[: environment.size])
        return seen[: len(actions)], np.array(actions)
    finally:
        environment.close(instance)


def apart(seen: list[Any], program: Program) -> Any:
    with Seeded(program) as expert:
        expert.begin()
        return np.array([act(expert, t, observation) for t, observation in enumerate(seen)])


class Coupling:
    """Compares the expert's actions beside the environment with its actions alone.

    If their source suggests a variable that one assigns and the other reads, it tries many
    episodes, and goes on trying during the run. Only a changed action is ever refused.
    """

    def __init__(self, expert: Expert, server: ForkServer) -> None:
        self.task, self.server = expert.environment, server
        trees = sources.syntax_trees(expert.module, self.task[0].rpartition(":")[0])
        self.suspect = syntax.may_share(trees, writer=self.task[0], reader=expert.name)
        self.tried = 0
        self.due = 0.0

    def check(self) -> None:
        """Tries one more episode. The second, and every fourth from there, takes random actions."""
        began = time.monotonic()
        trial = functools.partial(together, self.task, SEED + self.tried, self.tried % 4 == 1)
        self.tried += 1
        if played := self.server.run(trial):
            replay = functools.partial(apart, played[0])
            alone = self.server.run(replay)
            if alone is not None and gap(played[1], alone) > ROUNDING:
                again = self.server.run(replay)
                if again is not None and gap(alone, again) <= ROUNDING:
                    raise RefusalError(
                        "It reads variables that the environment sets, but the two run in "
                        "separate processes. Put what it needs into the observation."
                    )
        self.due = began + (time.monotonic() - began) / WATCH_SHARE

    def search(self) -> None:
        count, seconds = (SEARCH_EPISODES, SEARCH_SECONDS) if self.suspect else (2, 0.5)
        deadline = time.monotonic() + seconds
        while self.tried < count and time.monotonic() < deadline:
            self.check()

    def watch(self) -> None:
        if self.suspect and time.monotonic() > self.due:
            self.check()
