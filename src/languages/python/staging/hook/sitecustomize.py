"""Makes every interpreter of a run import the copy's code wherever an install leads to the user's tree."""

import glob
import json
import os
import sys
from importlib.machinery import PathFinder
from importlib.util import module_from_spec, spec_from_file_location
from urllib.parse import unquote, urlparse

TOP, COPY = json.loads(os.environ.get("TESTLOOP_STAGE", '["", ""]'))
HERE = os.path.dirname(os.path.abspath(__file__))


def is_inside(path, folder):
    return (os.path.normcase(path) + os.sep).startswith(os.path.normcase(folder).rstrip(os.sep) + os.sep)


# The environment, our own helpers and the copy itself may all lie in the user's tree.
KEPT = [
    folder
    for folder in map(os.path.realpath, (sys.prefix, sys.base_prefix, COPY, os.path.join(HERE, "..", "..")))
    if not is_inside(TOP, folder)
]


def moved(path):
    real = os.path.realpath(path) if os.path.isabs(path) else ""
    if not is_inside(real, TOP) or any(is_inside(real, folder) for folder in KEPT):
        return path
    return os.path.normpath(os.path.join(COPY, os.path.relpath(real, TOP)))


class MovedFinder:
    """An editable install's finder, whose answers lead into the copy."""

    def __init__(self, finder):
        self.finder = finder

    def __getattr__(self, name):
        return getattr(self.finder, name)

    def find_spec(self, name, path=None, target=None):
        spec = self.finder.find_spec(name, path, target)
        if not spec or not spec.origin or moved(spec.origin) == spec.origin:
            return spec
        return spec_from_file_location(name, moved(spec.origin)) if os.path.exists(moved(spec.origin)) else None


def move_finders():
    for name, module in list(sys.modules.items()):
        # Setuptools' finders serve namespace packages from these tables too.
        if name.startswith("__editable__") and hasattr(module, "MAPPING"):
            module.MAPPING.update({key: moved(path) for key, path in module.MAPPING.items()})
            for paths in getattr(module, "NAMESPACES", {}).values():
                paths[:] = map(moved, paths)
    for at, finder in enumerate(sys.meta_path):
        is_standard = getattr(finder, "__module__", "").startswith(("_frozen_importlib", "_distutils", "_virtualenv"))
        if not is_standard and hasattr(finder, "find_spec"):
            sys.meta_path[at] = MovedFinder(finder)


def sources_installed_in(folder):
    """The copy's source folders of the tree's projects that were installed as files, or as a tree of links."""
    for record in glob.glob(os.path.join(glob.escape(folder), "*.dist-info", "direct_url.json")):
        try:
            with open(record, encoding="utf-8") as file:
                origin = json.load(file)
            with open(os.path.join(os.path.dirname(record), "RECORD"), encoding="utf-8") as file:
                files = file.read()
        except (OSError, ValueError):
            continue
        project = unquote(urlparse(origin.get("url", "")).path).lstrip("/" if os.name == "nt" else "")
        is_editable = origin.get("dir_info", {}).get("editable")
        if moved(project) == project or ".so," in files or ".pyd," in files or (is_editable and not has_link_tree()):
            continue
        source = os.path.join(moved(project), "src")
        yield source if os.path.isdir(source) else moved(project)


def has_link_tree():
    return any(os.path.basename(entry).startswith("__editable__.") and os.path.isabs(entry) for entry in sys.path)


def move_path():
    entries = []
    for entry in sys.path:
        if entry.endswith("-packages"):
            entries.extend(sources_installed_in(entry))
        # Links to the user's files, made by a strict editable install.
        if not (os.path.basename(entry).startswith("__editable__.") and moved(entry) != entry):
            entries.append(moved(entry))
    sys.path[:] = entries


def run_hidden_namesake():
    spec = PathFinder.find_spec("sitecustomize", [entry for entry in sys.path if os.path.abspath(entry) != HERE])
    if spec and spec.loader:
        spec.loader.exec_module(module_from_spec(spec))


if TOP:
    move_path()
    move_finders()
run_hidden_namesake()
