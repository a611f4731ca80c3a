"""Seeds, saves and restores the random generators of NumPy, `random` and PyTorch."""

from __future__ import annotations

import contextlib
import pickle
import random
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np

from myna_bridge.sources import is_users

GENERATORS = (np.random.Generator, np.random.RandomState, random.Random)


def generators_among(objects: list[Any]) -> list[Any]:
    """Leaves out the operating system's, which has no state."""
    torch = sys.modules.get("torch")
    kinds = (*GENERATORS, torch.Generator) if torch else GENERATORS
    found = [value for value in objects if issubclass(type(value), kinds)]
    return [value for value in found if not isinstance(value, random.SystemRandom)]


def global_generators() -> list[Any]:
    torch = sys.modules.get("torch")
    usual = [np.random.mtrand._rand, random._inst]
    return [*usual, torch.default_generator] if torch else usual


def state_of(generator: Any) -> Any:
    if isinstance(generator, np.random.Generator):
        return generator.bit_generator.state
    if isinstance(generator, np.random.RandomState):
        return generator.get_state(legacy=False)
    return generator.getstate() if isinstance(generator, random.Random) else generator.get_state()


class SavedStates:
    """Generators as they are now."""

    def __init__(self, generators: list[Any]) -> None:
        self.states = [(generator, state_of(generator)) for generator in generators]

    def restore(self) -> None:
        for generator, state in self.states:
            if isinstance(generator, np.random.Generator):
                generator.bit_generator.state = state
            elif isinstance(generator, random.Random):
                generator.setstate(state)
            else:
                generator.set_state(state)

    def have_changed(self) -> bool:
        """PyTorch's do not count, since a network draws weights even if it then loads others."""
        return any(
            pickle.dumps(state_of(generator)) != pickle.dumps(state)
            for generator, state in self.states
            if isinstance(generator, GENERATORS)
        )


def reseed(generators: list[Any], seed: str) -> None:
    """Gives each its own stream, which depends only on the seed and its place in the list."""
    seeds = random.Random(seed)
    for generator in generators:
        own = seeds.getrandbits(32)
        if isinstance(generator, np.random.Generator):
            generator.bit_generator.state = type(generator.bit_generator)(own).state
        elif isinstance(generator, (np.random.RandomState, random.Random)):
            generator.seed(own)
        else:
            generator.manual_seed(own)


def seed_entropy(seed: str) -> None:
    """Makes the generators that are created without a seed follow from this one.

    A library's `random.Random()` is left alone, since that is how temporary files get their names.
    """
    bits = random.Random(f"entropy {seed}").getrandbits

    def create(self: random.Random, x: Any = None) -> None:
        self.seed(bits(128) if x is None and is_users(sys._getframe(1).f_code.co_filename) else x)

    np.random.bit_generator.randbits = bits  # type: ignore[attr-defined]
    random.Random.__init__ = create  # type: ignore[method-assign]


def seed_all(generators: list[Any], seed: str) -> None:
    reseed(generators, seed)
    seed_entropy(seed)


@contextlib.contextmanager
def repeatable_import() -> Iterator[None]:
    """An import within it leaves the generators alike in every process, seeded or not."""
    seed_all(global_generators(), "import")
    yield
    # PyTorch can be seeded only once it is loaded. The seed that it picks itself is a long one.
    torch = sys.modules.get("torch")
    if torch and torch.initial_seed() >= 2**32:
        reseed([torch.default_generator], "import")
