"""Describes functions and classes: their names, and what their parameters take."""

import ast
import functools
import re

from . import clocks
from .guess import SURE, Guess
from .protocols import SYNTAX, operand_count
from .shapes import BUILT_IN, ENUMS, INT, KEY, Shapes, bounded, declared_fields, is_data, list_of, record, union
from .sources import FUNCTIONS, enclosing, has_base, is_decorated, last_name, lineage, method_of, own_nodes
from .usage import Usage, parameters
from .values import KEYWORDS

_AMBIENT = {"datetime": ("date", "datetime", "timedelta"), "decimal": ("Decimal",), "fractions": ("Fraction",)}

_FUNCTION_NAME = re.compile(r"^(f|fn|fun|func|function|method|wrapped|\w+_(fn|func|function))$")
_CALLBACK = {"k": "callback", "params": [{"k": "any"}]}
# One function shows what a wrapper returns, and the other how often and with what it is called.
_DECORATED = union([({**_CALLBACK, "returns": INT}, 3), (_CALLBACK, 2)])


@functools.lru_cache(maxsize=None)
def returned(function):
    nodes = own_nodes(function) if function else []
    return [node.value for node in nodes if isinstance(node, ast.Return) and node.value is not None]


def is_special(name):
    return name.startswith("__") and name.endswith("__")


def _may_return_function(node):
    if not isinstance(node, FUNCTIONS) or not returned(node):
        return False
    has_inner = any(isinstance(inner, (*FUNCTIONS, ast.Lambda)) for inner in ast.walk(node) if inner is not node)
    return has_inner or any(_FUNCTION_NAME.match(arg.arg) for arg in parameters(node))


def is_decorator(node):
    """Whether it takes one function, and may return another."""
    if not _may_return_function(node):
        return False
    names = [arg.arg for arg in parameters(node) if arg.arg not in ("self", "cls")]
    return len(names) - len(node.args.defaults) <= 1 and bool(names and _FUNCTION_NAME.match(names[0]))


def stand_ins(node, target):
    """Targets for calling a function that `node` returns but the source does not define, and for its attributes."""
    if target["blocker"] or not _may_return_function(node):
        return []
    values = {"name": "value", "shape": KEY, "optional": True, "rest": True}
    return [{**target, "role": "helper", "params": params} for params in ([values], [])]


