"""The probe: loads the instrumented module and executes cases, a batch for each line of its input."""

import builtins
import copy
import importlib
import importlib.machinery
import importlib.util
import json
import os
import sys
import warnings

from . import guards, instrument, surroundings
from .analyse import without_nulls
from .execute import Execution
from .operations import Operations
from .runtime import RUNTIME
from .sources import parse_file

MARK = "\x1etestloop:"
CASE_FUEL = 10_000
LOAD_FUEL = 5_000_000
MEMORY_BYTES = 2 * 1024**3
LARGEST_STATE = 200


class InstrumentingLoader(importlib.machinery.SourceFileLoader):
    def find_spec(self, name, _path=None, _target=None):
        return importlib.util.spec_from_file_location(name, self.path, loader=self) if name == self.name else None

    def get_code(self, _name):
        tree = instrument.Instrumenter(parse_file(self.path), tracing=False).tree
        return compile(tree, self.path, "exec", dont_inherit=True)


def restorer(module):
    """A function that puts the module's variables, small containers and caches back as they are now."""
    variables = dict(vars(module))
    owners = [
        variables,
        *(
            vars(value)
            for value in variables.values()
            if isinstance(value, type) and value.__module__ == module.__name__
        ),
    ]
    values = [value for owner in owners for name, value in owner.items() if not name.startswith("__")]
    containers = [
        (value, copy.copy(value))
        for value in values
        if isinstance(value, (list, dict, set)) and len(value) <= LARGEST_STATE
    ]
    caches = [value for value in values if type(value).__name__ == "_lru_cache_wrapper"]

    def restore():
        vars(module).update(variables)
        for container, content in containers:
            container.clear()
            (container.extend if isinstance(container, list) else container.update)(content)
        for cache in caches:
            cache.cache_clear()

    return restore


def _take_channels():
    """The protocol gets the real input and output, and the code under test the null device."""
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


def _load(job):
    sys.path.insert(0, job["importRoot"])
    sys.meta_path.insert(0, InstrumentingLoader(job["module"], job["source"]))
    setattr(builtins, instrument.RUNTIME, RUNTIME)
    RUNTIME.reset(LOAD_FUEL)
    RUNTIME.active = RUNTIME.loading = True
    try:
        return [importlib.import_module(name) for name in job["modules"]]
    except BaseException as error:
        RUNTIME.obstruct("crash", f"{type(error).__name__}: {error}"[:300])
        return []
    finally:
        RUNTIME.active = RUNTIME.loading = False


def _observe(request, modules, operations, job):
    # Profiling is slow, so it is kept for new finds and for the replays.
    is_profiled = request.get("hints") or RUNTIME.world > 0
    RUNTIME.reset(CASE_FUEL, request.get("mutant"), request.get("hints", False))
    execution = Execution(modules, operations, job, request.get("brief", False))
    RUNTIME.active = True
    sys.setprofile(surroundings.profiler(job["source"]) if is_profiled else None)
    try:
        execution.run(request["steps"])
    except BaseException as error:
        RUNTIME.obstruct("waits", f"raises {type(error).__name__} when its result is looked at")
    finally:
        sys.setprofile(None)
        RUNTIME.active = False
    facts = [] if RUNTIME.obstacle else execution.facts
    return {
        "hits": list(RUNTIME.hits.items()),
        "steps": execution.steps,
        "hints": list(RUNTIME.hints.values()),
        "facts": [{key: value for key, value in fact.items() if value is not None} for fact in facts],
        **without_nulls({"obstacle": RUNTIME.obstacle, "volatile": RUNTIME.volatile}),
    }


def main(job):
    requests, answers = _take_channels()

    def send(message):
        answers.write(f"{MARK}{json.dumps(message, separators=(',', ':'))}\n")
        answers.flush()

    warnings.simplefilter("ignore")
    _limit_memory()
    operations = Operations(parse_file(job["source"]), job)
    surroundings.install(int(os.environ["TESTLOOP_PROBE_WORLD"]))
    surroundings.reset_randomness()
    guards.install(job["allowEffectsOnLoad"])
    modules = _load(job)
    if RUNTIME.obstacle:
        send({"failed": without_nulls(RUNTIME.obstacle)})
        return
    restore = restorer(modules[0])
    send({"entries": operations.entries(modules), "hits": list(RUNTIME.hits)})
    for line in requests:
        for request in json.loads(line):
            if request.get("fresh"):
                restore()
                surroundings.reset_randomness()
            send(_observe(request, modules, operations, job))
