"""Describes application code: functions with stubs among their parameters, and routes, which take a request."""

import ast

from .chains import Stub, own_callee
from .effects import (
    CLOCK,
    RANDOMNESS,
    arguments,
    calls_in,
    importable,
    is_model,
    origin,
    param_effect,
    prefixes,
    root_of,
    unaliased,
)
from .guess import Guess
from .models import ModelShapes
from .routes import REQUEST, Request, applications, route_of
from .shapes import NONE, record
from .sources import FUNCTIONS, enclosing, has_base, last_name, method_of
from .targets import Describer
from .usage import Usage
from .values import KEYWORDS

PATCHES, OVERRIDES, STUB = "patches", "overrides", "stub#"


class ApplicationDescriber(Describer):
    def __init__(self, subject):
        super().__init__(subject)
        self.shapes = ModelShapes()
        self.usage = Usage(self.shapes)
        self.stubs, self.routes, self.count = [], {}, 0

    def summary(self):
        """A record of type `stub#N` is the values of the Nth stub. Routes are listed by their targets."""
        apps = applications(self.subject.sources) if self.routes else []
        return {"stubs": [stub.spec for stub in self.stubs], "routes": self.routes, "apps": apps}

    def describe(self, node):
        first = len(self.stubs)
        route, guards = route_of(node) if node.home is self.subject else (None, [])
        target = super().describe(node)
        if route:
            del self.stubs[first:]
            self.routes[self.count] = route
            target.update(name=f"{route['methods'][0].upper()} {route['path']}", blocker=None)
            target["params"] = self._request(node, route, guards)
        code = method_of(node, "__init__") if isinstance(node, ast.ClassDef) else node
        if is_model(node):
            fields = {**self.shapes.of_class(node), "type": KEYWORDS}
            target["params"] = [{"name": KEYWORDS, "shape": fields, "type": "fields"}]
            has_code = any(isinstance(member, FUNCTIONS) for member in node.body)
            target.update(trustsCallers=True, blocker=None if has_code else "it only declares fields")
        if not isinstance(node, ast.ClassDef) and _is_declaration(node):
            target.update(role="nested", blocker="it only declares a method")
        patches = self._patches(code) if code else []
        if patches and not (target["name"].startswith("__") and code is node):
            target["params"].insert(0, {"name": PATCHES, "shape": record(patches, PATCHES), "stub": "imported"})
        for param in target["params"]:
            param.setdefault("optional", False)
            param.setdefault("stub", "injected" if STUB in repr(param["shape"]) else None)
        signatures = [signature for stub in self.stubs[first:] for signature in stub.signatures]
        self.count += 1
        return {**target, "collaborators": list(dict.fromkeys(signatures)) or None}

    def _new_stub(self, name):
        self.stubs.append(Stub(name, self.shapes, self.usage))
        return self.stubs[-1]

    def _shape_of(self, stub):
        return stub.shape(f"{STUB}{self.stubs.index(stub)}")

    def _injected(self, arg):
        kind, stub = unaliased(arg.annotation)[0], self._new_stub(arg.arg)
        stub.follow_variable(enclosing(arg, FUNCTIONS), arg.arg, cls=kind and kind.home.resolve(kind))
        return self._shape_of(stub)

    def _param(self, function, arg, default):
        if not param_effect(arg):
            return super()._param(function, arg, default)
        return {"name": arg.arg, "shape": self._injected(arg), "type": arg.annotation and ast.unparse(arg.annotation)}

    def _request(self, function, route, guards):
        request = Request(route, self.shapes, self.usage)
        if route["framework"] == "flask":
            request.read_uses(function)
        else:
            for guard in guards:
                request.depend(guard)
            request.read_signature(function)
        overrides = [(name, self._provided(arg), False) for name, arg in request.overridden.items()]
        params = [{"name": OVERRIDES, "shape": record(overrides, OVERRIDES), "stub": "injected"}] if overrides else []
        return [*params, {"name": REQUEST, "shape": request.shape()}]

    def _provided(self, arg):
        """What a test hands a route in place of a dependency's result."""
        if arg is None:
            return NONE
        if param_effect(arg):
            return self._injected(arg)
        shape, guess = self.shapes.of(arg.annotation, arg.home, arg.arg), Guess(arg.arg)
        if shape is None or shape["k"] == "map":
            self.usage.study(enclosing(arg, FUNCTIONS), arg.arg, None, guess)
        return (
            guess.shape() if shape is None or guess.keys else self._injected(arg) if shape["k"] == "object" else shape
        )

    def _patches(self, function):
        """Stubs for what a function reaches by a global name, also through the module's other functions."""
        stubs, functions = {}, [function]
        for call in (call for one in functions for call in calls_in(one)):
            callee = own_callee(call)
            root, effect = root_of(call)
            if callee:
                functions += [] if callee in functions else [callee]
            elif effect and not _is_own_class(root):
                self._patch(stubs, root, effect, call)
        return [(name, self._shape_of(stub), False) for name, stub in stubs.items()]

    def _patch(self, stubs, root, effect, call):
        # The standard clocks are shared with every library, so only this module's name for one is replaced.
        is_clock = (
            effect == CLOCK and isinstance(root, ast.Attribute) and origin(root).startswith(("time.", "datetime."))
        )
        root = prefixes(root)[0] if is_clock else root
        name = f"{call.home.name}:{ast.unparse(root)}"
        if name not in stubs:
            stubs[name] = self._new_stub(last_name(root))
            stubs[name].spec["wraps"] = (
                (importable(root) if "." in origin(root) else origin(root) + ":") if is_clock else None
            )
        found = call.home.resolve(root)
        definition = found.home.resolve(found.func) if isinstance(found, ast.Call) else found
        # Left unpatched, it could reach nothing but the stub that it is given.
        is_handed = isinstance(found, FUNCTIONS) and any(param_effect(arg) for arg, _ in arguments(found))
        stubs[name].spec["isHarmless"] = is_handed or effect in (CLOCK, RANDOMNESS)
        stubs[name].follow(root, "", definition)


def _is_declaration(function):
    is_empty = all(
        isinstance(getattr(one, "value", None), ast.Constant) and isinstance(one, ast.Expr) for one in function.body
    )
    return is_empty and isinstance(function.parent, ast.ClassDef) and has_base(function.parent, "Protocol")


def _is_own_class(root):
    found = root.home.resolve(prefixes(root)[0])
    return isinstance(found, ast.ClassDef) and found.home is root.home and isinstance(root.parent, ast.Call)
