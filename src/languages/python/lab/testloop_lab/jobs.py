"""What a fork does: it runs its tests by pytest's own protocol, within limits, and ends."""

import contextlib
import itertools
import json
import os
import resource
import signal
import sys
import time
import traceback
import types

import pytest
from _pytest.runner import runtestprotocol

from .state import is_library, namespace_of

MEMORY = 1 << 30
# What the first test of a fork spends on copying pages.
FORK_MS = 30
# Tests may replace these, and freezegun does so among the variables of every module.
REAL = types.SimpleNamespace(
    cpu=time.process_time, wall=time.perf_counter, now=time.time, write=os.write, end=os._exit, encode=json.dumps
)


def limit_memory():
    try:
        with open("/proc/self/statm", "rb", buffering=0) as file:
            base = int(file.read().split()[5]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_DATA, (base + MEMORY, resource.getrlimit(resource.RLIMIT_DATA)[1]))
    except (OSError, ValueError):
        # Elsewhere the limit of CPU time stops what eats memory.
        pass


def limit_cpu(ms):
    """The signal ends the process, even within native code. Returns what was left of the limit before."""
    return signal.setitimer(signal.ITIMER_PROF, ms / 1000)[0] * 1000


def work_of_children():
    return resource.getrusage(resource.RUSAGE_CHILDREN).ru_minflt


def libraries_since(known):
    new = [(name, module) for name, module in list(sys.modules.items()) if name not in known]
    return [name for name, module in new if is_library(str(namespace_of(module).get("__file__")))]


def no_traceback(excinfo, *_, **__):
    """Only what tells one failure from another."""
    frames = itertools.islice(traceback.walk_tb(excinfo.tb), 100)
    return "%s %s" % (excinfo.typename, [line for _, line in frames])


def swap(swaps):
    """Returns the swaps that undo these."""
    before = [(function, name, getattr(function, name)) for function, name, _ in swaps]
    for function, name, value in swaps:
        setattr(function, name, value)
    return before


class Runner:
    def __init__(self, tracer, watch):
        self.tracer, self.watch = tracer, watch
        self.job = self.pipe = self.own = self.test = self.item = None
        self.reports, self.fixture_time = [], 0

    def take(self, job, pipe):
        self.job, self.pipe = job, pipe
        limit_memory()
        self.own = os.getpid()
        job["tests"][0]["cpuMs"] += FORK_MS
        limit_cpu(job["tests"][0]["cpuMs"])

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(self, item, nextitem):
        self.reports.extend(runtestprotocol(item, log=False, nextitem=nextitem))
        return True

    def pytest_runtest_logreport(self, report):
        """Only subtests come this way."""
        if report.failed:
            self.reports.append(report)

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_runtest_call(self):
        with self.tracer.following():
            yield

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef):
        if fixturedef.scope == "function" or not self.job:
            with self.tracer.following():
                yield
            return
        # Whichever test comes first sets up a shared fixture, so the fixture has a limit and a measure of its own.
        self.watch.note_fixture()
        left, began = limit_cpu(self.job["fixtureMs"]), REAL.cpu()
        name = fixturedef.argname
        sharing = self.tracer.sharing(name, name in getattr(self.item, "fixturenames", ()))
        with sharing if self.job.get("traces") else contextlib.nullcontext():
            with self.tracer.following():
                yield
        limit_cpu(left)
        self.fixture_time += REAL.cpu() - began

    def run(self, items):
        try:
            (self.run_series if self.job.get("isSeries") else self.run_tests)(items)
            self.send("")
        finally:
            REAL.end(0)

    def run_tests(self, items):
        tests, failures = self.job["tests"], 0
        queue = [items.get(test["key"]) for test in tests]
        swap(tests[0]["swaps"])
        for test, item, following in zip(tests, queue, [*queue[1:], None]):
            self.begin(test)
            result = (self.traced if self.job.get("traces") else self.timed)(item, following)
            self.report(result)
            failures += result["outcome"] != "passed"
            if failures > self.job["spare"] or REAL.now() * 1000 > self.job["until"]:
                if item and following:
                    self.tear_down(item)
                return

    def run_series(self, items):
        """One test under one candidate after another, while it fails and leaves nothing behind."""
        state = self.job["state"]
        for test in self.job["tests"]:
            item = items[test["key"]]
            self.begin(test)
            undo = swap(test["swaps"])
            result = self.timed(item, None)
            limit_cpu(0)
            swap(undo)
            self.tracer.clear_caches()
            is_clean = state is not None and state.is_unchanged()
            sign = [str(report.longrepr) for report in self.reports if report.failed]
            self.report({**result, "sign": str(sign) if is_clean else None})
            if not is_clean or result["outcome"] == "passed" or REAL.now() * 1000 > self.job["until"]:
                return
            # A method gets a new instance of its class.
            if item.cls and type(item) is pytest.Function:
                vars(item).pop("_instance", None)
                item._obj = None

    def begin(self, test):
        self.test, self.fixture_time = test, 0
        self.watch.clear()
        limit_cpu(test["cpuMs"])

    def report(self, result):
        self.send(REAL.encode({"type": "test", "key": self.test["key"], "id": self.test.get("id"), **result}))

    def send(self, line):
        # A fork that a test made has come back here.
        if os.getpid() != self.own:
            REAL.end(0)
        data = line.encode() + b"\n"
        while data:
            data = data[REAL.write(self.pipe, data) :]

    @staticmethod
    def tear_down(item):
        """Fixtures that were kept for the next test may have made files."""
        state = item.session._setupstate
        try:
            state.teardown_all() if hasattr(state, "teardown_all") else state.teardown_exact(None)
        except Exception:
            pass

    def timed(self, item, following):
        cpu, wall = REAL.cpu(), REAL.wall()
        outcome = self.outcome_of(item, following) if item else "failed"
        cpu, wall = max(0, REAL.cpu() - cpu - self.fixture_time), REAL.wall() - wall
        return {"outcome": outcome, "cpuMs": cpu * 1000, "wallMs": wall * 1000, "fixtureMs": self.fixture_time * 1000}

    def traced(self, item, following):
        children, modules = work_of_children(), set(sys.modules)
        with self.tracer.tracing(), self.watch.sampling(self.job["traces"] / 1000):
            result = self.timed(item, following)
        lines = self.tracer.take(getattr(item, "fixturenames", ()))
        imports = libraries_since(modules) if len(sys.modules) > len(modules) else []
        is_full = any(str(report.longrepr).startswith("MemoryError ") for report in self.reports if report.failed)
        return {
            **result,
            "lines": lines,
            "spawns": work_of_children() > children,
            "imports": imports,
            "isFull": is_full,
        }

    def outcome_of(self, item, following):
        self.item, self.reports = item, []
        item.repr_failure = item._repr_failure_py = no_traceback
        item.config.hook.pytest_runtest_protocol(item=item, nextitem=following)
        if any(report.failed for report in self.reports):
            return "failed"
        return "skipped" if any(report.skipped for report in self.reports) else "passed"
