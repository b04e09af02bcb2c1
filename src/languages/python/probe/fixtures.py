"""Reads the project's pytest set-up as syntax: its fixtures, and the variables that it gives its tests."""

import ast
import os
import re

from .effects import DATABASE, NETWORK, arguments, calls_in, importable, origin, project_files, root_of
from .sources import FUNCTIONS, Module, Sources, is_decorated, last_name, own_nodes

_SETTINGS = ("setup.cfg", "tox.ini", "pyproject.toml", ".pytest.ini", "pytest.ini", "pytest.toml")
_PYTEST_SECTION = re.compile(r"^\[(?:tool[.:])?pytest\b.*(?:\n(?!\[[a-z]).*)*", re.MULTILINE)
_DJANGO = re.compile(r"""^(?:DJANGO_SETTINGS_MODULE *=|[^#;\n]*--ds\b["',=]*)[\s"']*([\w.]+)""", re.MULTILINE)
_ENV_LIST = re.compile(r"^env *= *(\[[^\]]*\]|(?:\n[ \t]+\S.*)+)|^\[tool\.pytest_env\]((?:\n[^\[\n].*)+)", re.MULTILINE)
_VARIABLE = re.compile(r"""^[\s"'\[]*(?:[DR]:)*(\w+) *= *["']?(.*?)["',\]\s]*$""")


def read_setup(root, import_root):
    """The fixtures of every conftest.py, and the variables of the test environment."""
    sources, fixtures, variables = Sources(import_root), [], _configured_variables(root)
    for path in project_files(root, lambda name: name == "conftest.py"):
        try:
            module = Module(sources, sources.name_of(path), path)
        except (SyntaxError, ValueError, OSError):
            continue
        own = [node for node in module.tree.body if isinstance(node, FUNCTIONS) and is_decorated(node, "fixture")]
        fixtures += [_describe(node, os.path.relpath(os.path.dirname(path), root)) for node in own]
        for scope in [module.tree, *filter(_is_automatic, own)]:
            variables = {**dict(filter(None, map(_variable, own_nodes(scope)))), **variables}
    for _ in fixtures:
        served = {fixture["name"] for fixture in fixtures if fixture["needsService"]}
        for fixture in fixtures:
            fixture["needsService"] |= not served.isdisjoint(fixture["uses"])
    return fixtures, variables


def _option(fixture, name):
    options = [one for decorator in fixture.decorator_list for one in getattr(decorator, "keywords", [])]
    return next((getattr(one.value, "value", None) for one in options if one.arg == name), None)


def _is_automatic(fixture):
    return _option(fixture, "autouse") is True


def _describe(fixture, folder):
    calls = calls_in(fixture)
    return {
        "name": _option(fixture, "name") or fixture.name,
        "folder": folder,
        "scope": _option(fixture, "scope"),
        "isAutomatic": _is_automatic(fixture),
        "uses": [arg.arg for arg, _ in arguments(fixture)],
        "needsService": any(root_of(c)[1] in (DATABASE, NETWORK) or last_name(c) == "create_all" for c in calls),
        "clientOf": next(filter(None, map(_client_of, calls)), None) if len(calls) == 1 else None,
    }


def _client_of(call):
    """The application that a call makes a test client of, unless that would run the application's start-up."""
    is_flask = last_name(call) == "test_client" and isinstance(call.func, ast.Attribute)
    app = call.func.value if is_flask else call.args[0] if last_name(call) == "TestClient" and call.args else None
    made = app and call.home.resolve(app)
    if not made or call.keywords:
        return None
    has_start_up = last_name(made) != "FastAPI" or re.search("lifespan|startup", ast.unparse(made.home.tree))
    return None if has_start_up and isinstance(call.parent, ast.withitem) and not is_flask else importable(app)


def _variable(node):
    pair = []
    if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Subscript):
        pair = [node.targets[0].slice, node.value] if origin(node.targets[0].value) == "os.environ" else []
    elif isinstance(node, ast.Call) and (origin(node.func) == "os.environ.setdefault" or last_name(node) == "setenv"):
        pair = node.args
    texts = [one.value for one in pair if isinstance(one, ast.Constant) and isinstance(one.value, str)]
    return texts if len(texts) == 2 else None


def _configured_variables(root):
    """Those of the plug-ins pytest-env and pytest-django."""
    variables = {}
    for path in filter(os.path.isfile, (os.path.join(root, name) for name in _SETTINGS)):
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            settings = file.read()
        for module in _DJANGO.findall("\n".join(_PYTEST_SECTION.findall(settings))):
            variables["DJANGO_SETTINGS_MODULE"] = module
        for listed, table in _ENV_LIST.findall(settings):
            lines = re.split(r"""\n|(?<=["']), *""", listed or table)
            variables.update(match.groups() for match in map(_VARIABLE.match, lines) if match)
    return variables
