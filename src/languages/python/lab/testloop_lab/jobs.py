"""What a fork does: it runs its tests by pytest's own protocol, within limits, and ends."""

import json
import os
import resource
import signal
import sys
import time

import pytest
from _pytest.runner import runtestprotocol

MEMORY = 1 << 30
# What a fixture that many tests share may take when traced, in CPU time.
FIXTURE_MS = 5000
# Tests may replace these.
cpu_time, wall_time, now = time.process_time, time.perf_counter, time.time
write, end, encode = os.write, os._exit, json.dumps


def limit_memory():
    try:
        with open("/proc/self/statm", "rb", buffering=0) as file:
            base = int(file.read().split()[5]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_DATA, (base + MEMORY, resource.getrlimit(resource.RLIMIT_DATA)[1]))
    except (OSError, ValueError):
        # Elsewhere the limit of CPU time stops what eats memory.
        pass


def limit_cpu(ms):
    """The signal ends the process, even within native code."""
    signal.setitimer(signal.ITIMER_PROF, ms / 1000)


def work_of_children():
    return resource.getrusage(resource.RUSAGE_CHILDREN).ru_minflt


def libraries_since(known):
    prefixes = (os.path.join(sys.prefix, ""), os.path.join(sys.base_prefix, ""))
    new = [(name, module) for name, module in list(sys.modules.items()) if name not in known]
    return [name for name, module in new if str(getattr(module, "__file__", "")).startswith(prefixes)]


def no_traceback(*_, **__):
    return "failed"


class Runner:
    def __init__(self, tracer):
        self.tracer = tracer
        self.job = self.pipe = self.test = None
        self.reports, self.fixtures, self.made = [], {}, {}

    def take(self, job, pipe):
        self.job, self.pipe = job, pipe
        limit_memory()
        limit_cpu(job["tests"][0]["cpuMs"])

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(self, item, nextitem):
        self.reports.extend(runtestprotocol(item, log=False, nextitem=nextitem))
        return True

    def pytest_runtest_logreport(self, report):
        """Only subtests come this way."""
        if report.failed:
            self.reports.append(report)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef):
        if fixturedef.scope == "function":
            yield
            return
        cpu, wall = cpu_time(), wall_time()
        if self.job.get("traces"):
            limit_cpu(FIXTURE_MS)
            with self.tracer.sharing(fixturedef.argname):
                yield
            limit_cpu(self.test["cpuMs"])
        else:
            yield
        self.fixtures[fixturedef.argname] = self.made[fixturedef.argname] = (cpu_time() - cpu, wall_time() - wall)

    def run(self, items):
        try:
            self.run_tests(items)
        finally:
            end(0)

    def run_tests(self, items):
        tests, failures, own = self.job["tests"], 0, os.getpid()
        queue = [items.get(test["key"]) for test in tests]
        for test, item, following in zip(tests, queue, [*queue[1:], None]):
            self.test, self.made = test, {}
            limit_cpu(test["cpuMs"])
            result = (self.traced if self.job.get("traces") else self.timed)(item, following)
            if os.getpid() != own:
                return
            self.send(encode({"type": "test", "key": test["key"], **result}))
            failures += result["outcome"] != "passed"
            if failures > self.job["spare"] or now() * 1000 > self.job["until"]:
                if item and following:
                    self.tear_down(item)
                break
        self.send("")

    def send(self, line):
        data = line.encode() + b"\n"
        while data:
            data = data[write(self.pipe, data) :]

    @staticmethod
    def tear_down(item):
        """Fixtures that were kept for the next test may have made files."""
        state = item.session._setupstate
        try:
            state.teardown_all() if hasattr(state, "teardown_all") else state.teardown_exact(None)
        except Exception:
            pass

    def timed(self, item, following):
        cpu, wall = cpu_time(), wall_time()
        outcome = self.outcome_of(item, following) if item else "failed"
        cpu, wall = cpu_time() - cpu, wall_time() - wall
        # In another fork the test may be the first, and set up the fixtures that it found ready here.
        for name in getattr(item, "fixturenames", ()):
            if name in self.fixtures and name not in self.made:
                cpu, wall = cpu + self.fixtures[name][0], wall + self.fixtures[name][1]
        return {"outcome": outcome, "cpuMs": cpu * 1000, "wallMs": wall * 1000}

    def traced(self, item, following):
        children, modules = work_of_children(), set(sys.modules)
        with self.tracer.tracing(self.job["traces"] / 1000):
            result = self.timed(item, following)
        lines = self.tracer.take(getattr(item, "fixturenames", ()))
        imports = libraries_since(modules) if len(sys.modules) > len(modules) else []
        return {**result, "lines": lines, "spawns": work_of_children() > children, "imports": imports}

    def outcome_of(self, item, following):
        self.reports = []
        item.repr_failure = item._repr_failure_py = no_traceback
        item.config.hook.pytest_runtest_protocol(item=item, nextitem=following)
        if any(report.failed for report in self.reports):
            return "failed"
        return "skipped" if any(report.skipped for report in self.reports) else "passed"
