"""describe_interpreter.py SOURCE_FOLDER [coverage]: prints what this Python has, importing nothing of the project."""

import glob
import json
import os
import sys
from importlib.util import find_spec


def folder_of(name):
    """Where a top-level module would be imported from, or None."""
    try:
        spec = find_spec(name)
    except (ImportError, ValueError):
        return None
    places = spec and (list(spec.submodule_search_locations or []) or [spec.origin])
    return os.path.realpath(places[0]) if places and places[0] else None


def is_compiled(folder):
    return any(glob.glob(os.path.join(glob.escape(folder), "**", end), recursive=True) for end in ("*.so", "*.pyd"))


def strays(source):
    """The source folder's modules that would not be imported from it, and where each would come from."""
    names = [entry[:-3] if entry.endswith(".py") else entry for entry in os.listdir(source)]
    found = {name: folder_of(name) for name in names if name.isidentifier() and name != "__pycache__"}
    inside = os.path.realpath(source) + os.sep
    return {name: folder for name, folder in found.items() if not (folder or "").startswith(inside)}


def coverage_facts():
    try:
        import coverage

        settings = coverage.Coverage(data_file=None).config
    except Exception:
        return {}
    sources = ("source", "source_pkgs", "source_dirs", "run_include")
    return {
        "namesSources": any(getattr(settings, name, None) for name in sources),
        "followsProcesses": "multiprocessing" in (settings.concurrency or ()),
    }


def main(source, *asked):
    elsewhere = strays(source) if source else {}
    installed = [name for name, folder in elsewhere.items() if folder and is_compiled(folder)]
    facts = {
        "program": sys.executable,
        "minor": sys.version_info[1],
        "has": [name for name in ("pytest", "coverage", "pytest_cov", "pytest_django") if folder_of(name)],
        "importPath": [source] if elsewhere and not installed else [],
        "installed": installed,
        **(coverage_facts() if "coverage" in asked else {}),
    }
    print("\n" + json.dumps(facts))


main(*sys.argv[1:])
