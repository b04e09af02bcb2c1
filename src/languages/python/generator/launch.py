"""launch.py analyse|serve JOB.json: starts the probe package under a name that no project's module can have."""

import gc
import importlib
import importlib.util
import json
import os
import sys

# Syntax trees are many objects and no garbage. The probe collects again once it has loaded.
gc.disable()
NAME = "_testloop_probe"
here = os.path.dirname(os.path.abspath(__file__))
sys.path[:] = [entry for entry in sys.path if entry != here]
if sys.version_info < (3, 9):  # noqa: UP036
    sys.exit("testloop generates tests under Python 3.9 or later, and this is " + sys.version.split()[0])

spec = importlib.util.spec_from_file_location(NAME, os.path.join(os.path.dirname(here), "probe", "__init__.py"))
sys.modules[NAME] = importlib.util.module_from_spec(spec)
with open(sys.argv[2], encoding="utf-8") as file:
    job = json.load(file)
command = importlib.import_module(NAME + "." + sys.argv[1])
del sys.argv[1:]
command.main(job)
