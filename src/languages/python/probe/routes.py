"""Reads FastAPI and Flask routes: their methods and paths, and the shapes of their requests."""

import ast
import re

from .effects import arguments, importable, is_model, origin, project_files, reach, unaliased
from .guess import Guess
from .models import has_default, keyword, literal, one_of
from .shapes import INT, NUMBER, record, text
from .sources import FUNCTIONS, last_name

REQUEST = "request"
_METHODS = ("get", "post", "put", "patch", "delete")
_OWNERS = {"FastAPI": "fastapi", "APIRouter": "fastapi", "Flask": "flask", "Blueprint": "flask"}
_SUPPLIED = {"Request", "Response", "BackgroundTasks", "SecurityScopes"}
_PLACES = {"Header": "headers", "Form": "data", "Body": "json", "Query": "params"}
_FLASK_PLACES = {"args": "params", "form": "data", "headers": "headers", "json": "json", "get_json": "json"}
_PLACEHOLDER = re.compile(r"\{(\w+)[^}]*\}|<(?:(\w+):)?(\w+)>")


def route_of(function):
    """What the probe and the printer need to know of a handler, and its decorator. Nothing for another function."""
    is_handler = isinstance(function, FUNCTIONS) and isinstance(function.parent, ast.Module)
    for decorator in function.decorator_list if is_handler else []:
        verb, owner = last_name(decorator), getattr(getattr(decorator, "func", None), "value", None)
        made = owner and verb in (*_METHODS, "route", "api_route") and function.home.resolve(owner)
        path = made and literal(decorator.args[0] if decorator.args else keyword(decorator, "path"))
        if not isinstance(path, str) or last_name(made) not in _OWNERS:
            continue
        listed = [str(literal(one)).lower() for one in getattr(keyword(decorator, "methods"), "elts", [])]
        prefix = literal(keyword(made, "prefix") or keyword(made, "url_prefix")) or ""
        route = {"framework": _OWNERS[last_name(made)], "owner": importable(owner), "path": prefix + path}
        route.update(methods=[verb] if verb in _METHODS else listed or ["get"], handler=function.name)
        guards = [one for call in (made, decorator) for one in getattr(keyword(call, "dependencies"), "elts", [])]
        return route, guards
    return None, []


def applications(sources):
    """`module:name` for each application that a module of the project makes as it loads."""
    found = []
    for path in project_files(
        sources.root, lambda name: re.fullmatch(r"(main|app|api|server|asgi|__init__)\.py", name)
    ):
        module = sources.load(sources.name_of(path))
        made = {name: node for name, node in module.bindings.items() if isinstance(node, ast.Call)} if module else {}
        is_app = re.compile(r"FastAPI|Flask|(create|get|make)_app(lication)?").fullmatch
        found += [f"{module.name}:{name}" for name, node in made.items() if is_app(last_name(node))]
    return found


class Request:
    """The parts of one route's request. `overridden` gets each dependency that a test must stand in for."""

    def __init__(self, route, shapes, usage):
        self.route, self.shapes, self.usage = route, shapes, usage
        self.converters = {a or b: kind for a, kind, b in _PLACEHOLDER.findall(route["path"])}
        self.parts = {"path": {}, "params": {}, "headers": {}, "data": {}, "json": {}}
        self.body, self.overridden = None, {}

    def shape(self):
        for name, kind in self.converters.items():
            plain = {"int": {**INT, "min": "0"}, "float": one_of(1.5)}.get(kind) or text(name)
            self.parts["path"].setdefault(name, (plain, False))
        fields = [("method", one_of(*self.route["methods"]), False)]
        for place, part in self.parts.items():
            whole = record([(name, shape, optional) for name, (shape, optional) in part.items()])
            is_body = place == "json" and self.body and len(part) <= 1
            fields += [(place, self.body if is_body else whole, False)] if part or is_body else []
        return record(fields, REQUEST)

    def read_signature(self, function, depth=0):
        for arg, default in arguments(function):
            kind, extras = unaliased(arg.annotation)
            marker = next((one for one in (default, *extras) if isinstance(one, ast.Call)), None)
            if last_name(marker) in ("Depends", "Security"):
                self.depend(marker, arg, depth)
            elif last_name(kind) not in _SUPPLIED and arg.arg != "self":
                self._add(arg, default, kind, marker)

    def depend(self, marker, arg=None, depth=0):
        given = marker.args[0] if getattr(marker, "args", None) else arg and unaliased(arg.annotation)[0]
        found = given and given.home.resolve(given)
        if last_name(given) == "OAuth2PasswordRequestForm":
            self.parts["data"].update(username=(text("username"), False), password=(text("password"), False))
        elif isinstance(found, FUNCTIONS) and depth < 4 and not _needs_service(found):
            self.read_signature(found, depth + 1)
        elif given and importable(given):
            self.overridden[importable(given)] = arg or self.overridden.get(importable(given))

    def _add(self, arg, default, kind, marker):
        shape = self.shapes.as_json(self.shapes.of_field(arg.annotation, default, arg.arg) or text(arg.arg))
        is_body = bool(kind) and any(is_model(kind.home.resolve(node)) for node in ast.walk(kind))
        is_body = is_body or last_name(kind) == "dict"
        place = _PLACES.get(last_name(marker)) or ("json" if is_body else "params")
        name = literal(keyword(marker, "alias")) or arg.arg.replace("_", "-" if place == "headers" else "_")
        self.parts["path" if arg.arg in self.converters else place][name] = shape, has_default(default)
        if place == "json" and not literal(keyword(marker, "embed")):
            self.body = shape

    def read_uses(self, function):
        """Flask's handlers declare nothing, so the request is known from what they take out of it."""
        guesses, sought = {}, {literal(node.left) for node in ast.walk(function) if isinstance(node, ast.Compare)}
        for node in ast.walk(function):
            if isinstance(node, ast.Attribute) and origin(node.value) == "flask.request" and node.attr in _FLASK_PLACES:
                guess = guesses.setdefault(_FLASK_PLACES[node.attr], Guess())
                self.usage.of_value(node.parent if node.attr == "get_json" else node, guess)
        for place, guess in guesses.items():
            for name, part in guess.keys.items():
                is_numeric = part.votes.keys() & {"number", "int"}
                shape = part.shape() if place == "json" else NUMBER if is_numeric else text(name)
                self.parts[place][name] = shape, part.optional or name in sought


def _needs_service(function, depth=0):
    """Whether a dependency, or one of its own, reaches out. One that the project does not define counts as such."""
    if not isinstance(function, FUNCTIONS) or depth > 4 or reach(function):
        return True
    markers = [one for arg, default in arguments(function) for one in (default, *unaliased(arg.annotation)[1])]
    inner = [one.args[0] for one in markers if last_name(one) in ("Depends", "Security") and one.args]
    return any(_needs_service(one.home.resolve(one), depth + 1) for one in inner)
