"""Finds the functions of the source file that can be called: on its module, and on the objects that calls return."""

import ast
import inspect
import json
import os

from .sources import definitions_in

with open(os.path.join(os.path.dirname(__file__), "syntax.json"), encoding="utf-8") as _file:
    SYNTAX = json.load(_file)
"""How a test spells the call of each special method. The printer reads the same file."""


class Operations:
    def __init__(self, tree, job):
        self.job = job
        self.by_line, self.classes, self.offered = {}, {}, {}
        for target, node in enumerate(definitions_in(tree)):
            if job["blocked"][target]:
                continue
            if isinstance(node, ast.ClassDef):
                self.classes.setdefault(node.name, target)
            else:
                self.by_line[min(one.lineno for one in [node, *node.decorator_list])] = target

    def target_of(self, member):
        for _ in range(8):
            code = getattr(member, "__code__", None) if inspect.isfunction(member) else None
            if code and code.co_filename == self.job["source"] and not hasattr(member, "__wrapped__"):
                return self.by_line.get(code.co_firstlineno) if code.co_name != "<lambda>" else None
            if not (callable(member) or isinstance(member, (staticmethod, classmethod))) or inspect.isclass(member):
                return None
            member = getattr(member, "__func__", None) or getattr(member, "__wrapped__", None)
        return None

    def entries(self, modules):
        found, taken = [], set()

        def add(target, how, path, **more):
            if target is not None and target not in taken:
                taken.add(target)
                found.append({"target": target, "how": how, "path": path, "module": 0, **more})

        for name, value in list(vars(modules[0]).items()):
            if name.startswith("_"):
                continue
            if not inspect.isclass(value):
                add(self.target_of(value), "call", [name])
            elif value.__module__ == modules[0].__name__:
                if not inspect.isabstract(value):
                    add(self.classes.get(value.__name__), "new", [name], makes=value.__name__)
                for inner, member in vars(value).items():
                    if isinstance(member, (staticmethod, classmethod)) and not inner.startswith("_"):
                        add(self.target_of(member), "call", [name, inner])
        for helper in self.job["helpers"]:
            if hasattr(modules[helper["module"]], helper["name"]):
                add(helper["target"], "new", [helper["name"]], module=helper["module"], makes=helper["name"])
        return found

    def offers(self, value):
        if inspect.isfunction(value):
            target = self.target_of(value)
            return [] if target is None else [{"target": target, "how": "call", "path": []}]
        kind = type(value)
        if kind not in self.offered:
            members = {name: member for cls in reversed(kind.__mro__) for name, member in vars(cls).items()}
            self.offered[kind] = [op for name, member in members.items() for op in self._ways(name, member)]
        return self.offered[kind]

    def _ways(self, name, member):
        if isinstance(member, (staticmethod, classmethod)) or (
            name.startswith("_") and name not in SYNTAX and name != "__call__"
        ):
            return []
        if isinstance(member, property):
            ways = [("get", member.fget), ("set", member.fset)]
        else:
            ways = [("get", member.func)] if type(member).__name__ == "cached_property" else [("call", member)]
        path = [] if name == "__call__" else [name]
        targets = [(how, self.target_of(code)) for how, code in ways]
        return [{"target": target, "how": how, "path": path} for how, target in targets if target is not None]
