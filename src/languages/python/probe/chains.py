"""
Follows a collaborator through the code, to the calls that a stub of it must answer. Each is known by its path from
the stub, such as `.exec().first()`.
"""

import ast
import builtins
import re

from .effects import arguments, importable, is_model, type_effect
from .guess import Guess
from .models import MOMENT, one_of, optional
from .shapes import INT, NONE, list_of, record
from .sources import FUNCTIONS, enclosing, last_name, lineage, method_of, own_nodes
from .targets import returned
from .usage import KIND_OF_ATTRIBUTE, uses_in

LONGEST_PATH = 10
_MAYBE_ROW = {"first", "one_or_none", "scalar_one_or_none", "scalar", "get"}
_ROW = {"one", "scalar_one", "get_one", "get_or_404", "first_or_404"}
_CHANGES = re.compile(
    r"create|update|delete|save|add|send|insert|remove|post|put|patch|publish|write|encode|charge|commit|upsert|emit"
)
_IDLE = re.compile(r"refresh|close|raise_for_status|verify|check|sleep")
_CLOCKS = {"now": MOMENT, "utcnow": MOMENT, "time": one_of(1_700_000_000), "monotonic": INT}
_CLOCKS["today"] = {**MOMENT, "type": "datetime:date"}


def _assigned(name):
    """What a local variable was last given before this use of it."""
    function = enclosing(name, FUNCTIONS)
    values = [
        node.value
        for node in (own_nodes(function) if function else [])
        if isinstance(node, ast.Assign) and last_name(node.targets[0]) == name.id and node.end_lineno < name.lineno
    ]
    return values[-1] if values else None


def _mentions(node):
    """The names in an expression, in the order of reading, with local variables spelled out."""
    if isinstance(node, ast.Name) and _assigned(node):
        yield from _mentions(_assigned(node))
    for child in ast.iter_child_nodes(node):
        yield from _mentions(child)
    if isinstance(node, (ast.Name, ast.Attribute)):
        yield node


def _readers(value):
    """The nodes that evaluate to a value: itself, or the uses of the variable that it is put in."""
    parent = value.parent
    target = parent.targets[0] if isinstance(parent, ast.Assign) else getattr(parent, "target", None)
    return _uses(target) if isinstance(parent, (ast.Assign, ast.AnnAssign)) else [value]


def _uses(target):
    if isinstance(target, ast.Attribute) and last_name(target.value) == "self":
        return uses_in(enclosing(target, ast.ClassDef) or target).get(f"self.{target.attr}", [])
    return uses_in(enclosing(target, FUNCTIONS) or target).get(getattr(target, "id", None), [])


def _is_called(node):
    return isinstance(node.parent, ast.Call) and node.parent.func is node


def _is_driven(node):
    """Whether the value is entered, or has a method called that no plain value has."""
    parent = node.parent
    is_method = isinstance(parent, ast.Attribute) and _is_called(parent) and parent.attr not in KIND_OF_ATTRIBUTE
    return is_method or isinstance(parent, ast.withitem)


def _caught(node):
    """The error that the code is ready for at a call."""
    while not isinstance(node, (*FUNCTIONS, ast.Module)):
        if isinstance(node.parent, ast.Try) and node in node.parent.body and node.parent.handlers:
            kind = node.parent.handlers[0].type
            name = kind and importable(getattr(kind, "elts", [kind])[0])
            is_known = name and (not name.startswith("builtins:") or hasattr(builtins, name.split(":")[1]))
            return name if is_known and name != "builtins:Exception" else None
        node = node.parent
    return None


def own_callee(call):
    """The function or method of the same module that a call runs."""
    cls = enclosing(call, ast.ClassDef)
    if cls and last_name(getattr(call.func, "value", None)) == "self":
        return method_of(cls, call.func.attr)
    found = call.home.resolve(call.func)
    found = method_of(found, "__init__") if isinstance(found, ast.ClassDef) else found
    return found if isinstance(found, FUNCTIONS) and found.home is call.home else None


