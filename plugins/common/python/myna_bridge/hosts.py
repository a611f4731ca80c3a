"""Where episodes run: side by side in this process, or each in a process of its own."""

from __future__ import annotations

import contextlib
import io
import os
import random
import signal
import socket
import sys
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any, NoReturn, Protocol

import numpy as np

from myna_bridge import randomness, state
from myna_bridge.errors import MisuseError, explain
from myna_bridge.subject import Subject

TRIAL_SECONDS = 20


class Host(Protocol):
    """Numbered slots, each with an episode. `begin` and `step` return what the subject's do."""

    def begin(self, slot: int, seed: int) -> Any: ...

    def step(self, slots: list[int], rows: Any) -> Any: ...

    def keep(self, count: int) -> None:
        """Closes all but the first slots."""


class LocalHost:
    """With `fresh`, each episode gets a new instance, whose own generators follow from its seed."""

    def __init__(self, subject: Subject, fresh: bool) -> None:
        self.subject, self.fresh = subject, fresh
        self.instances: dict[int, Any] = {}
        self.has_generators = fresh

    def instance(self, slot: int) -> Any:
        if slot not in self.instances:
            self.instances[slot] = self.subject.make()
        return self.instances[slot]

    def begin(self, slot: int, seed: int) -> Any:
        if self.fresh and slot in self.instances:
            self.subject.close(self.instances.pop(slot))
        instance = self.instance(slot)
        if self.has_generators:  # One that is seeded by a constructor would repeat itself.
            generators = state.generators_of(instance)
            randomness.reseed(generators, f"instance {seed}")
            self.has_generators = bool(generators)
        return self.subject.begin(instance, seed)

    def step(self, slots: list[int], rows: Any) -> Any:
        return self.subject.step([self.instances[slot] for slot in slots], rows)

    def keep(self, count: int) -> None:
        for slot in [slot for slot in self.instances if slot >= count]:
            self.subject.close(self.instances.pop(slot))


class Program:
    """The user's code, imported and never called, and what its episodes would share."""

    def __init__(self, load: Callable[[], Subject]) -> None:
        self.subject = load()
        shared = state.shared_objects(self.subject, libraries=True)
        self.generators = state.shared_generators(shared)
        self.after_import = randomness.SavedStates(self.generators)
        self.files = [sys.stdout, *(value for value in shared if isinstance(value, io.IOBase))]
        self.flush()

    def flush(self) -> None:
        for file in self.files:
            with contextlib.suppress(OSError, ValueError):
                file.flush()

    def make(self, seed: int) -> Any:
        """The constructor finds the generators as the import left them, whatever the seed."""
        randomness.seed_entropy(str(seed))
        self.after_import.restore()
        return self.subject.make()

    def serve(self, connection: Connection) -> None:
        """It is sent either a trial to run, or the seed of an episode to play."""
        if torch := sys.modules.get("torch"):
            torch.set_num_threads(1)  # A fork lacks the threads of its pool.
        request = connection.recv()
        if callable(request):
            signal.alarm(TRIAL_SECONDS)  # Some libraries hang in a fork.
            connection.send(request(self))
        else:
            self.play(connection, request)

    def play(self, connection: Connection, seed: int) -> None:
        """Serves one episode. It is sent a row for each step, and then no bytes."""
        instance = self.make(seed)
        try:
            generators = [*self.generators, *state.generators_of(instance)]
            randomness.reseed(generators, f"playing {seed}")
            connection.send(self.subject.begin(instance, seed))
            while row := connection.recv_bytes():
                answer = self.subject.step([instance], np.frombuffer(row)[None])
                connection.send(answer.tobytes())
        finally:
            self.subject.close(instance)
            self.flush()


class ForkServer:
    """A process that forks one for each episode. Make it before the user's code is called.

    It lies idle until it is first asked. Then it imports the code if `early` is set, and otherwise
    leaves that to each episode. It closes the descriptor `private`.
    """

    def __init__(self, load: Callable[[], Subject], early: bool, private: int) -> None:
        self.socket, theirs = socket.socketpair()
        before_fork = random.getstate()  # Python reseeds it in the child.
        if os.fork() == 0:
            try:
                random.setstate(before_fork)
                os.close(private)
                self.socket.close()
                self.serve(theirs, load, early)
            finally:
                os._exit(0)
        theirs.close()

    def fork(self) -> Connection:
        ours, theirs = socket.socketpair()
        with theirs:
            socket.send_fds(self.socket, [b"!"], [theirs.fileno()])
        return Connection(ours.detach())

    def run(self, trial: Callable[[Program], Any]) -> Any:
        """Returns what the trial does in a new process, or None if it fails there."""
        with self.fork() as connection, contextlib.suppress(EOFError, OSError):
            connection.send(trial)
            answer = connection.recv()
            return None if isinstance(answer, MisuseError) else answer
        return None

    @classmethod
    def serve(cls, requests: socket.socket, load: Callable[[], Subject], early: bool) -> None:
        program: Program | None = None
        while descriptors := socket.recv_fds(requests, 1, 1)[1]:
            os.set_inheritable(descriptors[0], False)
            if early and program is None:
                with contextlib.suppress(Exception):  # The episode meets it again, and reports it.
                    program = Program(load)
            signal.signal(signal.SIGCHLD, signal.SIG_IGN)
            if os.fork() == 0:
                requests.close()
                cls.run_episode(Connection(descriptors[0]), program, load)
            os.close(descriptors[0])

    @staticmethod
    def run_episode(
        connection: Connection, program: Program | None, load: Callable[[], Subject]
    ) -> NoReturn:
        try:
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            try:
                (program or Program(load)).serve(connection)
                connection.send(None)
            except Exception as error:
                connection.send(MisuseError(explain(error)))
        finally:
            os._exit(0)


class ForkedHost:
    """Each episode has a process, whose draws after the constructor follow from its seed."""

    def __init__(self, server: ForkServer) -> None:
        self.server = server
        self.episodes: dict[int, Connection] = {}

    def receive(self, slot: int) -> Any:
        try:
            answer = self.episodes[slot].recv()
        except (EOFError, OSError):
            os._exit(1)  # It has crashed. Myna shows the stack that it left.
        if isinstance(answer, MisuseError):
            self.episodes.pop(slot).close()
            raise answer
        return answer

    def end(self, slot: int) -> None:
        """Waits until the instance is closed, in case it holds something that the next needs."""
        with self.episodes.pop(slot) as episode, contextlib.suppress(EOFError, OSError):
            episode.send_bytes(b"")
            while episode.recv() is not None:
                pass

    def begin(self, slot: int, seed: int) -> Any:
        if slot in self.episodes:
            self.end(slot)
        self.episodes[slot] = self.server.fork()
        self.episodes[slot].send(seed)
        return self.receive(slot)

    def step(self, slots: list[int], rows: Any) -> Any:
        for i, slot in enumerate(slots):
            self.episodes[slot].send_bytes(rows[i].tobytes())
        return np.frombuffer(b"".join(map(self.receive, slots))).reshape(len(slots), -1)

    def keep(self, count: int) -> None:
        for slot in [slot for slot in self.episodes if slot >= count]:
            self.end(slot)
