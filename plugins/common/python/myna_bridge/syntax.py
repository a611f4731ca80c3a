"""What the user's source shows without being run: the paths and variables that it names."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable, Iterator

WRITER = re.compile(
    r"(save|write|dump|export).*|to_(csv|json|parquet|pickle|hdf|excel)"
    r"|.*FileHandler|basicConfig|touch|unlink|remove"
)
WRITING_MODE = re.compile(r"[bt]?[wax][bt+]*")
MUTATORS = {"append", "extend", "insert", "update", "add", "pop", "popleft", "clear", "fill"}


def word(node: ast.AST) -> str:
    """Returns a variable's or an attribute's name, and otherwise nothing."""
    return node.id if isinstance(node, ast.Name) else getattr(node, "attr", "")


def words(node: ast.AST) -> set[str]:
    return {word(part) for part in ast.walk(node)} - {""}


def text(node: ast.AST) -> str:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""


def is_output(node: ast.AST) -> bool:
    """Whether this is a call that writes a file or starts Myna, or runs only in a script."""
    if isinstance(node, ast.If):
        return "__main__" in map(text, ast.walk(node.test))
    if not isinstance(node, ast.Call):
        return False
    if word(node.func) == "open":
        given = [*node.args, *(keyword.value for keyword in node.keywords)]
        return any(WRITING_MODE.fullmatch(text(argument)) for argument in given)
    if word(node.func) in ("run", "sweep"):
        return "myna" in words(node.func)
    return bool(WRITER.fullmatch(word(node.func)))


def outside_outputs(tree: ast.AST, outputs: set[str]) -> Iterator[ast.AST]:
    """Walks the tree, but for what writes files, asks if they exist, or assigns the `outputs`."""
    pending = [tree]
    while pending:
        node = pending.pop()
        asks = isinstance(node, ast.Call) and word(node.func) in ("exists", "is_file")
        if not (asks or is_output(node)) and outputs.isdisjoint(map(word, targets(node))):
            yield node
            pending += ast.iter_child_nodes(node)


def targets(node: ast.AST) -> list[ast.expr]:
    if isinstance(node, ast.AnnAssign):
        return [node.target]
    return node.targets if isinstance(node, ast.Assign) else []


def path_parts(node: ast.AST, depth: int = 8) -> list[str]:
    """Returns the constant pieces of an expression such as `HERE / "data" / "k.npy"`."""
    if depth == 0:  # Generated code has sums of thousands of terms.
        return []
    if isinstance(node, ast.BinOp):
        return path_parts(node.left, depth - 1) + path_parts(node.right, depth - 1)
    if isinstance(node, ast.Call) and word(node.func) in ("join", "joinpath", "Path"):
        return [part for argument in node.args for part in path_parts(argument, depth - 1)]
    return [text(node)] if text(node) else []


def input_paths(tree: ast.AST) -> set[str]:
    """Returns the strings that may name a file, other than one that the code only writes."""
    written = {name for node in ast.walk(tree) if is_output(node) for name in words(node)}
    read = {
        word(node)
        for node in outside_outputs(tree, set())
        if isinstance(getattr(node, "ctx", None), ast.Load)
    }
    return {"/".join(path_parts(node)) for node in outside_outputs(tree, written - read)} - {""}


def strings(tree: ast.AST) -> set[str]:
    """Returns the string constants, other than those of code that only writes files."""
    return set(map(text, outside_outputs(tree, set()))) - {""}


def assigned(node: ast.AST, variables: set[str]) -> Iterator[str]:
    """Yields the `variables` that code rebinds or changes in place."""
    for part in ast.walk(node):
        if isinstance(part, ast.Global):
            yield from part.names
        elif isinstance(part, (ast.Attribute, ast.Subscript)) and (
            isinstance(part.ctx, ast.Store) or word(part) in MUTATORS
        ):
            owner = word(part.value)
            if owner in ("cls", "__class__") or isinstance(part.value, ast.Call):
                yield word(part)
            yield from words(part.value) & variables


def may_share(trees: Iterable[ast.Module], writer: str, reader: str) -> bool:
    """Whether what one option names may assign a variable that the other's reads, going by name."""
    definitions: dict[str, list[ast.AST]] = {}
    variables = set()
    for tree in trees:
        for node in tree.body:
            names = [word(target) for target in targets(node)]
            if isinstance(node, (ast.FunctionDef, ast.ClassDef)):
                names = [node.name]
            elif isinstance(node, ast.Import):
                variables |= {alias.asname or alias.name for alias in node.names}
            for name in filter(None, names):
                definitions.setdefault(name, []).append(node)
            if isinstance(node, ast.ClassDef):
                variables |= {word(target) for line in node.body for target in targets(line)}
    variables |= definitions.keys()

    def reached(name: str) -> list[ast.AST]:
        """A registered id has no definition, so it may stand for any."""
        first = name.rpartition(":")[2].partition(".")[0]
        pending = [first] if first in definitions else list(definitions)
        found: dict[str, list[ast.AST]] = {}
        while pending:
            if (key := pending.pop()) not in found:
                found[key] = definitions.get(key, [])
                pending += [name for node in found[key] for name in words(node)]
        return [node for nodes in found.values() for node in nodes]

    changed = {name for node in reached(writer) for name in assigned(node, variables)}
    return any(changed & words(node) for node in reached(reader))
