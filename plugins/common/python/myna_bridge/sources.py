"""Which files are the user's own, and a checksum of those that their code is made from."""

from __future__ import annotations

import ast
import contextlib
import functools
import os
import re
import sys
import sysconfig
import zlib
from collections.abc import Iterator
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any

from myna_bridge import syntax
from myna_bridge.variables import Variables

LIBRARY_FOLDERS = {"site-packages", "dist-packages", "__pycache__"}
LIBRARY_ROOTS = {Path(sysconfig.get_path("stdlib")), Path(__file__).parents[1]}
SYSTEM_ROOTS = {
    *map(Path, ("/dev", "/etc", "/proc", "/run", "/sys", "/var/cache", "/bin", "/lib")),
    *map(Path, ("/usr/bin", "/usr/lib", "/usr/share", sys.prefix, sys.base_prefix)),
}
RESULTS = ("result.json", "summary.csv")
"""What Myna leaves in a run's folder and a study's."""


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


@functools.cache
def parse(file: Path) -> ast.Module:
    try:
        return ast.parse(file.read_bytes() if file.suffix == ".py" else "")
    except (
        SyntaxError,
        ValueError,
        RecursionError,
    ):  # Python says so itself, if it ever gets there.
        return ast.parse("")


def imported_files(tree: ast.Module, file: Path) -> Iterator[Path]:
    """Yields the user's files that a source imports anywhere, even in a function yet to run."""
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


def module_files(named: str, *unloaded: str) -> set[Path]:
    """Returns the user's loaded modules, the `unloaded` ones, and whatever those import."""
    pending = [Path(str(module.__file__)) for module in users_modules(named).values()]
    imports: list[ast.stmt] = [ast.Import([ast.alias(name)]) for name in unloaded]
    pending += imported_files(ast.Module(imports, []), Path())
    found = set()
    while pending:
        if (file := pending.pop()) not in found:
            found.add(file)
            pending += imported_files(parse(file), file)
    return found


def syntax_trees(named: str, *unloaded: str) -> list[ast.Module]:
    return [parse(file) for file in module_files(named, *unloaded)]


def named_files(names: set[str], folders: set[Path]) -> Iterator[Path]:
    """Yields the files that exist under these names, other than logs and Myna's results."""
    for name in names:
        # A leading slash may only join the name to a folder.
        for path in {Path(name).absolute(), *(folder / name.lstrip("/") for folder in folders)}:
            with contextlib.suppress(OSError, ValueError):  # Most strings are no path at all.
                if path.is_file() and path.suffix != ".log" and path.name not in RESULTS:
                    yield path.resolve()


def is_input(path: Path, near: set[Path]) -> bool:
    """Whether a file is the user's, and neither the system's nor in a library's hidden cache."""
    if not (path.is_file() and os.access(path, os.R_OK) and is_users(path)):
        return False
    return any(lies_in(path, folder) for folder in near) or (
        SYSTEM_ROOTS.isdisjoint(path.parents) and lies_in(path, Path(path.anchor))
    )


class Sources:
    """Notes which files Python opens or ctypes loads, from now until `checksum` is called."""

    def __init__(self) -> None:
        self.read: set[Path] = set()
        self.written: set[Path] = set()
        self.variables = Variables(is_users)
        self.listening = True
        sys.addaudithook(self.note)

    def note(self, event: str, arguments: tuple[Any, ...]) -> None:
        if self.listening and event == "ctypes.dlopen" and arguments[0]:
            self.read.add(Path(os.fsdecode(arguments[0])).absolute())
        elif self.listening and event == "open" and not isinstance(arguments[0], int):
            path = Path(os.fsdecode(arguments[0])).absolute()
            if is_users(path):
                writes = arguments[2] & (os.O_WRONLY | os.O_RDWR)
                (self.written if writes else self.read).add(path)

    def checksum(self, named: str, arguments: str) -> int:
        """Returns a CRC-32 of the user's modules, and the files and variables they read or name.

        `arguments` is the TOML of the constructor's, whose strings may name files too.
        """
        self.listening = False
        modules = module_files(named)
        near = {Path(sys.path[0]).resolve(), *(file.parent.resolve() for file in modules)}
        inputs = {path.resolve() for path in self.read}
        inputs.update(named_files(set(re.findall(r"""["']([^"']+)["']""", arguments)), near))
        strings: set[str] = set()
        for file in filter(is_users, modules):
            strings |= syntax.strings(parse(file))
            inputs.update(named_files(syntax.input_paths(parse(file)), {*near, file.parent.parent}))
        inputs -= {path.resolve() for path in self.written}
        files = {file.resolve() for file in modules}
        files.update(path for path in inputs if is_input(path, near))

        total = 0
        for name, crc in sorted((file.name, file_crc(file)) for file in files):
            total = zlib.crc32(os.fsencode(f"{name} {crc}\n"), total)
        for setting in self.variables.settings(strings):
            total = zlib.crc32(os.fsencode(f"{setting}\n"), total)
        return total


def file_crc(path: Path) -> int:
    crc = 0
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            crc = zlib.crc32(block, crc)
    return crc
