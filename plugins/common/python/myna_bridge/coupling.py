"""Finds variables that an expert and its environment share, which separate processes would hide."""

from __future__ import annotations

import contextlib
import functools
import itertools
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from myna_bridge import randomness, sources, state, syntax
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
    randomness.seed_all(expert.generators, f"step {t}")
    return expert.step(observation)


class Episode:
    """One of the environment's, in the expert's process. The expert's draws do not change it."""

    def __init__(self, task: tuple[str, ...], seed: int) -> None:
        from myna_bridge.environment import Environment

        self.environment, self.seed = Environment(*task), seed
        shared = state.shared_objects(self.environment, libraries=True)
        self.instance = self.environment.make()
        self.generators = [*state.shared_generators(shared), *state.generators_of(self.instance)]
        self.begin()  # For an expert's constructor to read. What that writes, a reset may undo.

    def begin(self) -> Any:
        randomness.seed_all(self.generators, f"environment {self.seed}")
        return self.environment.begin(self.instance, self.seed)

    def step(self, t: int, action: Any) -> Any:
        randomness.seed_all(self.generators, f"environment {self.seed} {t}")
        return self.environment.step([self.instance], action[None])[0]

    def close(self) -> None:
        self.environment.close(self.instance)


class Played(NamedTuple):
    """An episode, with a row for each step."""

    seen: list[Any]
    actions: Any
    """The expert's."""
    taken: list[Any]
    outcomes: Any


def together(task: tuple[str, ...], seed: int, explores: bool, program: Program) -> Played:
    """Plays an episode with both in one process."""
    with contextlib.closing(Episode(task, seed)) as episode, Seeded(program) as expert:
        environment, deadline = episode.environment, time.monotonic() + EPISODE_SECONDS
        seen, actions, taken, outcomes = [episode.begin()], [], [], []
        episode.instance.action_space.seed(seed)
        expert.begin()
        for t in range(environment.horizon or 1):
            actions.append(act(expert, t, seen[t]))
            taken.append(environment.sample() if explores else environment.clip(actions[t]))
            outcomes.append(episode.step(t, taken[t]))
            if environment.ended(outcomes[t]) or time.monotonic() > deadline:
                break
            seen.append(outcomes[t][: environment.size])
        return Played(seen[: len(actions)], np.array(actions), taken, np.array(outcomes))


def environment_alone(task: tuple[str, ...], seed: int, taken: list[Any], program: Program) -> Any:
    with contextlib.closing(Episode(task, seed)) as episode:
        episode.begin()
        outcomes = []
        for t, action in enumerate(taken):
            outcomes.append(episode.step(t, action))
            if episode.environment.ended(outcomes[t]):
                break
        return np.array(outcomes)


def expert_alone(seen: list[Any], program: Program) -> Any:
    with Seeded(program) as expert:
        expert.begin()
        return np.array([act(expert, t, observation) for t, observation in enumerate(seen)])


class Coupling:
    """Compares what the expert and the environment do in one process with what each does alone.

    If their source suggests a variable that one assigns and the other reads, it tries many
    episodes, and goes on trying during the run. Only a changed result is ever refused.
    """

    def __init__(self, expert: Expert, server: ForkServer) -> None:
        self.task, self.server = expert.environment, server
        trees = sources.syntax_trees(expert.module, self.task[0].rpartition(":")[0])
        self.suspect = any(
            syntax.may_share(trees, writer, reader)
            for writer, reader in itertools.permutations([self.task[0], expert.name])
        )
        self.tried = 0
        self.due = 0.0

    def differs(self, joint: Any, replay: Callable[[Program], Any]) -> bool:
        """Whether a replay of one side gives other rows than `joint`, and the same ones twice."""
        alone = self.server.run(replay)
        if alone is None or gap(joint, alone) <= ROUNDING:
            return False
        again = self.server.run(replay)
        return again is not None and gap(alone, again) <= ROUNDING

    def check(self) -> None:
        """Tries one more episode. The second, and every fourth from there, takes random actions."""
        began = time.monotonic()
        seed, explores = SEED + self.tried, self.tried % 4 == 1
        self.tried += 1
        if played := self.server.run(functools.partial(together, self.task, seed, explores)):
            if self.differs(played.actions, functools.partial(expert_alone, played.seen)):
                raise RefusalError(
                    "It reads variables that the environment sets, but the two run in "
                    "separate processes. Put what it needs into the observation."
                )
            replay = functools.partial(environment_alone, self.task, seed, played.taken)
            if self.differs(played.outcomes, replay):
                raise RefusalError(
                    "It sets variables that the environment reads, but the two run in separate "
                    "processes. Make what it sets part of the action, or give it a simulator of "
                    "its own to plan with."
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
