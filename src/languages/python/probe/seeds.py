"""Literals worth trying: from the source, its docstrings, the README and the project's other files."""

import ast
import os
import re

from .sources import enclosing, last_name
from .values import KEYWORDS, encode_literal, portable_regex

MOST_FILES = 150
LARGEST_FILE = 200_000
MOST_CALLS = 200
_SKIPPED = re.compile(r"^(\.|__pycache__$|node_modules$|site-packages$|build$|dist$|v?env$)")


def gather(module, root, names, hints, header):
    seeds = {"examples": [], "calls": [], "constants": [], "regexes": []}
    seeds["catches"] = any(isinstance(node, ast.Try) for node in ast.walk(module.tree))
    for hint in hints:
        for node in _nodes(hint):
            seeds["examples"] += filter(None, [encode_literal(node)])
    for other in [module, *(one for one in module.sources.modules.values() if one and one is not module)][:8]:
        _read_constants(other, seeds)
    for node in ast.walk(module.tree):
        if isinstance(node, ast.Expr) and isinstance(getattr(node.value, "value", None), str):
            _read_prose(node.value.value, names, seeds)
    for path in _files(root):
        with open(path, encoding="utf-8", errors="replace") as file:
            content = file.read()
        if header in content or not any(f"{name}(" in content for name in names):
            continue
        if path.endswith(".py"):
            _read_calls(content, names, seeds)
        else:
            _read_prose(content, names, seeds)
    return seeds


def _files(root):
    found = []
    for folder, folders, files in os.walk(root):
        folders[:] = sorted(name for name in folders if not _SKIPPED.match(name))
        found += [os.path.join(folder, name) for name in sorted(files) if name.endswith((".md", ".rst", ".py"))]
        if len(found) >= MOST_FILES:
            break
    return [path for path in found if os.path.isfile(path) and os.path.getsize(path) <= LARGEST_FILE]


def _nodes(code):
    try:
        return list(ast.walk(ast.parse(code)))
    except (SyntaxError, ValueError, RecursionError):
        return []


def _read_constants(module, seeds):
    for node in ast.walk(module.tree):
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Pow):
            base, power = (getattr(side, "value", None) for side in (node.left, node.right))
            if isinstance(base, int) and isinstance(power, int) and 0 < power <= 30:
                seeds["constants"].append({"t": "int", "v": str(base**power)})
        if not isinstance(node, ast.Constant) or isinstance(node.parent, ast.Expr) or enclosing(node, ast.Raise):
            continue
        call = node.parent if isinstance(node.parent, ast.Call) else None
        if call and isinstance(node.value, str) and last_name(getattr(call.func, "value", None)) == "re":
            seeds["regexes"].append({"source": portable_regex(node.value, "VERBOSE" in ast.unparse(call)), "flags": ""})
        elif not isinstance(node.value, str) or (
            len(node.value) <= 40 and not re.search(r"^__|\\[dsw]|\(\?", node.value)
        ):
            seeds["constants"] += filter(None, [encode_literal(node)])


def _read_prose(prose, names, seeds):
    for line in prose.splitlines():
        if "(" in line and len(line) < 300:
            _read_calls(re.sub(r"^\s*(>>>|\.\.\.)?\s*", "", line), names, seeds)


def _read_calls(code, names, seeds):
    for node in _nodes(code):
        if not isinstance(node, ast.Call) or last_name(node.func) not in names:
            continue
        args = [encode_literal(arg) for arg in node.args]
        named = [[keyword.arg, encode_literal(keyword.value)] for keyword in node.keywords]
        values = args + [value for _, value in named]
        seeds["examples"] += filter(None, values)
        if values and all(values) and len(seeds["calls"]) < MOST_CALLS:
            keywords = [{"t": "record", "fields": named, "type": KEYWORDS}] if named else []
            seeds["calls"].append({"name": last_name(node.func), "args": args + keywords})
