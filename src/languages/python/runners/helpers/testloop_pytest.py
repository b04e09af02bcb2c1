"""A pytest plug-in that selects tests by name and appends each result to a file, as a line of JSON."""

import ast
import json
import os
import re

import pytest

# Taken out of the environment, so that a pytest which a test starts does not report here.
SETTINGS = json.loads(os.environ.pop("TESTLOOP_PYTEST", "{}"))
MAX_VALUE = 20000
MAX_MESSAGE = 200000


def identity(nodeid):
    """The suite and name that pytest's own JUnit XML gives a test."""
    path, bracket, parameters = nodeid.partition("[")
    titles = path.split("::")
    if len(titles) > 1:
        titles[0] = re.sub(r"\.py$", "", titles[0]).replace("/", ".")
    return ".".join(titles[:-1]), titles[-1] + bracket + parameters


def dotted(name):
    path, bracket, parameters = name.partition("[")
    return re.sub(r"(\.py)?(::| > )|[/\\]", ".", path) + bracket + parameters


def is_named(nodeid, wanted):
    """A name selects a test, each of its parameter sets, or each test of a class."""
    full = ".%s.%s" % identity(nodeid)
    plain = full.partition("[")[0]
    # A subtest cannot run alone, so its name stands for its test.
    name = "." + dotted(re.sub(r"(?<=[\w\]]) [\[(].*", "", wanted))
    owners = plain.rpartition(".")[0] if nodeid.partition("[")[0].count("::") > 1 else ""
    return full.endswith("." + dotted(wanted)) or full.endswith(name) or plain.endswith(name) or owners.endswith(name)


def is_constant(node):
    if isinstance(node, ast.Name):
        return node.id.lower().startswith(("expect", "want"))
    return not any(isinstance(inner, (ast.Name, ast.Call)) for inner in ast.walk(node))


def expects_first(excinfo):
    """Whether the failed assertion is written `assert 3 == total()`, against the custom."""
    try:
        test = ast.parse(str(excinfo.traceback[-1].statement.deindent())).body[0].test
        return is_constant(test.left) and not is_constant(test.comparators[0])
    except Exception:
        return False


def text_of(report):
    """A failure without the line in which a worker introduces itself."""
    return re.sub(r"^\[gw\d+\] .*\n", "", report.longreprtext)


def shown(value):
    try:
        return repr(value)[:MAX_VALUE]
    except Exception:
        return "<%s>" % type(value).__name__


class Comparisons:
    """Keeps both sides of a failed comparison whole, since pytest's message shortens them."""

    def __init__(self):
        self.sides = None

    def pytest_assertrepr_compare(self, op, left, right):
        self.sides = [shown(left), shown(right)] if op in ("==", "is") else None

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self, call):
        report = (yield).get_result()
        sides, self.sides = self.sides, None
        if sides and call.excinfo and call.excinfo.errisinstance(AssertionError):
            if re.search(r"^assert .* (==|is) ", str(call.excinfo.value), re.M):
                report.testloop_sides = sides[::-1] if expects_first(call.excinfo) else sides


