"""Sets up a test's session fixtures in the server, so that each fork finds them ready, such as a migrated database.

That is sound only for fixtures that live in memory, of which each fork gets a copy of its own. A fork tries first.
"""

import os
import re
import signal
import sys
import threading

import pytest
from _pytest.runner import runtestprotocol

from .jobs import REAL, Runner, limit_cpu, work_of_children

_WRITING = os.O_WRONLY | os.O_RDWR
_OUTWARD = re.compile(
    r"os\.(mkdir|rename|remove|link|symlink|fork\w*|system|posix_spawn)$|socket\.connect|subprocess\."
)
_IN_MEMORY = re.compile(r":memory:|mode=memory")


def _leaves_memory(event, args):
    if event == "open":
        return not isinstance(args[0], int) and args[2] & _WRITING
    if event == "sqlite3.connect":
        return not _IN_MEMORY.search(str(args[0]))
    return _OUTWARD.match(event)


def _holdings():
    """A driver's connection is not audited, but is an open file."""
    return len(os.listdir("/dev/fd")), threading.active_count(), work_of_children()


def _set_up(item):
    """Tears down all but the session's fixtures, and leaves out the test itself."""
    item.config.option.setuponly = True
    try:
        return all(report.passed for report in runtestprotocol(item, log=False, nextitem=item.session))
    finally:
        item.config.option.setuponly = False


class _Rehearsal:
    """Notes the lines that session fixtures run, and whether they reach outside the process."""

    def __init__(self, tracer):
        self.tracer, self.depth, self.places, self.is_portable = tracer, 0, [], True

    def audit(self, event, args):
        if self.depth and _leaves_memory(event, args):
            self.is_portable = False

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef):
        if fixturedef.scope != "session":
            yield
            return
        if not self.depth:
            self.tracer.drain()
            self.tracer.rearm()
        before = _holdings()
        self.depth += 1
        with self.tracer.following():
            yield
        self.depth -= 1
        self.places += self.tracer.drain()
        self.is_portable &= _holdings() == before

    def run(self, item):
        sys.addaudithook(self.audit)
        item.config.pluginmanager.register(self)
        with self.tracer.tracing():
            has_passed = _set_up(item)
        Runner.tear_down(item)
        self.tracer.drain()
        for place in self.places:
            self.tracer.hits[place] = 1
        return has_passed and self.is_portable


def prepare_session(item, limits, tracer):
    """The lines that the fixtures ran, by patient. None where they are left to each fork."""
    child = os.fork()
    if child == 0:
        try:
            limit_cpu(limits["cpuMs"])
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.setitimer(signal.ITIMER_REAL, limits["wallMs"] / 1000)
            REAL.end(0 if _Rehearsal(tracer).run(item) else 1)
        finally:
            REAL.end(1)
    is_portable = os.waitpid(child, 0)[1] == 0
    lines = tracer.take()
    if not is_portable:
        return None
    _set_up(item)
    return lines