class Stub:
    def __init__(self, name, shapes, usage):
        self.name, self.shapes, self.usage = name, shapes, usage
        self.answers, self.seen = {}, set()
        self.signatures = []
        self.spec = {"name": name, "awaited": [], "errors": {}, "changes": [], "forwards": []}
        """What the probe and the printer need to know besides the values."""

    def shape(self, kind):
        # What further calls hang on cannot be a plain value too.
        ends = [p for p in self.answers if not any(other.startswith(p + ".") for other in self.answers)]
        return record([(path, self.answers[path], False) for path in ends], kind)

    def follow_variable(self, function, name, path="", cls=None):
        for use in uses_in(function).get(name, []):
            self.follow(use, path, cls)

    def follow(self, node, path="", cls=None):
        """`node` evaluates to the part of the stub at `path`. `cls` is its definition, where the project has it."""
        if node in self.seen or path.count(".") > LONGEST_PATH:
            return
        self.seen.add(node)
        parent = node.parent
        if _is_called(node):
            self._called(parent, f"{path}()", cls)
        elif isinstance(parent, ast.Attribute):
            self._member(parent, f"{path}.{parent.attr}", cls)
        elif isinstance(parent, ast.withitem):
            is_async = isinstance(parent.parent, ast.AsyncWith)
            entered = f"{path}.__{'a' * is_async}enter__()"
            self.spec["awaited"] += [entered] * is_async
            for use in _uses(parent.optional_vars) if parent.optional_vars else []:
                self.follow(use, entered, cls)
        elif isinstance(parent, (ast.Call, ast.keyword)):
            self._passed(node, path, cls)
        else:
            for use in _readers(node):
                self.follow(use, path, cls)

    def _member(self, node, path, cls):
        if _is_called(node) or _is_driven(node) or isinstance(node.parent, ast.Attribute):
            ancestors = lineage(cls) if isinstance(cls, ast.ClassDef) else []
            self.follow(node, path, next(filter(None, (method_of(one, node.attr) for one in ancestors)), None))
        elif isinstance(node.ctx, ast.Load):
            self.answers.setdefault(path, one_of(200, 404, 500) if node.attr == "status_code" else self._guess(node))

    def _passed(self, node, path, cls):
        call = enclosing(node, ast.Call)
        callee = call and own_callee(call)
        names = [arg.arg for arg, _ in arguments(callee) if arg.arg not in ("self", "cls")] if callee else []
        name = names[call.args.index(node) :][:1] if callee and node in call.args else [getattr(node.parent, "arg", 0)]
        if name and name[0] in names:
            self.follow_variable(callee, name[0], path, cls)

    def _called(self, call, path, definition):
        value, name = call.parent if isinstance(call.parent, ast.Await) else call, last_name(call)
        if value is not call and path not in self.spec["awaited"]:
            self.spec["awaited"].append(path)
        is_function = isinstance(definition, FUNCTIONS)
        declared = definition.returns if is_function else None
        if is_function:
            signature = f"{definition.name}({ast.unparse(definition.args)})"
            self.signatures.append(signature + (f" -> {ast.unparse(declared)}" if declared else ""))
        is_unused = isinstance(value.parent, ast.Expr)
        result = None if is_unused else _CLOCKS.get(name) if not is_function else self._result_of(definition)
        result = result or (None if is_unused else self._rows(call))
        is_link = name[:1].isupper() or type_effect(declared) or any(map(_is_driven, _readers(value)))
        if not result and not is_unused and is_link:
            self.follow(value, path, declared.home.resolve(declared) if declared else definition)
            return
        self.signatures += [] if is_function else [self.name + path]
        returns = None if is_unused or result == NONE else result or self._guess(value)
        if returns or path not in self.answers:
            self.answers[path] = {"k": "callback", "params": [], "returns": returns}
        if _caught(call):
            self.spec["errors"][path] = _caught(call)
        if _CHANGES.match(name) or (is_unused and not _IDLE.match(name)):
            self.spec["changes"].append(path)
        elif isinstance(value.parent, ast.Return):
            # All that the code adds to this answer is the question.
            self.spec["forwards"].append(path)

    def _result_of(self, function):
        """What a function of the project returns: as it declares, or else as its body shows."""
        if type_effect(function.returns):
            return None
        shape = self.shapes.of(function.returns, function.home, function.name)
        options = [option["shape"] for option in (shape or {}).get("options", [])]
        # `None` is a rare argument, but a collaborator's usual way to say that it found nothing.
        shape = optional(options[0]) if options[1:] == [NONE] else shape
        for value in [] if shape else returned(function):
            given = next((arg for arg, _ in arguments(function) if arg.arg == getattr(value, "id", None)), None)
            value = (_assigned(value) if isinstance(value, ast.Name) else None) or value
            value = value.value if isinstance(value, ast.Await) else value
            if given:
                shape = shape or self.shapes.of(given.annotation, function.home, given.arg)
            elif isinstance(value, ast.Call):
                made = function.home.resolve(value.func)
                shape = shape or (self.shapes.of_class(made) if is_model(made) else self._rows(value))
        return shape

    def _rows(self, call):
        """What a query gives, by the model that it names and the way that it is read."""
        name, mentions = last_name(call), list(_mentions(call))
        model = next(filter(is_model, map(call.home.resolve, mentions)), None)
        if name in {"count", "scalar", *_ROW} and "count" in map(last_name, mentions):
            return {"k": "int", "min": "0"}
        if not model:
            return None
        row = self.shapes.of_class(model)
        is_iterated = name in ("exec", "scalars") and not any(map(_is_driven, _readers(call)))
        is_iterated = is_iterated and not isinstance(call.parent, ast.Await)
        if name == "all" or is_iterated:
            return list_of(row)
        return optional(row) if name in _MAYBE_ROW else row if name in _ROW else None

    def _guess(self, value):
        readers = _readers(value)
        for parent in (reader.parent for reader in readers):
            made = isinstance(parent, ast.keyword) and not parent.arg and value.home.resolve(parent.parent.func)
            if is_model(made):
                return {**self.shapes.of_class(made), "type": None}
        guess = Guess(last_name(readers[0]) if readers else "")
        shape = self.usage.of_value(value, guess)
        is_tested = any(isinstance(reader.parent, (ast.If, ast.UnaryOp)) for reader in readers) or guess.nullable
        return optional(shape) if is_tested and (guess.attributes or guess.keys) else shape
