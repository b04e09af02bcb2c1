"""The probe: loads the instrumented module and executes cases, a batch for each line of its input."""

import builtins
import copy
import functools
import gc
import importlib
import importlib.machinery
import importlib.util
import json
import os
import sys
import time
import traceback
import warnings

from . import clocks, guards, instrument, surroundings
from .django_start import lacks_django_settings, start_django
from .execute import Execution
from .operations import Operations
from .runtime import RUNTIME
from .sources import parse_file
from .values import without_nulls

MARK = "\x1etestloop:"
CASE_FUEL = 10_000
LOAD_FUEL = 5_000_000
MEMORY_BYTES = 2 * 1024**3
LARGEST_STATE = 200
SIGN_OF_LIFE_S = 1


class InstrumentingLoader(importlib.machinery.SourceFileLoader):
    tree = None

    def find_spec(self, name, _path=None, _target=None):
        return importlib.util.spec_from_file_location(name, self.path, loader=self) if name == self.name else None

    def get_code(self, _name):
        return compile(self.tree, self.path, "exec", dont_inherit=True)


class SignsOfLife:
    """A finder of no module. A large application takes long to load, which is no hang while its imports go on."""

    def __init__(self, send):
        self.send, self.now, self.last = send, time.monotonic, time.monotonic()

    def find_spec(self, *_):
        if RUNTIME.loading and self.now() - self.last > SIGN_OF_LIFE_S:
            self.last = self.now()
            self.send({"loading": True})


def restorer(module):
    """A function that puts the module's variables, small containers and caches back as they are now."""
    # `isinstance` would wake a lazy proxy, such as a framework's settings or its current request.
    variables = dict(vars(module))
    owners = [
        variables,
        *(
            vars(value)
            for value in variables.values()
            if issubclass(type(value), type) and value.__module__ == module.__name__
        ),
    ]
    values = [value for owner in owners for name, value in owner.items() if not name.startswith("__")]
    containers = [
        (value, copy.copy(value))
        for value in values
        if issubclass(type(value), (list, dict, set)) and len(value) <= LARGEST_STATE
    ]
    caches = [value for value in values if type(value).__name__ == "_lru_cache_wrapper"]

    def restore():
        vars(module).update(variables)
        for container, content in containers:
            container.clear()
            (container.extend if isinstance(container, list) else container.update)(content)
        for cache in caches:
            cache.cache_clear()
        surroundings.reset_randomness()

    return restore


def _take_channels():
    """The protocol gets the real input and output, and the code under test the null device."""
    # The probe's own crash must still be heard.
    sys.excepthook = lambda *raised: traceback.print_exception(*raised, file=sys.__stderr__)
    channels = os.fdopen(os.dup(0), encoding="utf-8"), os.fdopen(os.dup(1), "w", encoding="ascii")
    nothing = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1):
        os.dup2(nothing, descriptor)
    sys.stderr = sys.stdout
    return channels


def _limit_memory():
    try:
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    except (ImportError, ValueError, OSError):
        # The watchdog still ends a case that takes too long.
        return


def _rigged(job):
    # Plain libraries do not pay for loading it.
    from .rigged import Rig, RiggedExecution

    return functools.partial(RiggedExecution, Rig(job))


def _load_failure(error):
    if lacks_django_settings(error):
        return "setup", "needs Django's settings, which pytest-django takes from DJANGO_SETTINGS_MODULE in pytest's own"
    is_unset = isinstance(error, KeyError) and str(error).isupper()
    lacks_variable = is_unset or (type(error).__name__ == "ValidationError" and "Settings" in str(error))
    return "setup" if lacks_variable else "crash", f"{type(error).__name__}: {error}"[:300]


