"""Runs the user's environments or expert for Myna, in the user's own interpreter.

Usage: worker.py FOLDER (environment ID ARGUMENTS HORIZON | expert NAME SIZES...) TRACE_FILE

Messages pass over descriptor 3, as doubles: a code, a length in bytes, and that many bytes. A
request's code picks a method. An answer's is 0 before numbers, and 1 before the text of an error.
"""

from __future__ import annotations

import faulthandler
import importlib
import os
import select
import signal
import socket
import struct
import sys
import threading
import time
import traceback
from collections.abc import Callable
from typing import Any

HEADER = struct.Struct("dd")
DESCRIBE, RESET, STEP, ACT = range(4)


class MisuseError(Exception):
    """A fault whose message says it all."""


def lookup(name: str) -> Any:
    """Returns what MODULE:ATTRIBUTE names, or None if the module has no such thing."""
    module, _, path = name.partition(":")
    if module == "__main__":
        raise MisuseError("It runs in another process, so name your script's file, not __main__.")
    found: Any = importlib.import_module(module)
    for attribute in path.split("."):
        found = getattr(found, attribute, None)
    return found


class Environments:
    def __init__(self, name: str, arguments: str, horizon: str) -> None:
        import gymnasium

        self.spaces: Any = gymnasium.spaces
        options: dict[str, Any] = {}
        if arguments != "{}":
            import tomllib

            options = tomllib.loads(f"options = {arguments}")["options"]
        factory = lookup(name) if ":" in name else None
        known = {word for key in gymnasium.registry for word in (key, key.rpartition("-v")[0])}
        if ":" in name and not factory and name.partition(":")[2] not in known:
            raise MisuseError(f'The module in "{name}" neither has nor registers such a name.')
        limit = int(horizon) or None
        self.make: Callable[[], Any] = lambda: (
            factory(**options)
            if factory
            else gymnasium.make(name, max_episode_steps=limit, disable_env_checker=True, **options)
        )
        self.slots = [self.make()]
        self.seen: Any = self.slots[0].observation_space
        self.taken: Any = self.slots[0].action_space
        self.discrete = isinstance(self.taken, self.spaces.Discrete)
        self.boxed = isinstance(self.seen, self.spaces.Box)  # Then a batch is laid flat at once.
        self.flatten = self.spaces.flatten.dispatch(type(self.seen))
        if not self.seen.is_np_flattenable:
            raise MisuseError(
                f"Its observations are {self.seen}, which are not a fixed list of numbers."
            )
        if not (self.discrete or self.is_real(self.taken)):
            raise MisuseError(
                f"Its actions are {self.taken}, "
                "but must be Discrete, a Box of reals, or a Dict of those boxes."
            )
        self.size, self.width = (
            self.spaces.flatdim(self.seen),
            1 if self.discrete else self.spaces.flatdim(self.taken),
        )

    def is_real(self, space: Any) -> bool:
        if isinstance(space, self.spaces.Dict):
            return all(map(self.is_real, space.values()))
        return (
            isinstance(space, self.spaces.Box)
            and space.dtype is not None
            and space.dtype.kind == "f"
        )

    def observe(self, observation: Any) -> Any:
        flat = self.flatten(self.seen, observation)
        if flat.size != self.size:
            raise MisuseError(
                f"It gave an observation of {flat.size} numbers, but its space has {self.size}."
            )
        return flat

    def answer(self, request: int, numbers: Any) -> Any:
        import numpy as np

        if request == DESCRIBE:
            horizon = getattr(getattr(self.slots[0], "spec", None), "max_episode_steps", None) or 0
            if self.discrete:
                return [self.size, horizon, self.taken.n]
            box = self.spaces.flatten_space(self.taken)
            return [self.size, horizon, 0, *box.low, *box.high]
        if request == RESET:
            slot, seed = map(int, numbers)
            self.slots += [self.make() for _ in range(slot + 1 - len(self.slots))]
            return self.observe(self.slots[slot].reset(seed=seed)[0])

        rows = numbers.reshape(-1, 1 + self.width)
        if self.discrete:
            actions = (rows[:, 1].astype(int) + self.taken.start).tolist()
        elif isinstance(self.taken, self.spaces.Box):
            actions = rows[:, 1:].astype(self.taken.dtype).reshape(-1, *self.taken.shape)
        else:
            actions = [self.spaces.unflatten(self.taken, row) for row in rows[:, 1:]]
        slots = rows[:, 0].astype(int).tolist()
        steps = [self.slots[slot].step(actions[i]) for i, slot in enumerate(slots)]
        seen, rewards, terminated, truncated, _ = map(list, zip(*steps))  # noqa: B905 (Python 3.9)
        if not (self.boxed and all(getattr(x, "size", None) == self.size for x in seen)):
            seen = list(map(self.observe, seen))
        outcomes = [
            list(map(float, rewards)),
            list(map(bool, terminated)),
            list(map(bool, truncated)),
        ]
        flat = np.array(seen, self.seen.dtype if self.boxed else float)
        return np.concatenate([flat.ravel(), np.array(outcomes).T.ravel()])

    def close(self) -> None:
        for environment in self.slots:
            environment.close()


