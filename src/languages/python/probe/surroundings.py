"""Notices when a case reads what differs between runs or machines."""

import datetime
import functools
import itertools
import os
import random
import re
import signal
import sys
import time

from .guards import is_importing
from .runtime import RUNTIME, Halt

PATIENCE_S = 0.1
TICK_S = 0.025
MOST_TICKS = 4
_READS = {
    "the clock": "datetime.now datetime.utcnow date.today datetime.today",
    "randomness": "Random.random Random.getrandbits urandom",
    "the machine": "getpid getcwd uname cpu_count gethostname id stat lstat access",
}
_VOLATILE = {name: what for what, names in _READS.items() for name in names.split()}
# These read the clock or an address for their own ends.
_BYSTANDER = re.compile(
    r"[\\/](asyncio|logging|concurrent|probe)[\\/]|[\\/](selectors|threading|copy|reprlib|dataclasses)\.py$"
)
_SHIFTS = [datetime.timedelta(days=days, hours=hours) for days, hours in ((0, 0), (4000, 7), (-4003, 13))]


def profiler(source):
    """For `sys.setprofile`, which sees built-in calls that cannot be replaced. The source's clock is followed."""

    def notice(frame, event, callee):
        what = event == "c_call" and _VOLATILE.get(getattr(callee, "__qualname__", ""))
        if not what or (callee is id and _remembers_visits(frame.f_code)):
            return
        if not (what == "the clock" and frame.f_code.co_filename == source):
            _note(what, frame)

    return notice


def _remembers_visits(code):
    """A guard against cycles, as in a `__repr__` or a deep copy, keeps addresses to itself."""
    return "get_ident" in code.co_names or any(re.search("memo|seen|visited", name) for name in code.co_varnames)


def _note(what, frame):
    file = frame.f_code.co_filename
    if RUNTIME.application not in (None, file) and not file.endswith("random.py"):
        # Frameworks and models stamp ids and times on all that they handle. Assertions leave those out.
        return
    if not RUNTIME.volatile and not _BYSTANDER.search(file) and not is_importing():
        RUNTIME.depends_on(what)


class _Timer:
    """Stands in for a function of `time`. Like a built-in, it does not become a method when a class holds it."""

    def __init__(self, function):
        self.function = function

    def __call__(self, *args):
        if not args:
            _note("the clock", sys._getframe(1))
        return self.function(*args)


def _followed(base):
    """
    A moment read from the clock. Adding a span to it, and measuring it against itself, give the same on any day.
    Any other look at it makes the case depend on the clock.
    """

    def looked_at(name):
        def method(self, *args):
            RUNTIME.depends_on("the clock")
            return getattr(base, name)(self, *args)

        return method

    def combined(name):
        def method(self, other):
            is_span = isinstance(other, datetime.timedelta)
            if not is_span and (type(other) is not Moment or _reading(other) != _reading(self)):
                RUNTIME.depends_on("the clock")
            result = getattr(base, name)(_plain(self), _plain(other) if type(other) is Moment else other)
            return Moment.of(result, _reading(self)) if isinstance(result, base) else result

        return method

    def _reading(moment):
        return object.__getattribute__(moment, "reading")

    def _plain(moment):
        return base(*base.__reduce_ex__(moment, 4)[1])

    class Moment(base):
        @staticmethod
        def of(plain, reading):
            moment = Moment(*plain.__reduce_ex__(4)[1])
            moment.reading = reading
            return moment

        def __getattribute__(self, name):
            if name not in ("tzinfo", "__class__"):
                RUNTIME.depends_on("the clock")
            return base.__getattribute__(self, name)

    for name in "add radd sub rsub lt le gt ge eq ne".split():
        setattr(Moment, f"__{name}__", combined(f"__{name}__"))
    for name in "str repr format hash".split():
        setattr(Moment, f"__{name}__", looked_at(f"__{name}__"))
    return Moment


def _wait(seconds):
    RUNTIME.slept += seconds
    if RUNTIME.slept > PATIENCE_S and not RUNTIME.loading:
        RUNTIME.obstruct("waits", f"waits for more than {PATIENCE_S * 1000:.0f} ms")
        raise Halt


@functools.lru_cache(maxsize=None)
def load_asyncio():
    """It takes longer to import than all of the probe, so only projects that use it pay for it."""
    import asyncio

    async def wait(seconds, result=None):
        _wait(seconds)
        return await sleep(0, result)

    sleep, asyncio.sleep = asyncio.sleep, wait
    return asyncio


def _tick(*_):
    """Work that grows with a large argument, such as a million digits, is neither a test nor a bug."""
    if RUNTIME.active and RUNTIME.has_large_number and not is_importing():
        RUNTIME.ticks += 1
        if RUNTIME.ticks == MOST_TICKS:
            RUNTIME.obstruct("waits", "takes long over a large number")
            raise Halt


def _is_asked_by_framework():
    frame = sys._getframe(2)
    while frame.f_globals.get("__name__") in ("os", "collections.abc", "_collections_abc"):
        frame = frame.f_back
    return RUNTIME.application is not None and "site-packages" in frame.f_code.co_filename


def install(world, given):
    moments = {base: _followed(base) for base in (datetime.date, datetime.datetime)}
    readings = itertools.count()

    def clock(value):
        moment = not any(value is answer for answer in RUNTIME.canned) and moments.get(type(value))
        return moment.of(value + _SHIFTS[world], next(readings)) if moment else value

    def variable(environ, name):
        # One world has every variable set, so that a result which hangs on one shows as unstable.
        is_asked = RUNTIME.active and not RUNTIME.loading and not re.match("PYTHON|LANG|LC_|TZ", name)
        is_varied = world == 1 and is_asked and name not in given and not _is_asked_by_framework()
        return f"{name}-1" if is_varied else lookup(environ, name)

    for (
        name
    ) in "time time_ns monotonic monotonic_ns perf_counter perf_counter_ns process_time localtime gmtime ctime".split():
        setattr(time, name, _Timer(getattr(time, name)))
    RUNTIME.world, RUNTIME.clock = world, clock
    lookup = type(os.environ).__getitem__
    time.sleep, type(os.environ).__getitem__ = _wait, variable
    if hasattr(signal, "setitimer"):
        signal.signal(signal.SIGVTALRM, _tick)
        signal.setitimer(signal.ITIMER_VIRTUAL, TICK_S, TICK_S)


def reset_randomness():
    random.seed(RUNTIME.world)