def _load(job, tree):
    sys.path.insert(0, job["importRoot"])
    loader = InstrumentingLoader(job["module"], job["source"])
    instrumented = instrument.Instrumenter(tree, tracing=False)
    loader.tree, clocks.Clock.first_point = instrumented.tree, len(instrumented.points)
    sys.meta_path.insert(0, loader)
    setattr(builtins, instrument.RUNTIME, RUNTIME)
    RUNTIME.reset(LOAD_FUEL)
    RUNTIME.active = RUNTIME.loading = True
    try:
        start_django(job["variables"])
        package = os.path.join(job["importRoot"], job["module"].split(".")[0], "")
        guards.install(job["allowEffectsOnLoad"], [package, job["source"]] if "application" in job else [])
        modules = [clocks if name == clocks.MODULE else importlib.import_module(name) for name in job["modules"]]
        return modules, Execution if RUNTIME.obstacle or "application" not in job else _rigged(job)
    except BaseException as error:
        RUNTIME.obstruct(*_load_failure(error))
        return [], None
    finally:
        RUNTIME.active = RUNTIME.loading = False


def _answer(request, is_repeat, observe, restore, steady):
    """
    Profiling is slow, so it is kept for one replay, and for a find that leaves `steady`: the points which profiled
    cases have reached without reading the clock or the like.
    """
    if request.get("fresh"):
        restore()
    seen = observe(request, RUNTIME.world == 1 and not is_repeat)
    if request.get("hints") and not RUNTIME.obstacle and not steady.issuperset(RUNTIME.hits):
        restore()
        seen = observe(request, True)
        steady.update([] if RUNTIME.volatile else RUNTIME.hits)
    return seen


def _observe(execute, modules, operations, job, request, is_profiled):
    RUNTIME.reset(CASE_FUEL, request.get("mutant"), request.get("hints", False))
    execution = execute(modules, operations, job, request.get("brief", False))
    RUNTIME.active = True
    if is_profiled:
        sys.setprofile(surroundings.profiler(job["source"]))
    try:
        execution.run(request["steps"])
    except BaseException as error:
        RUNTIME.obstruct("waits", f"raises {type(error).__name__} when its result is looked at")
    finally:
        RUNTIME.active = False
        if is_profiled:
            sys.setprofile(None)
    facts = [] if RUNTIME.obstacle else execution.facts
    seen = {
        "hits": list(RUNTIME.hits.items()),
        "steps": execution.steps,
        "hints": list(RUNTIME.hints.values()),
        "facts": [{key: value for key, value in fact.items() if value is not None} for fact in facts],
    }
    if RUNTIME.obstacle or RUNTIME.volatile:
        seen.update(without_nulls({"obstacle": RUNTIME.obstacle, "volatile": RUNTIME.volatile}))
    return seen


def main(job):
    requests, answers = _take_channels()

    spelled = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode

    def send(message):
        answers.write(f"{MARK}{spelled(message)}\n")
        answers.flush()

    warnings.simplefilter("ignore")
    _limit_memory()
    tree = parse_file(job["source"])
    operations = Operations(tree, job)
    if job["usesAsyncio"] or "application" in job:
        surroundings.load_asyncio()
    os.environ.update(job["variables"])
    RUNTIME.application = job["source"] if "application" in job else None
    sys.meta_path.insert(0, SignsOfLife(send))
    surroundings.install(int(os.environ["TESTLOOP_PROBE_WORLD"]), job["variables"])
    surroundings.reset_randomness()
    modules, execute = _load(job, tree)
    if RUNTIME.obstacle:
        send({"failed": without_nulls(RUNTIME.obstacle)})
        return
    restore = restorer(modules[0])
    send({"entries": operations.entries(modules), "hits": list(RUNTIME.hits)})
    observe, steady = functools.partial(_observe, execute, modules, operations, job), set()
    gc.freeze()
    gc.enable()
    for line in requests:
        last = None
        for request in json.loads(line):
            send(_answer(request, RUNTIME.world == 1 and request["steps"] == last, observe, restore, steady))
            last = request["steps"]
