"""Special methods, called as a test would: through the syntax that Python gives them."""

import functools
import importlib
import json
import os
import re

with open(os.path.join(os.path.dirname(__file__), "syntax.json"), encoding="utf-8") as _file:
    SYNTAX = json.load(_file)
"""
How a test spells each call; the printer reads the same file. {0} is the receiver. The last line gives the result, and
any before it are statements. A name followed by more words is a second way to reach that method.
"""
FILE = "<test>"
_MODULES = re.compile(r"\b(copy|math|operator|pickle)\.")


def operand_count(name):
    return len(set(re.findall(r"\{[1-9]\}", SYNTAX[name])))


def spellings(name):
    return [key for key in SYNTAX if key.split()[0] == name]


def is_statement(name):
    return name in SYNTAX and bool(re.search(r"^$|^del | = ", SYNTAX[name].split("\n")[-1]))


@functools.lru_cache(maxsize=None)
def _compiled(name):
    *lines, last = SYNTAX[name].format("a", "b", "c").split("\n")
    source = "\n".join([*lines, last if is_statement(name) else f"result = {last}"])
    return compile(source, FILE, "exec"), {one: importlib.import_module(one) for one in _MODULES.findall(source)}


def perform(name, operands):
    code, modules = _compiled(name)
    names = {"__name__": FILE, **modules, **dict(zip("abc", operands))}
    exec(code, names)
    return names.get("result")
