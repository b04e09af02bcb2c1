"""What the server can still learn of a test once its fork has been ended."""

import contextlib
import mmap
import signal

SAMPLE_S = 0.02


class Watch:
    def __init__(self, tracer):
        self.tracer = tracer
        self.marks = mmap.mmap(-1, 2)
        self.samples, self.enough, self.first_seen = 0, 0, {}

    def clear(self):
        self.marks[:] = b"\0\0"

    def note_fixture(self):
        self.marks[0] = 1

    @property
    def has_fixture(self):
        """The test has had to set up a fixture that tests share."""
        return self.marks[0] == 1

    @property
    def is_looping(self):
        """One call of a patient has lasted for half of the test's time. A slow test as a rule makes many calls."""
        return self.marks[1] == 1

    @contextlib.contextmanager
    def sampling(self, half_s):
        self.samples, self.enough = 0, half_s / SAMPLE_S
        signal.signal(signal.SIGVTALRM, self.sample)
        signal.setitimer(signal.ITIMER_VIRTUAL, SAMPLE_S, SAMPLE_S)
        yield
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        self.first_seen = {}

    def sample(self, _, frame):
        self.samples += 1
        if self.samples >= self.enough:
            self.tracer.tire()
        outermost = None
        while frame:
            if self.tracer.patient_of(frame.f_code.co_filename) is not None:
                outermost = frame
            frame = frame.f_back
        if outermost and self.samples - self.first_seen.setdefault(outermost, self.samples) >= self.enough:
            self.marks[1] = 1