class Describer:
    def __init__(self, subject):
        self.subject = subject
        self.shapes = Shapes()
        self.needs_clock = False
        self.usage = Usage(self.shapes)
        imports = " ".join(
            ast.unparse(node) for node in ast.walk(subject.tree) if isinstance(node, (ast.Import, ast.ImportFrom))
        )
        self.ambient = [BUILT_IN[name] for module, names in _AMBIENT.items() if module in imports for name in names]

    def describe(self, node):
        is_class = isinstance(node, ast.ClassDef)
        code = method_of(node, "__init__") if is_class else node
        owner = node if is_class else node.parent if isinstance(node.parent, ast.ClassDef) else None
        role = "helper" if node.home is not self.subject else "nested" if enclosing(node, FUNCTIONS) else "subject"
        if is_class and code is None and role == "subject":
            # There is no code of its own to answer for, though its methods need instances.
            role = "nested"
        return {
            "name": "__init__" if is_class else node.name,
            "kind": "constructor" if is_class else "method" if owner else "function",
            "className": owner and owner.name,
            "params": self._constructor(node) if is_class else self._params(node),
            "async": isinstance(node, ast.AsyncFunctionDef),
            "returnType": code and code.returns and ast.unparse(code.returns),
            "returnExpressions": [ast.unparse(value)[:80] for value in returned(code)],
            "hasErrorPath": bool(code) and any(isinstance(inner, ast.Raise) for inner in own_nodes(code)),
            "startLine": (code or node).lineno,
            "endLine": (code or node).end_lineno,
            "role": role,
            "blocker": self._blocker(node),
        }

    def _blocker(self, node):
        if isinstance(node, ast.ClassDef) and has_base(node, *ENUMS, "Protocol", "TypedDict"):
            return "it makes no instances"
        if is_decorated(node, "abstractmethod"):
            return "it is abstract"
        if is_special(node.name):
            return None if node.name in SYNTAX or node.name == "__call__" else "no test calls this special method"
        return "it is private" if node.name.startswith("_") else None

    def _constructor(self, cls):
        for ancestor in lineage(cls):
            code = method_of(ancestor, "__init__") or method_of(ancestor, "__new__")
            if code:
                return self._params(code)
            if is_data(ancestor):
                fields = [(n, self.shapes.of(a, a.home, n) or KEY, o) for n, a, o in declared_fields(ancestor)]
                return [{"name": KEYWORDS, "shape": record(fields, KEYWORDS), "optional": False, "type": "fields"}]
        return []

    def _params(self, function):
        """Required parameters go by position. The others go by name, as the fields of one record."""
        spec = function.args
        is_bound = isinstance(function.parent, ast.ClassDef) and not is_decorated(function, "staticmethod")
        positional = parameters(function)
        defaults = [None] * (len(positional) - len(spec.defaults)) + spec.defaults
        params, named = [], []
        for arg, default in list(zip(positional, defaults))[int(is_bound) :]:
            param = self._param(function, arg, default)
            if default is None or spec.vararg or arg in spec.posonlyargs:
                params.append({**param, "optional": default is not None})
            else:
                named.append((param, param["shape"] is not clocks.SHAPE))
        named += [
            (self._param(function, a, d), bool(d) and not clocks.is_clock(d))
            for a, d in zip(spec.kwonlyargs, spec.kw_defaults)
        ]
        if spec.kwarg:
            named += [({"name": name, "shape": KEY}, True) for name in ("a", "b")]
        if function.name in SYNTAX:
            return params[len(params) - operand_count(function.name) :] if params else []
        if named:
            shape = record([(param["name"], param["shape"], optional) for param, optional in named], KEYWORDS)
            types = [param.get("type") and f"{param['name']}: {param['type']}" for param, _ in named]
            declared = ", ".join(types) if all(types) else None
            params.append({"name": KEYWORDS, "shape": shape, "optional": all(o for _, o in named), "type": declared})
        if spec.vararg:
            shape = self.shapes.of(spec.vararg.annotation, function.home, spec.vararg.arg)
            shape = shape or (list_of(INT) if re.search("iterables|seqs|lists|sets", spec.vararg.arg) else None)
            params.append({"name": spec.vararg.arg, "shape": shape or KEY, "optional": True, "rest": True})
        return params

    def _param(self, function, arg, default):
        if clocks.is_clock(default):
            self.needs_clock = True
            return {"name": arg.arg, "shape": clocks.SHAPE}
        declared = self.shapes.of(arg.annotation, function.home, arg.arg)
        guess = Guess(arg.arg)
        guess.ambient = self.ambient
        self.usage.study(function, arg.arg, default, guess)
        if is_decorator(function) and _FUNCTION_NAME.match(arg.arg) and not (declared and declared.get("params")):
            return {"name": arg.arg, "shape": _DECORATED}
        if declared:
            shape = bounded(self._widened(declared, guess), guess.limit())
            return {"name": arg.arg, "shape": shape, "type": ast.unparse(arg.annotation)}
        if isinstance(default, ast.Attribute) and last_name(default.value) == "random":
            guess.named.append({"k": "callback", "params": [], "returns": INT})
        if arg.arg == "other" and isinstance(function.parent, ast.ClassDef):
            guess.named.append(self.shapes.of_class(function.parent))
            base = next(
                (kind for kind in ("tuple", "list", "set", "dict", "str") if has_base(function.parent, kind)), 0
            )
            guess.vote(*((base, SURE) if base else ("int", SURE / 2)))
        return {"name": arg.arg, "shape": bounded(guess.shape(), guess.limit())}

    def _widened(self, declared, guess):
        """A declared type, with the values of it that the code looks for."""
        options = [(declared, 6)]
        spelled = repr(declared)
        if "'float'" in spelled and guess.special:
            options.append(({"k": "float", "special": True}, 1))
        if guess.votes.get("callback") == SURE and "'callback'" not in spelled and declared["k"] != "object":
            options.append(({**_CALLBACK, "returns": declared}, 1))
        if guess.is_type_checked:
            odd = {"t": "list", "items": []} if "'int'" in spelled else {"t": "int", "v": "42"}
            options.append(({"k": "const", "value": odd, "odd": True}, 0.4))
        if declared["k"] == "str":
            options += [({"k": "const", "value": value}, 12 / len(guess.constants)) for value in guess.constants]
        return union(options)