class Reporter:
    def __init__(self, config):
        self.root = str(getattr(config, "rootpath", None) or config.rootdir)
        self.file = open(SETTINGS["events"], "a", encoding="utf-8")
        self.write, self.encode = self.file.write, json.JSONEncoder().encode
        self.retried, self.failed, self.parents = {}, set(), {}
        self.emit(type="start", framework="pytest")

    def emit(self, **event):
        self.write(self.encode(event) + "\n")
        self.file.flush()

    def path_of(self, nodeid):
        return os.path.normpath(os.path.join(self.root, nodeid.partition("::")[0]))

    def problem(self, report):
        problem = {"message": text_of(report)[-MAX_MESSAGE:], "file": self.path_of(report.nodeid)}
        line = (getattr(report, "location", None) or (None, None))[1]
        if line is not None:
            problem["line"] = line + 1
        problem.update(zip(("received", "expected"), getattr(report, "testloop_sides", ())))
        return problem

    def record(self, report, key, label=""):
        suite, name = identity(report.nodeid)
        outcome = "failed" if report.failed else "skipped" if report.skipped else "passed"
        attempt = {
            "suite": suite,
            "name": name + label,
            "outcome": outcome,
            "testFile": self.path_of(report.nodeid),
            "durationMs": getattr(report, "duration", 0) * 1000,
            "retried": report.nodeid in self.retried,
        }
        if report.failed:
            attempt["problem"] = self.problem(report)
        if key in self.retried:
            last = {field: attempt[field] for field in ("outcome", "durationMs", "problem") if field in attempt}
            attempt["tries"] = [*self.retried[key], last]
        self.emit(type="attempt", attempt=attempt, key=key)

    def pytest_collectreport(self, report):
        if report.failed:
            self.emit(type="error", problem=self.problem(report))
        elif report.skipped and not SETTINGS["names"]:
            self.record(report, report.nodeid)

    def pytest_runtest_logstart(self, nodeid):
        self.emit(type="enter", what=nodeid)

    def pytest_runtest_logfinish(self, nodeid):
        self.emit(type="leave", what=nodeid)

    def pytest_runtest_logreport(self, report):
        nodeid = report.nodeid
        if report.outcome == "rerun":
            failure = {"outcome": "failed", "durationMs": report.duration * 1000, "problem": self.problem(report)}
            self.retried.setdefault(nodeid, []).append(failure)
            self.failed.discard(nodeid)
            self.parents.pop(nodeid, None)
        elif hasattr(report, "context"):
            self.parents[nodeid] = number = self.parents.get(nodeid, 0) + 1
            label = report.head_line[len(report.location[2]) :]
            self.record(report, "%s %d" % (nodeid, number), label)
        elif nodeid in self.failed or (report.passed and report.when != "call"):
            return
        elif nodeid not in self.parents or (report.failed and not self.failed_by_subtests(report)):
            self.record(report, nodeid)
            if report.failed:
                self.failed.add(nodeid)

    @staticmethod
    def failed_by_subtests(report):
        return re.match(r"contains \d+ failed subtest", text_of(report))

    def pytest_internalerror(self, excrepr):
        self.emit(type="error", problem={"message": str(excrepr)})

    def pytest_keyboard_interrupt(self, excinfo):
        if "during collection" not in str(excinfo.value) and "stopping after" not in str(excinfo.value):
            self.emit(type="error", problem={"message": "pytest stopped before its last test: " + excinfo.exconly()})

    def pytest_sessionfinish(self, session):
        if session.shouldfail:
            self.emit(type="note", note="pytest was %s, so some tests did not run." % session.shouldfail)

    def pytest_unconfigure(self):
        self.emit(type="end")
        self.file.close()


@pytest.hookimpl(hookwrapper=True)
def pytest_cmdline_main(config):
    # Workers get neither the names nor plain coverage.py's tracer.
    if SETTINGS.get("serial") and hasattr(config.option, "numprocesses"):
        config.option.numprocesses, config.option.dist, config.option.tx = 0, "no", []
    outcome = yield
    # The reader judges a run without tests. In a folder of several projects it is no failure.
    if SETTINGS and outcome.excinfo is None and outcome.get_result() == 5:
        outcome.force_result(0)


def pytest_configure(config):
    config.pluginmanager.register(Comparisons(), "testloop-comparisons")
    if SETTINGS:
        config.pluginmanager.register(Reporter(config), "testloop-reporter")


def pytest_collection_modifyitems(config, items):
    names = SETTINGS.get("names")
    if names:
        kept = {item for item in items if any(is_named(item.nodeid, name) for name in names)}
        config.hook.pytest_deselected(items=[item for item in items if item not in kept])
        items[:] = [item for item in items if item in kept]
