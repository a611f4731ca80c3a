"""Which files are the user's own, and a checksum of those that their code is made from."""

from __future__ import annotations

import ast
import functools
import os
import sys
import sysconfig
import zlib
from collections.abc import Iterator
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any

LIBRARY_FOLDERS = {"site-packages", "dist-packages", "__pycache__"}
LIBRARY_ROOTS = {Path(sysconfig.get_path("stdlib")), Path(__file__).parents[1]}


@functools.cache
def is_users(name: str | Path) -> bool:
    """Whether a file or folder is neither an installed library's nor Myna's."""
    path = Path(name)
    return LIBRARY_ROOTS.isdisjoint([path, *path.parents]) and LIBRARY_FOLDERS.isdisjoint(
        path.parts
    )


def lies_in(path: Path, folder: Path) -> bool:
    """Hidden folders do not count, since libraries keep their caches and settings there."""
    return folder in path.parents and not any(
        part.startswith(".") for part in path.parent.relative_to(folder).parts
    )


def users_modules(named: str) -> dict[str, ModuleType]:
    """Returns those that are loaded. The one that an option names counts wherever it is."""
    found = {}
    for name, module in list(sys.modules.items()):
        file = getattr(module, "__dict__", {}).get("__file__")
        if isinstance(file, str) and (name == named or is_users(file)) and Path(file).is_file():
            found[name] = module
    return found


def ignore_bytecode() -> None:
    """Python's cache misses an edit that keeps a file's size and falls within the same second."""
    cached = SourceFileLoader.get_code

    def get_code(self: SourceFileLoader, name: str) -> Any:
        if not is_users(self.path):
            return cached(self, name)
        return self.source_to_code(self.get_data(self.path), self.path)

    SourceFileLoader.get_code = get_code  # type: ignore[method-assign, assignment]


def imported_files(file: Path) -> Iterator[Path]:
    """Yields the user's files that a source imports anywhere, even in a function yet to run."""
    try:
        tree = ast.parse(file.read_bytes())
    except (SyntaxError, ValueError):  # Python says so itself, if it ever gets there.
        return
    roots = [Path(folder).absolute() for folder in sys.path if is_users(folder)]
    for node in ast.walk(tree):
        if not isinstance(node, (ast.Import, ast.ImportFrom)):
            continue
        package, level = getattr(node, "module", None) or "", getattr(node, "level", 0)
        for folder in list(file.parents)[level - 1 : level] if level else roots:
            for alias in node.names:
                path = folder
                for part in filter(None, f"{package}.{alias.name}".split(".")):
                    path /= part
                    sources = (path / "__init__.py", path.with_name(f"{part}.py"))
                    yield from (s for s in sources if s.is_file() and is_users(s))


class Sources:
    """Notes which files Python opens, from now until `checksum` is called."""

    def __init__(self) -> None:
        self.read: set[Path] = set()
        self.written: set[Path] = set()
        self.listening = True
        sys.addaudithook(self.note)

    def note(self, event: str, arguments: tuple[Any, ...]) -> None:
        if self.listening and event == "open" and not isinstance(arguments[0], int):
            path = Path(os.fsdecode(arguments[0])).absolute()
            if is_users(path):
                writes = arguments[2] & (os.O_WRONLY | os.O_RDWR)
                (self.written if writes else self.read).add(path)

    def checksum(self, named: str) -> int:
        """Returns a CRC-32 of the user's modules, and of the files near them that were read."""
        self.listening = False
        pending = [Path(str(module.__file__)) for module in users_modules(named).values()]
        near = {Path(sys.path[0]), *(file.parent for file in pending)}
        files = {
            path.resolve()
            for path in self.read - self.written
            if path.is_file() and any(lies_in(path, folder) for folder in near)
        }
        followed = set()
        while pending:
            file = pending.pop()
            if file not in followed and file.suffix == ".py":
                pending += imported_files(file)
            followed.add(file)
            files.add(file.resolve())

        total = 0
        for name, crc in sorted((file.name, file_crc(file)) for file in files):
            total = zlib.crc32(os.fsencode(f"{name} {crc}\n"), total)
        return total


def file_crc(path: Path) -> int:
    crc = 0
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            crc = zlib.crc32(block, crc)
    return crc
