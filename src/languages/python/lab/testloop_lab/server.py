"""Reads requests, forks for each job, and watches the fork."""

import gc
import importlib
import json
import os
import select
import signal
import sys

from .lines import Tracer
from .switch import Invalid, NeedsImport, Switch

OVERRUN = (signal.SIGPROF, signal.SIGXCPU)


class Server:
    def __init__(self, patients):
        # Made before pytest captures the standard streams.
        self.requests, self.replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        self.tracer = Tracer(patients)
        self.switch = Switch(patients, self.tracer.patient_of)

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
                self.settle(job["modules"])
                self.send(type="done", loaded=self.switch.loaded())
                continue
            try:
                swaps = self.switch.swaps_for(**job["change"]) if "change" in job else []
            except (Invalid, NeedsImport) as excuse:
                self.send(type="done", excuse="invalid" if isinstance(excuse, Invalid) else "import")
                continue
            reader, writer = os.pipe()
            child = os.fork()
            if child == 0:
                os.close(reader)
                self.requests.close()
                self.replies.close()
                for function, code in swaps:
                    function.__code__ = code
                return job, writer
            os.close(writer)
            self.watch(child, reader, job)
            os.close(reader)
        sys.stderr.flush()
        os._exit(0)

    def watch(self, child, reader, job):
        """Passes on the fork's results, and gives one for the test in which it dies or stalls."""
        tests, at, rest, is_over, has_stalled = job["tests"], 0, b"", False, False
        while not is_over:
            wall_ms = tests[min(at, len(tests) - 1)]["wallMs"]
            has_stalled = not select.select([reader], [], [], wall_ms / 1000)[0]
            chunk = b"" if has_stalled else os.read(reader, 1 << 16)
            if not chunk:
                break
            *lines, rest = (rest + chunk).split(b"\n")
            for line in lines:
                is_over = not line
                if line:
                    self.replies.write(line + b"\n")
                    at += 1
            if job.get("traces"):
                self.replies.flush()
        if has_stalled:
            os.kill(child, signal.SIGKILL)
        status = os.waitpid(child, 0)[1]
        if not is_over and at < len(tests):
            has_overrun = os.WIFSIGNALED(status) and os.WTERMSIG(status) in OVERRUN
            outcome = "stalled" if has_stalled else "overran" if has_overrun else "failed"
            lines = self.tracer.take() if job.get("traces") else {}
            self.send(type="test", key=tests[at]["key"], outcome=outcome, cpuMs=0, wallMs=0, lines=lines)
        self.send(type="done")
