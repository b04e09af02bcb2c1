"""Tells whether a test has changed what the project holds in memory. If not, its fork can serve another candidate."""

import gc
import operator
import os
import sys
import types

MAX_REFERENCES = 20000
LIBRARIES = tuple(os.path.join(os.path.dirname(file), "") for file in (os.__file__, __file__))
# Their caches and records change with every test, and change no result.
RESTLESS = ("logging", "_pytest", "pluggy", "_abc", "_frozen_importlib", "_frozen_importlib_external", "typing")
OPAQUE = (types.CodeType, types.FrameType, types.BuiltinFunctionType, str, int, float, bytes)


def namespace_of(module):
    """A lazy module would load at the first look at an attribute."""
    return object.__getattribute__(module, "__dict__") if issubclass(type(module), types.ModuleType) else {}


def loaded_namespaces():
    spaces = [namespace_of(module) for module in list(sys.modules.values())]
    return [space for space in spaces if isinstance(space.get("__file__"), str)]


def is_library(file):
    return file.startswith(LIBRARIES) or "site-packages" in file or "dist-packages" in file


class State:
    """What the test's parameters and the project's modules refer to, nearest first."""

    def __init__(self, item):
        spaces = [space for space in loaded_namespaces() if not is_library(space["__file__"])]
        self.names = {space.get("__name__") for space in spaces}
        parameters = getattr(getattr(item, "callspec", None), "params", {})
        self.holders = [parameters, vars(item.module), sys.path, *spaces]
        seen, count = {id(one) for one in [*self.holders, __builtins__]}, 0
        for at, holder in enumerate(self.holders):
            held = gc.get_referents(holder)
            count += len(held)
            if count > MAX_REFERENCES and at > len(spaces) + 2:
                del self.holders[at:]
                break
            for one in held:
                if id(one) not in seen and self.is_followed(one):
                    seen.add(id(one))
                    self.holders.append(one)
        self.held, self.surroundings = gc.get_referents(*self.holders), self.look_around()

    def is_followed(self, one):
        kind = type(one)
        if issubclass(kind, type) or kind is types.FunctionType:
            return str(one.__module__) in self.names
        return not issubclass(kind, (*OPAQUE, types.ModuleType)) and str(kind.__module__).split(".")[0] not in RESTLESS

    @staticmethod
    def look_around():
        return os.getcwd(), sys.getrecursionlimit(), dict(os.environ)

    def is_unchanged(self):
        held = gc.get_referents(*self.holders)
        is_same = len(held) == len(self.held) and all(map(operator.is_, held, self.held))
        return is_same and self.look_around() == self.surroundings
