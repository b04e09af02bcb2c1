"""Finds the functions of the source file that can be called: on its module, and on the objects that calls return."""

import ast
import inspect

from .clocks import Clock
from .protocols import SYNTAX, spellings
from .sources import definitions_in

MOST_ATTRIBUTES = 8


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

    def _own(self, function):
        code = function.__code__
        is_here = code.co_filename == self.job["source"] and code.co_name != "<lambda>"
        return self.by_line.get(code.co_firstlineno) if is_here else None

    def target_of(self, member):
        for _ in range(8):
            if inspect.isfunction(member) and not hasattr(member, "__wrapped__"):
                return self._own(member)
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
            # Any look at Flask's `request` and its like raises an error outside a request.
            if name.startswith("_") or type(value).__name__ == "LocalProxy":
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
                makes = helper.get("makes", helper["name"])
                add(helper["target"], "new", [helper["name"]], module=helper["module"], makes=makes)
        return found

    def offers(self, value, origin):
        """What can be called on a result. `origin` is the target whose call began the chain that led to it."""
        if type(value) is Clock:
            return [{"target": origin + 1, "how": "set", "path": ["return_value"]}]
        if inspect.isfunction(value) and self._own(value) is not None:
            return [{"target": self._own(value), "how": "call", "path": []}, *self._attached(value, origin)]
        return self._members(value) or self._borrowed(value, origin)

    def _borrowed(self, value, origin):
        """A wrapper or a context manager whose code is elsewhere shows what the source did only when it is used."""
        kind, stand_in = type(value), self.job["standIns"].get(str(origin))
        names = ["__enter__", "__exit__ on error"] if kind.__name__ == "_GeneratorContextManager" else []
        ops = [{"target": origin, "how": "get", "path": [name]} for name in names]
        if ops or stand_in is None or inspect.isclass(value):
            return ops
        if hasattr(kind, "__get__") and not inspect.isroutine(value) or hasattr(kind, "__set_name__"):
            ops.append({"target": origin, "how": "get", "path": ["__get__"]})
        if callable(value):
            ops += [{"target": stand_in, "how": "call", "path": []}, *self._attached(value, origin)]
        return ops

    def _attached(self, wrapper, origin):
        """The functions that a decorator hangs on its wrapper, such as `cache_info`."""
        stand_in = self.job["standIns"].get(str(origin))
        members = {**vars(type(wrapper)), **getattr(wrapper, "__dict__", {})}
        found = [(n, m) for n, m in members.items() if not n.startswith("_") and inspect.isroutine(m)]
        own = [(name, self._own(member) if inspect.isfunction(member) else None) for name, member in found]
        return [
            {"target": stand_in + 1 if target is None else target, "how": "call", "path": [name]}
            for name, target in own[:MOST_ATTRIBUTES]
            if target is not None or stand_in is not None
        ]

    def _members(self, value):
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
        paths = [[]] if name == "__call__" else [[key] for key in spellings(name) or [name]]
        targets = [(how, self.target_of(code)) for how, code in ways]
        return [{"target": t, "how": how, "path": path} for how, t in targets if t is not None for path in paths]
