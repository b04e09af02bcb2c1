"""What instrumented code calls, and what has been seen of the case that is running."""

import datetime
import decimal
import operator
import re

from .values import encode, portable_regex

MOST_HINTS = 60
LONGEST_HINT = 120
_OPERATORS = {
    "Lt": operator.lt,
    "LtE": operator.le,
    "Gt": operator.gt,
    "GtE": operator.ge,
    "Eq": operator.eq,
    "NotEq": operator.ne,
    "In": lambda item, holder: item in holder,
    "NotIn": lambda item, holder: item not in holder,
    "Add": operator.add,
    "Sub": operator.sub,
    "Mult": operator.mul,
    "Div": operator.truediv,
    "FloorDiv": operator.floordiv,
    "Mod": operator.mod,
    "Pow": operator.pow,
}
MUTATIONS = {
    "Lt": ("LtE", "NotEq"),
    "LtE": ("Lt", "Eq"),
    "Gt": ("GtE", "NotEq"),
    "GtE": ("Gt", "Eq"),
    "Eq": ("LtE", "GtE"),
    "NotEq": ("Lt", "Gt"),
    "Add": ("Sub",),
    "Sub": ("Add",),
    "Mult": ("Add",),
    "Div": ("FloorDiv",),
    "FloorDiv": ("Div",),
    "Mod": ("FloorDiv",),
    "Pow": ("Mult",),
}
"""What each operator is mistaken for. Each mistake is a point, and they follow one another."""
_PLAIN = {int, float, decimal.Decimal, datetime.timedelta}


class Halt(BaseException):
    """Ends a case. `except Exception` does not catch it."""


class Runtime:
    def __init__(self):
        self.world = 0
        self.active = self.loading = False
        self.clock = None
        self.application = None
        """The source file, where it is application code."""
        self.reset(0)

    def reset(self, fuel, mutant=None, wants_hints=False):
        self.fuel, self.mutant, self.wants_hints = fuel, mutant, wants_hints
        self.hits, self.hints = {}, {}
        self.last_point = self.obstacle = self.volatile = None
        self.slept = self.ticks = 0
        self.has_large_number = False
        self.canned = []
        """What stubs have answered. A moment among these was not read from the clock."""

    def obstruct(self, kind, detail, slow=False):
        """Notes why the case can be no test. The code under test may catch our errors, but cannot undo this."""
        if not self.obstacle or (kind == "effect" and self.obstacle["kind"] != "effect"):
            self.obstacle = {"kind": kind, "detail": detail, "slow": slow, "point": self.last_point}

    def depends_on(self, what):
        if self.active and not self.loading:
            self.volatile = self.volatile or what

    def run(self, point):
        """A statement. Its mutant skips it."""
        self.fuel -= 1
        if self.fuel < 0:
            self.obstruct("hang", "does not finish: it loops or recurses without end")
            raise Halt
        self.last_point = point
        hits = self.hits
        hits[point] = hits.get(point, 0) + 1
        return point != self.mutant

    def _reach(self, point):
        self.hits[point] = self.hits.get(point, 0) + 1
        return point == self.mutant

    def test(self, point, value):
        """A condition: `point` when true and the next when false. Its mutants take the other way."""
        truth = bool(value)
        point += not truth
        hits = self.hits
        hits[point] = hits.get(point, 0) + 1
        return not truth if point == self.mutant else value

    def operate(self, point, name, left, right):
        result = _OPERATORS[name](left, right)
        if self.wants_hints and type(result) is bool:
            (self._membership if name.endswith("In") else self._compared)(left, right)
        if type(left) not in _PLAIN or type(right) not in _PLAIN:
            return result
        for at, mistake in enumerate(MUTATIONS.get(name, ()), point):
            try:
                mutated = _OPERATORS[mistake](left, right)
            except (ArithmeticError, TypeError):
                continue
            if mutated != result and self._reach(at):
                return mutated
        return result

    def bound(self, point, value):
        """A number in a comparison, whose mutants move it each way."""
        return value + self._reach(point) - self._reach(point + 1)

    def literal(self, point, value):
        hits = self.hits
        hits[point] = hits.get(point, 0) + 1
        if point != self.mutant:
            return value
        return not value if type(value) is bool else f"XX{value}" if type(value) is str else value + 1

    def ordered(self, items):
        """A set's order differs between runs, so each world walks it in an order of its own."""
        if type(items) not in (set, frozenset):
            return items
        return sorted(items, key=repr, reverse=self.world == 1)

    def watch(self, method):
        if not self.wants_hints:
            return method

        def watching(*args, **keywords):
            owner = getattr(method, "__self__", None)
            if getattr(method, "__module__", None) == "re" and len(args) > 1:
                self._matched(re.compile(args[0]), args[1])
            elif isinstance(owner, re.Pattern) and args:
                self._matched(owner, args[0])
            elif args:
                for sought in args[0] if type(args[0]) is tuple else args[:1]:
                    self._membership(sought, owner)
            return method(*args, **keywords)

        return watching

    def _hint(self, hint):
        self.hints[repr(hint)] = hint
        self.wants_hints = len(self.hints) < MOST_HINTS

    def _matched(self, pattern, on):
        if type(on) is str and len(on) <= LONGEST_HINT:
            self._hint({"regex": portable_regex(pattern.pattern, pattern.flags & re.VERBOSE), "flags": "", "on": on})

    def _membership(self, item, holder):
        if type(item) is str and type(holder) is str and len(holder) <= LONGEST_HINT:
            self._hint({"sought": item, "within": holder})
        elif type(holder) in (list, tuple, set, frozenset, dict):
            for member in list(self.ordered(holder))[:8]:
                self._compared(item, member)

    def _compared(self, left, right):
        if type(left) is str and type(right) is str and len(left + right) <= 2 * LONGEST_HINT:
            self._hint({"compared": [encode(left), encode(right)]})
        elif type(left) in (int, float) and type(right) in (int, float) and abs(left) < 1e120 and abs(right) < 1e120:
            # The input that one side came from may be of either kind.
            for kind in (int, float) if left == int(left) and right == int(right) else (float,):
                self._hint({"compared": [encode(kind(left)), encode(kind(right))]})


RUNTIME = Runtime()
