"""Answers Myna's requests, with as much isolation between episodes as the user's code needs."""

from __future__ import annotations

import contextlib
import functools
import importlib
import itertools
import threading
from collections.abc import Callable
from typing import Any

import numpy as np

from myna_bridge import randomness, sources, state, trials
from myna_bridge.coupling import Coupling
from myna_bridge.errors import RefusalError
from myna_bridge.expert import Expert
from myna_bridge.hosts import ForkedHost, ForkServer, Host, LocalHost
from myna_bridge.probe import ROUNDING, Probe
from myna_bridge.subject import Isolation, Subject

NOISE_FACTOR = 10
"""Company interferes if it moves an episode this many times as far as a repeat does."""


def load(kind: str, arguments: list[str]) -> Subject:
    with randomness.repeatable_import():
        if kind == "expert":
            return Expert(*arguments)
        from myna_bridge.environment import Environment  # An expert needs no Gymnasium.

        return Environment(*arguments)


class Server:
    """Its methods describe, probe, begin and step answer the requests of workers.h.

    While episodes share this process, the state that they share is compared after each request. At
    the first change they all move to processes of their own, and are replayed there. So no answer
    is ever given that depends on such a change.
    """

    def __init__(self, kind: str, arguments: list[str], private: int) -> None:
        sources.ignore_bytecode()
        self.load = functools.partial(load, kind, arguments)
        self.fork_servers = {
            isolation: ForkServer(self.load, isolation == Isolation.PROCESS, private)
            for isolation in (Isolation.PROCESS, Isolation.IMPORT)
        }
        self.arguments, self.private = arguments, private
        self.imported: ForkServer | None = None  # It saves trials a second import.
        self.host: Host | None = None
        self.snapshot: state.Snapshot | None = None
        self.history: dict[int, tuple[int, int]] = {}  # Each slot's seed, and its first step.
        self.steps: list[tuple[list[int], Any]] = []
        self.forgotten = 0  # The steps before those.

    def answer(self, request: int, payload: bytes) -> bytes:
        """Whichever request comes first loads the code."""
        if self.host is None and request != 0:
            self.describe([False])
        method = (self.describe, self.probe, self.begin, self.step)[request]
        return np.asarray(method(np.frombuffer(payload)), float).tobytes()

    def close(self) -> None:
        if self.host:
            self.host.keep(0)

    def describe(self, numbers: Any) -> Any:
        """Takes whether to find the checksum. Gives that, whether files were written, and facts."""
        found = sources.Sources() if numbers[0] else None
        threads = threading.active_count()
        self.subject = self.load()
        if threading.active_count() > threads:  # A fork would lack them.
            self.subject.isolations.remove(Isolation.PROCESS)
        elif self.subject.module:
            self.imported = ForkServer(self.prepare_trials, True, self.private)
        self.snapshot = state.Snapshot(self.subject)
        self.generators = self.snapshot.generators
        self.isolation = Isolation.NONE
        self.host = host = LocalHost(self.subject, fresh=False)
        facts = self.subject.describe(host.instance(0))
        self.isolate(self.subject.isolations[0])
        if found is None:
            return [0, 0, *facts]
        given = "" if isinstance(self.subject, Expert) else self.arguments[1]
        return [found.checksum(self.subject.module, given), bool(found.written), *facts]

    def prepare_trials(self) -> Subject:
        if isinstance(self.subject, Expert) and self.subject.environment:
            with contextlib.suppress(ImportError):  # Gymnasium, once for all trials.
                importlib.import_module("myna_bridge.environment")
        return self.subject

    def trial_server(self) -> ForkServer:
        if self.imported and self.isolation < Isolation.IMPORT:
            return self.imported
        return self.fork_servers[Isolation.IMPORT]

    @functools.cached_property
    def coupling(self) -> Coupling | None:
        if isinstance(self.subject, Expert) and self.subject.environment:
            return Coupling(self.subject, self.trial_server())
        return None

    def probe(self, numbers: Any) -> Any:
        """Takes a row's width, and then a pair of rows for each step.

        Gives the cheapest isolation that is enough, whether episodes repeat, whether an expert
        remembers earlier steps, and whether an environment remembers earlier episodes.
        """
        probe = Probe(self.subject, numbers[1:].reshape(-1, 2, int(numbers[0])))
        repeats = self.choose_isolation(probe)
        assert self.host
        is_expert = isinstance(self.subject, Expert)
        remembers = self.probe_expert(probe) if is_expert and repeats else False
        drifts = False if is_expert else self.probe_environment(probe, repeats)
        self.host.keep(1)
        self.history.clear()
        return [self.isolation, repeats, remembers, drifts]

    def probe_expert(self, probe: Probe) -> bool:
        """Returns whether it has memory."""
        assert self.host
        remembers = self.isolation > Isolation.NONE and probe.remembers(self.host)
        self.host.keep(0)  # An instance may hold something that a trial's needs.
        if self.coupling:
            self.coupling.search()
        return remembers or trials.latches(self.trial_server(), np.concatenate(probe.inputs))

    def probe_environment(self, probe: Probe, repeats: bool) -> bool:
        """Returns whether earlier episodes change later ones, other than in their starts."""
        assert self.host
        by_turn = self.isolation > Isolation.NONE and probe.starts_by_turn(self.host)
        tried = repeats and bool(self.subject.module)
        if tried:
            self.host.keep(0)  # An instance may hold something that a trial's needs.
        if by_turn or (tried and trials.starts_drift(self.trial_server())):
            raise RefusalError(
                "Its start depends on how many episodes came before. Episodes run apart, so each "
                "would start as the first does. Draw the start, and any stage of a curriculum, "
                "from self.np_random, after super().reset(seed=seed)."
            )
        if not tried:
            return False
        drifts, cycles = trials.episodes_drift(self.trial_server(), probe.inputs[:, 0])
        if cycles:
            raise RefusalError(
                "It goes through a cycle of situations, by how many episodes came before. "
                "Episodes run apart, so only the first would ever be played. Draw the situation "
                "from self.np_random, after super().reset(seed=seed)."
            )
        return drifts

    def begin(self, numbers: Any) -> Any:
        """Takes an isolation, whether to check it, the batch's size, and pairs of slot and seed."""
        isolation, checked, size, *pairs = numbers.astype(int).tolist()
        if not checked:
            self.snapshot = None
        if isolation > self.isolation or (isolation < self.isolation and not checked):
            self.isolate(Isolation(isolation))
        assert self.host
        self.host.keep(size)
        if checked and self.coupling:
            self.coupling.watch()
        seeds = {pairs[k]: pairs[k + 1] for k in range(0, len(pairs), 2)}
        self.history = {s: h for s, h in self.history.items() if s < size and s not in seeds}
        answer = self.guarded(lambda host: [host.begin(*pair) for pair in seeds.items()])
        if self.snapshot:
            now = self.forgotten + len(self.steps)
            self.history.update({slot: (seed, now) for slot, seed in seeds.items()})
            needed = min(first for _, first in self.history.values())
            del self.steps[: needed - self.forgotten]
            self.forgotten = needed
        return answer

    def step(self, numbers: Any) -> Any:
        """Takes a count, as many slots, and a row for each."""
        count = int(numbers[0])
        slots = numbers[1 : 1 + count].astype(int).tolist()
        rows = numbers[1 + count :].reshape(count, -1)
        answer = self.guarded(lambda host: host.step(slots, rows))
        if self.snapshot and self.needs_steps():
            self.steps.append((slots, rows))
        return answer

    def needs_steps(self) -> bool:
        """Whether a replay needs the steps. It does not for an expert that has kept nothing."""
        return not isinstance(self.subject, Expert) or self.isolation > Isolation.NONE

    def isolate(self, isolation: Isolation) -> None:
        """Drops the episodes that are under way."""
        assert self.host
        if isolation != self.isolation:
            with contextlib.suppress(Exception):  # Closing one may have broken the others.
                self.host.keep(0)
            self.isolation = isolation
            if isolation in self.fork_servers:
                self.host, self.snapshot = ForkedHost(self.fork_servers[isolation]), None
            else:
                self.host = LocalHost(self.subject, fresh=isolation == Isolation.INSTANCE)
        if self.snapshot and self.snapshot.is_empty():
            self.snapshot = None

    def guarded(self, request: Callable[[Host], Any]) -> Any:
        assert self.host
        if self.snapshot is None:
            return request(self.host)
        try:
            answer = request(self.host)
            if not self.snapshot.is_stale():
                return answer
        except Exception:
            if not self.snapshot.is_stale():
                raise
        self.isolate(min(self.fork_servers.keys() & self.subject.isolations))
        for slot, (seed, first) in self.history.items():
            self.host.begin(slot, seed)
            for slots, rows in itertools.islice(self.steps, first - self.forgotten, None):
                if slot in slots:
                    self.host.step([slot], rows[slots.index(slot), None])
        self.steps.clear()
        return request(self.host)

    def choose_isolation(self, probe: Probe) -> bool:
        """Moves to the cheapest under which company changes nothing. Returns whether it repeats."""
        fault: Exception | None = None
        interferes = False
        for isolation in [level for level in self.subject.isolations if level >= self.isolation]:
            self.isolate(isolation)
            assert self.host
            try:
                repeat, company = probe.gaps(self.host)
            except Exception as error:  # A second instance may be more than the code can bear.
                fault = fault or error
                continue
            if isolation in self.fork_servers:
                if company > max(ROUNDING, NOISE_FACTOR * repeat):
                    repeat = max(repeat, probe.gap_from_delay(self.host))
                interferes = company > max(ROUNDING, NOISE_FACTOR * repeat)
                if not interferes:
                    return repeat <= ROUNDING
            elif max(repeat, company) <= ROUNDING and not self.has_shared():
                return True
        if fault and not interferes:
            raise fault
        raise RefusalError(
            "Its copies interfere with each other even in separate processes, so they share "
            "something outside Python, such as a simulator, a port or a file. Name a class whose "
            "every instance opens its own."
        )

    def has_shared(self) -> bool:
        stale = self.snapshot is not None and self.snapshot.is_stale()
        return stale or self.generators.have_changed()