class Expert:
    def __init__(self, name: str, observations: str, actions: str, batched: str) -> None:
        self.function: Any = lookup(name) if ":" in name else None
        if not callable(self.function):
            raise MisuseError(f'"{name}" must name something to call, as MODULE:FUNCTION.')
        self.observations, self.actions, self.batched = (
            int(observations),
            int(actions),
            batched == "1",
        )

    def call(self, observations: Any, count: int) -> Any:
        import numpy as np

        result = self.function(observations)
        if isinstance(result, tuple) and len(result) == 2 and result[1] is None:
            result = result[0]  # From a predict method.
        shape = (
            () if result is None or isinstance(result, dict) else np.shape(np.atleast_1d(result))
        )
        if (
            not shape
            or np.prod(shape) != count * self.actions
            or (self.batched and shape[0] != count)
        ):
            rows = f"{count} rows of " if self.batched else ""
            raise MisuseError(
                f"It must return {rows}{self.actions} numbers, but returned {result!r:.200}."
            )
        return np.ravel(result)

    def answer(self, request: int, numbers: Any) -> Any:
        if request == DESCRIBE:
            return []
        rows = numbers.reshape(-1, self.observations)
        return self.call(rows, len(rows)) if self.batched else [self.call(row, 1) for row in rows]

    def close(self) -> None:
        pass


def end_with(channel: socket.socket) -> None:
    """Once Myna has gone, ends this process and its children, even if the user's code hangs."""
    watch = select.poll()
    watch.register(channel, select.POLLRDHUP)
    watch.poll()
    time.sleep(2)
    os.killpg(0, signal.SIGKILL)


def main() -> None:
    _, folder, kind, *arguments, trace_file = sys.argv
    sys.path[:1] = [folder] if folder else []
    os.set_inheritable(3, False)
    channel = socket.socket(fileno=3)
    threading.Thread(target=end_with, args=[channel], daemon=True).start()
    incoming = channel.makefile("rb")
    trace = os.open(trace_file, os.O_WRONLY)
    faulthandler.enable(trace)
    faulthandler.register(signal.SIGUSR1, trace, chain=True)

    server: Environments | Expert | None = None
    while header := incoming.read(HEADER.size):
        request, size = map(int, HEADER.unpack(header))
        payload = bytearray(incoming.read(size))
        try:
            import numpy as np

            server = server or (Environments if kind == "environment" else Expert)(*arguments)
            code, answer = (
                0,
                np.asarray(server.answer(request, np.frombuffer(payload)), float).tobytes(),
            )
        except MisuseError as error:
            code, answer = 1, str(error).encode()
        except Exception:
            text = (
                f"Python ({sys.executable}) raised an exception.\n{traceback.format_exc().rstrip()}"
            )
            code, answer = 1, text.encode(errors="replace")
        channel.sendall(HEADER.pack(code, len(answer)) + answer)
    if server:
        server.close()


if __name__ == "__main__":
    main()
