"""A pytest plug-in that serves jobs, each a few tests to run in a fork, so that state, hangs and memory die with it.

A warm server forks once the tests are collected, and switches a candidate into the functions that are loaded. A cold
one forks before any of the project is imported, for candidates that act as a module loads.
"""

import json
import os
import time

import pytest

from .jobs import Runner
from .server import Server

# Taken out of the environment, so that a pytest which a test starts runs as usual.
with open(os.environ.pop("TESTLOOP_LAB"), encoding="utf-8") as file:
    SETTINGS = json.load(file)

SERVER = Server(SETTINGS["patients"])
RUNNER = Runner(SERVER.tracer, SERVER.watch)


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config):
    early_config.known_args_namespace.cov_source = []
    if SETTINGS["isCold"]:
        SERVER.send(type="ready")
        RUNNER.take(*SERVER.serve())
    yield


@pytest.hookimpl(hookwrapper=True)
def pytest_cmdline_main(config):
    plain = {"numprocesses": 0, "dist": "no", "tx": [], "timeout": 0, "usepdb": False, "maxfail": 0}
    vars(config.option).update({name: value for name, value in plain.items() if hasattr(config.option, name)})
    config.pluginmanager.register(RUNNER, "testloop-lab-runner")
    yield


@pytest.hookimpl(tryfirst=True)
def pytest_collection(session):
    if RUNNER.job:
        session.config.args = RUNNER.job["files"]


@pytest.hookimpl(tryfirst=True)
def pytest_runtestloop(session):
    items = {item.nodeid: item for item in session.items}
    if not RUNNER.job:
        from testloop_pytest import identity

        tests = [[key, *identity(key), str(getattr(item, "path", None) or item.fspath)] for key, item in items.items()]
        SERVER.items = items
        SERVER.settle([])
        SERVER.send(type="ready", tests=tests, cpuMs=time.process_time() * 1000)
        RUNNER.take(*SERVER.serve())
    RUNNER.run(items)
