"""Notes the lines that a test reaches, in memory that the server shares, so that they outlast a crash."""

import ast
import bisect
import contextlib
import functools
import inspect
import mmap
import os
import sys
import threading

CACHE = type(functools.lru_cache(len))
# Neither a debugger's, coverage's nor a profiler's.
TOOL = 4


@functools.lru_cache(maxsize=None)
def beginnings_in(path):
    """For each line, where its statement begins, and the lines on which a part of a conditional expression does."""
    with open(path, "rb") as file:
        tree = ast.parse(file.read())
    statements, parts = {}, set()
    # Outer nodes come first, so the innermost statement stays.
    for node in ast.walk(tree):
        if isinstance(node, (ast.stmt, ast.excepthandler)):
            statements.update(dict.fromkeys(range(node.lineno, node.end_lineno + 1), node.lineno))
        elif isinstance(node, ast.IfExp):
            parts.update(part.lineno for part in (node.test, node.body, node.orelse))
        elif type(node).__name__ == "match_case":
            parts.add(node.pattern.lineno)
    return statements, parts


class Tracer:
    def __init__(self, patients):
        self.paths = [patient["path"] for patient in patients]
        self.numbers = {os.path.realpath(path): number for number, path in enumerate(self.paths)}
        self.starts = [0]
        for patient in patients:
            self.starts.append(self.starts[-1] + patient["lines"] + 2)
        self.hits = mmap.mmap(-1, self.starts[-1] + 1)
        self.names = {os.path.basename(path) for path in [*self.paths, *self.numbers]}
        self.files, self.followers, self.shared, self.caches = {}, {}, {}, []
        self.undeclared = set()
        self.is_on = False

    def patient_of(self, filename):
        if filename not in self.files:
            is_likely = os.path.basename(filename) in self.names
            self.files[filename] = self.numbers.get(os.path.realpath(filename)) if is_likely else None
        return self.files[filename]

    def find_caches(self, objects):
        codes = [(one, getattr(one.__wrapped__, "__code__", None)) for one in objects if type(one) is CACHE]
        self.caches = [one for one, code in codes if code and self.patient_of(code.co_filename) is not None]
        self.clear_caches()

    def clear_caches(self):
        """A remembered result would hide both the lines of its function and a change to them."""
        for cache in self.caches:
            cache.cache_clear()

    def follower_of(self, code):
        """The trace function for a patient's function. The body of a module or a class has none."""
        filename = code.co_filename
        if filename not in self.followers:
            # Set first: finding the patient runs code, which may be traced too.
            self.followers[filename] = None
            number = self.patient_of(filename)
            self.followers[filename] = None if number is None else self.make_follower(number)
        return self.followers[filename] if code.co_flags & inspect.CO_OPTIMIZED else None

    def make_follower(self, number):
        hits, start, size = self.hits, self.starts[number], self.starts[number + 1] - self.starts[number]

        def follow(frame, event, _):
            if event == "line" and (frame.f_lineno or size) < size:
                hits[start + frame.f_lineno] = 1
            return follow

        return follow

    def on_line(self, code, _):
        follow = self.follower_of(code)
        if follow:
            follow(sys._getframe(1), "line", None)
        return sys.monitoring.DISABLE

    def rearm(self):
        if hasattr(sys, "monitoring"):
            sys.monitoring.restart_events()

    @contextlib.contextmanager
    def tracing(self):
        self.clear_caches()
        if hasattr(sys, "monitoring"):
            if sys.monitoring.get_tool(TOOL) is None:
                sys.monitoring.use_tool_id(TOOL, "testloop")
                sys.monitoring.register_callback(TOOL, sys.monitoring.events.LINE, self.on_line)
                sys.monitoring.set_events(TOOL, sys.monitoring.events.LINE)
            self.rearm()
            yield
            return
        threading.settrace(self.on_call)
        self.is_on = True
        yield
        self.stop()

    def on_call(self, frame, *_):
        return self.followers.get(frame.f_code.co_filename, True) and self.follower_of(frame.f_code)

    def tire(self):
        """Before Python 3.12 tracing is slow, so a long test goes on without it."""
        if self.is_on:
            self.stop()

    def stop(self):
        self.is_on = False
        sys.settrace(None)

    @contextlib.contextmanager
    def following(self):
        """The part of a test that is not pytest's own work, which a trace function would make several times slower."""
        is_outermost = self.is_on and sys.gettrace() is None
        if is_outermost:
            sys.settrace(self.on_call)
        yield
        if is_outermost:
            sys.settrace(None)

    @contextlib.contextmanager
    def sharing(self, fixture, is_declared):
        """What a fixture runs once counts for each test that uses it. If it was asked for at run time, any test may."""
        self.undeclared.update([] if is_declared else [fixture])
        before = self.drain()
        self.rearm()
        yield
        self.shared[fixture] = self.drain()
        for place in before + self.shared[fixture]:
            self.hits[place] = 1

    def drain(self):
        places, place = [], self.hits.find(b"\1", 0)
        while place >= 0:
            places.append(place)
            self.hits[place] = 0
            place = self.hits.find(b"\1", place)
        return places

    def take(self, fixtures=()):
        """The lines reached since the last time, by the number of their patient."""
        found = {}
        for place in set(self.drain()).union(*(self.shared.get(name, ()) for name in (*fixtures, *self.undeclared))):
            number = bisect.bisect_right(self.starts, place) - 1
            line = place - self.starts[number]
            statements, parts = beginnings_in(self.paths[number])
            lines = found.setdefault(number, set())
            lines.add(statements.get(line, line))
            if line in parts:
                lines.add(line)
        return {number: sorted(lines) for number, lines in found.items()}
