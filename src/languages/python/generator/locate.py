"""locate.py TOP_PACKAGE: says where the interpreter is, and whether it finds the package. Nothing is imported."""

import importlib.util
import json
import site
import sys

del sys.path[0]
try:
    is_installed = importlib.util.find_spec(sys.argv[1]) is not None
except (ImportError, ValueError):
    is_installed = False
print(json.dumps({"executable": sys.executable, "userBase": site.getuserbase(), "isInstalled": is_installed}))
