"""Reads requests, forks for each job, and watches the fork."""

import gc
import importlib
import json
import os
import select
import signal
import sys
import time

import pytest

from .lines import Tracer
from .session import prepare_session
from .state import State
from .switch import Excuse, Switch
from .watch import Watch


def is_silent(reader, ms):
    return not select.select([reader], [], [], ms / 1000)[0]


class Server:
    def __init__(self, patients):
        # Made before pytest captures the standard streams.
        self.requests, self.replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        self.tracer = Tracer(patients)
        self.watch = Watch(self.tracer)
        self.switch = Switch(patients, self.tracer.patient_of)
        self.items, self.states = {}, {}

    def send(self, **reply):
        self.replies.write(b"\n" + json.dumps(reply).encode() + b"\n")
        self.replies.flush()

    def settle(self, modules):
        """Imports what each fork would import again, and looks at what is loaded."""
        for name in modules:
            try:
                importlib.import_module(name)
            except Exception:
                continue
        gc.unfreeze()
        objects = gc.get_objects()
        self.switch.find_functions(objects)
        self.tracer.find_caches(objects)
        # A collection in a fork would copy every page.
        gc.freeze()

    def serve(self):
        """Returns only in a fork, with its job and the pipe for its results."""
        for line in self.requests:
            job = json.loads(line)
            if "modules" in job:
                costly = job.get("costly")
                prepared = costly and prepare_session(self.items[costly["key"]], costly, self.tracer)
                self.settle(job["modules"])
                self.send(type="done", loaded=self.switch.loaded(), prepared=prepared)
                continue
            job["tests"] = [test for test in job["tests"] if self.prepare(test)]
            if job.get("isSeries") and job["tests"]:
                job["state"] = self.state_before(job["tests"][0]["key"])
            while job["tests"]:
                reader, writer = os.pipe()
                self.watch.clear()
                child = os.fork()
                if child == 0:
                    os.close(reader)
                    self.requests.close()
                    self.replies.close()
                    return job, writer
                os.close(writer)
                count = self.follow(child, reader, job)
                os.close(reader)
                goes_on = job.get("isSeries") and time.time() * 1000 < job["until"]
                job["tests"] = job["tests"][max(1, count) :] if goes_on else []
            self.send(type="done")
        sys.stderr.flush()
        os._exit(0)

    def prepare(self, test):
        try:
            test["swaps"] = self.switch.swaps_for(**test["change"]) if "change" in test else []
        except Excuse as excuse:
            self.send_for(test, excuse.word)
        return "swaps" in test

    def state_before(self, key):
        """Other kinds of test, such as doctests, cannot run twice in one process."""
        if key not in self.states:
            self.states[key] = State(self.items[key]) if isinstance(self.items[key], pytest.Function) else None
        return self.states[key]

    def send_for(self, test, outcome, **more):
        self.send(type="test", key=test["key"], id=test.get("id"), outcome=outcome, cpuMs=0, wallMs=0, **more)

    def follow(self, child, reader, job):
        """Passes on the fork's results, gives one for the test in which it dies or stalls, and counts them."""
        tests, at, rest, is_over, has_stalled = job["tests"], 0, b"", False, False
        while not is_over:
            wall_ms = tests[min(at, len(tests) - 1)]["wallMs"]
            has_stalled = is_silent(reader, wall_ms)
            if has_stalled and (self.watch.has_fixture or not job.get("traces")):
                has_stalled = is_silent(reader, 4 * job["fixtureMs"])
            chunk = b"" if has_stalled else os.read(reader, 1 << 16)
            if not chunk:
                break
            *lines, rest = (rest + chunk).split(b"\n")
            is_over = b"" in lines
            self.replies.writelines(line + b"\n" for line in lines)
            at += len(lines) - is_over
            if job.get("traces"):
                self.replies.flush()
        if has_stalled:
            os.kill(child, signal.SIGKILL)
        status = os.waitpid(child, 0)[1]
        if is_over or at == len(tests):
            return at
        has_overrun = os.WIFSIGNALED(status) and os.WTERMSIG(status) == signal.SIGPROF
        outcome = "stalled" if has_stalled else "overran" if has_overrun else "failed"
        lines = self.tracer.take() if job.get("traces") else {}
        self.send_for(tests[at], outcome, lines=lines, isLooping=self.watch.is_looping)
        return at + 1
