"""A clock that a test sets by hand, for parameters that default to the machine's. A test spells it as a `Mock`."""

import ast
import re

from .runtime import RUNTIME

MODULE = "unittest.mock"
SHAPE = {"k": "object", "type": "Clock"}
_CLOCKS = re.compile(r"^(time\.)?(time|monotonic|perf_counter|process_time)(_ns)?$")


class Clock:
    first_point = 0
    """Of `points()`. Moving a clock reaches no code, so without them the search would not build on such a case."""

    def __init__(self, return_value):
        self._now, self._is_moved = return_value, False

    def _move(self, now):
        self._now, self._is_moved = now, RUNTIME.last_point is not None
        if self._is_moved:
            RUNTIME.hits[self.first_point] = 1

    return_value = property(fset=_move)

    def __call__(self):
        if self._is_moved:
            RUNTIME.hits[self.first_point + 1] = RUNTIME.hits.get(self.first_point + 1, 0) + 1
        return self._now

    def __reduce_ex__(self, _protocol):
        raise TypeError("a Mock cannot be pickled")


Mock = Clock


def is_clock(default):
    return default is not None and bool(_CLOCKS.match(ast.unparse(default)))


def points():
    """A clock is moved after the source has had it, and is then read."""
    return [{"line": 1, "kind": "difference", "mutable": False}] * 2


def targets(keywords):
    """The making of a clock, and the setting of it."""
    start = {"name": "return_value", "shape": {"k": "const", "value": {"t": "int", "v": "0"}}, "optional": False}
    made = {"name": keywords, "shape": {"k": "record", "type": keywords, "fields": [start]}}
    moved = {"name": "now", "shape": {"k": "int", "min": "1", "max": "100"}}
    common = {"kind": "method", "className": "Clock", "role": "helper", "async": False, "hasErrorPath": False}
    common.update(returnExpressions=[], startLine=1, endLine=1)
    return [{**common, "name": name, "params": [param]} for name, param in (("__init__", made), ("now", moved))]
