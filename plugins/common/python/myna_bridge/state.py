"""Finds what the user's code keeps between calls: variables, arrays and random generators."""

from __future__ import annotations

import collections
import functools
import gc
import io
import logging
import operator
import types
from typing import Any

import numpy as np

from myna_bridge.randomness import GENERATORS, SavedStates, generators_among, global_generators
from myna_bridge.sources import users_modules
from myna_bridge.subject import Subject

MOST_OBJECTS = 20_000
MOST_WATCHED = 4000
"""References, and likewise an array's elements, that are compared after every request."""
CONTAINERS = (
    *(dict, list, tuple, set, collections.deque, functools.partial, staticmethod, classmethod),
    *(types.SimpleNamespace, types.CellType, types.MethodType, types.GeneratorType),
)
LEAVES = (np.ndarray, io.IOBase, *GENERATORS)
INERT = (int, float, str, bytes, type(None), types.ModuleType, types.CodeType, logging.Logger)


def reachable(roots: list[Any], modules: set[str], libraries: bool) -> list[Any]:
    """Returns the objects that the roots lead to, nearest first.

    It looks into containers, and the functions, classes and objects of `modules`. With `libraries`
    it also looks into other objects.
    """

    def enters(value: Any) -> bool:
        kind = type(value)
        if issubclass(kind, INERT):
            return False
        if issubclass(kind, type):
            return value.__module__ in modules
        if kind is types.FunctionType:
            return value.__module__ in modules or value.__closure__ is not None
        if kind is dict:
            return "__spec__" not in value  # A module's variables are a root, or a library's.
        if libraries or issubclass(kind, CONTAINERS + LEAVES):
            return True
        return any(base.__module__ in modules for base in kind.__mro__)

    def parts(value: Any) -> list[Any]:
        kind = type(value)
        if issubclass(kind, LEAVES):
            return []
        if kind is types.FunctionType:
            return [value.__closure__, value.__defaults__, value.__kwdefaults__, vars(value)]
        if kind is dict:
            bookkeeping = ("__builtins__", "__warningregistry__", "__spec__", "__loader__")
            return [
                part
                for key, part in value.items()
                if type(key) is not str or key not in bookkeeping
            ]
        if not issubclass(kind, type):
            getattr(value, "__dict__", None)  # Python may make it only now, which is no change.
        return gc.get_referents(value)

    found = {id(root): root for root in roots if type(root) is dict or enters(root)}
    queue = collections.deque(found.values())
    while queue and len(found) < MOST_OBJECTS:
        for part in parts(queue.popleft())[:MOST_OBJECTS]:
            if id(part) not in found and enters(part):
                found[id(part)] = part
                queue.append(part)
    return list(found.values())


def shared_objects(subject: Subject, libraries: bool) -> list[Any]:
    """Returns what all of a subject's instances can reach."""
    modules = users_modules(subject.module)
    for module in modules.values():
        vars(module).setdefault("__warningregistry__", {})  # A first warning would add it.
    return reachable([subject.named, *map(vars, modules.values())], set(modules), libraries)


class Snapshot:
    """The variables and arrays that a subject's instances share, as they are now.

    What a library's object holds is left out, since that is mostly scratch memory.
    """

    def __init__(self, subject: Subject) -> None:
        self.holders: list[Any] = []
        self.arrays: list[Any] = []
        room = MOST_WATCHED
        shared = shared_objects(subject, libraries=False)
        for value in shared:
            if isinstance(value, np.ndarray):
                self.arrays.append(value if value.size <= MOST_WATCHED else sample(value))
            elif not isinstance(value, (*LEAVES, tuple, type, types.FunctionType)):
                size = len(gc.get_referents(value))
                if size <= room:
                    self.holders.append(value)
                    room -= size
        del self.arrays[MOST_WATCHED // 10 :]
        self.references = gc.get_referents(*self.holders)
        self.contents = [array.tobytes() for array in self.arrays]
        self.generators = SavedStates(shared_generators(shared))  # Too slow for `is_stale`.

    def is_empty(self) -> bool:
        return not self.holders and not self.arrays

    def is_stale(self) -> bool:
        references = gc.get_referents(*self.holders)
        return (
            len(references) != len(self.references)
            or any(map(operator.is_not, references, self.references))
            or [array.tobytes() for array in self.arrays] != self.contents
        )


def sample(array: Any) -> Any:
    """Returns a view of an array's first elements along each axis."""
    return array[(slice(int(MOST_WATCHED ** (1 / array.ndim))),) * array.ndim]


def generators_of(instance: Any) -> list[Any]:
    return generators_among(reachable([instance], set(), libraries=True))


def shared_generators(shared: list[Any]) -> list[Any]:
    """Returns the global generators, and those among the result of `shared_objects`."""
    return [*global_generators(), *generators_among(shared)]
