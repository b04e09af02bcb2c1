"""Guesses what an unannotated parameter takes, from how the code uses it, across calls and modules."""

import ast
import functools
import re

from .guess import LIKELY, POSSIBLE, SURE
from .shapes import KEY
from .sources import FUNCTIONS, enclosing, last_name, lineage, method_of
from .values import encode_literal

MOST_USES = 400
DEEPEST = 3

_METHODS = {
    "str": "startswith endswith split rsplit strip lstrip rstrip lower upper title replace join encode format find "
    "isdigit isalpha splitlines partition capitalize zfill casefold",
    "list": "append extend insert sort reverse",
    "dict": "items keys values get setdefault update",
    "set": "add discard union intersection issubset",
    "datetime": "hour minute second microsecond tzinfo astimezone utcoffset timestamp",
    "date": "year month day weekday isoweekday isocalendar toordinal strftime",
    "timedelta": "days seconds microseconds total_seconds",
    "bytes": "decode",
    "TextIO": "read readline readlines write seek",
    "Decimal": "quantize to_integral to_integral_value is_finite",
}
KIND_OF_ATTRIBUTE = {name: kind for kind, names in _METHODS.items() for name in names.split()}
_TAKES = {
    "number": "abs round int float divmod floor ceil sqrt log log10 isfinite isnan isinf Decimal pow",
    "int": "range chr timedelta date datetime time bin hex",
    "list": "sum sorted reversed enumerate zip list tuple set any all iter join map filter",
    "str": "match search fullmatch findall ord",
    "dict": "dict",
    "callback": "callable",
}
_SIZED = {"range", "zfill", "ljust", "rjust", "center", "factorial"}
_KIND_OF_CALLEE = {name: kind for kind, names in _TAKES.items() for name in names.split()}


def parameters(function):
    return function.args.posonlyargs + function.args.args


@functools.lru_cache(maxsize=None)
def uses_in(scope):
    """Where each variable, and each attribute of `self` as "self.name", is read."""
    uses = {}
    for node in ast.walk(scope):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
            uses.setdefault(node.id, []).append(node)
        elif isinstance(node, ast.Attribute) and last_name(node.value) == "self":
            uses.setdefault(f"self.{node.attr}", []).append(node)
    return uses


class Usage:
    def __init__(self, shapes):
        self.shapes = shapes
        self.seen = set()

    def study(self, function, name, default, guess):
        self.seen = set()
        value = default and encode_literal(default)
        if value:
            guess.resembles(value, SURE if value["t"] != "list" else LIKELY)
        self._variable(function, name, guess)

    def of_value(self, node, guess):
        """The shape of what an expression evaluates to."""
        self.seen = set()
        self._follow(node, guess)
        return guess.shape()

    def _variable(self, scope, name, guess):
        for node in uses_in(scope).get(name, []):
            self._follow(node, guess)

    def _bind(self, target, guess):
        if isinstance(target, ast.Name):
            self._variable(enclosing(target, FUNCTIONS) or target, target.id, guess)
        elif isinstance(target, ast.Tuple):
            shape = {"k": "tuple", "type": "tuple", "items": [KEY] * len(target.elts)}
            guess.named.append(shape)
        elif isinstance(target, ast.Attribute) and last_name(target.value) == "self":
            self._variable(enclosing(target, ast.ClassDef) or target, f"self.{target.attr}", guess)

    def _follow(self, node, guess):
        """`node` evaluates to the value that is being guessed."""
        if (node, id(guess)) in self.seen or len(self.seen) > MOST_USES or guess.depth > DEEPEST:
            return
        self.seen.add((node, id(guess)))
        parent = node.parent
        handler = getattr(self, "_in_" + type(parent).__name__, None)
        if handler:
            handler(parent, node, guess)
        if isinstance(enclosing(node, ast.stmt).parent, ast.Try):
            guess.guarded = True

    def _in_Attribute(self, parent, node, guess):
        kind = KIND_OF_ATTRIBUTE.get(parent.attr)
        call = parent.parent if isinstance(parent.parent, ast.Call) and parent.parent.func is parent else None
        key = call and call.args and getattr(call.args[0], "value", None)
        if parent.attr == "get" and isinstance(key, str):
            guess.part(guess.keys, key).optional = True
            self._follow(call, guess.keys[key])
        elif kind:
            guess.vote(kind, SURE)
            if call and parent.attr in ("strip", "lower", "upper", "casefold"):
                self._follow(call, guess)
        elif not parent.attr.startswith("_") and isinstance(parent.ctx, ast.Load):
            self._follow(parent, guess.part(guess.attributes, parent.attr))

    def _in_Subscript(self, parent, node, guess):
        if parent.slice is node:
            table = node.home.resolve(parent.value)
            for key in getattr(table, "keys", None) or []:
                guess.resembles(encode_literal(key) or {"t": ""}, SURE)
            for member in table.body if isinstance(table, ast.ClassDef) else []:
                for target in getattr(member, "targets", []):
                    guess.resembles({"t": "str", "v": last_name(target).lower()}, SURE)
            guess.vote("str", POSSIBLE)
            guess.vote("int", POSSIBLE)
        elif isinstance(getattr(parent.slice, "value", None), str):
            self._follow(parent, guess.part(guess.keys, parent.slice.value))
        else:
            is_keyed = re.search("key|name|^k$", ast.unparse(parent.slice))
            guess.vote("dict" if is_keyed else "list", SURE / 2)
            guess.vote("str", POSSIBLE if is_keyed else LIKELY)
            self._follow(parent, guess if isinstance(parent.slice, ast.Slice) else guess.inner("item"))

    def _in_Call(self, call, node, guess, keyword=None):
        name = last_name(call.func)
        if call.func is node:
            guess.vote("callback", SURE)
            if not isinstance(call.parent, ast.Expr):
                self._follow(call, guess.inner("result"))
        elif name == "isinstance" and call.args[0] is node:
            guess.guarded = True
            branch = enclosing(call, ast.If)
            guess.is_type_checked |= bool(branch) and any(isinstance(one, ast.Raise) for one in ast.walk(branch))
            for kind in getattr(call.args[1], "elts", [call.args[1]]):
                self._instance_of(kind, guess)
        elif not self._passed(call, node, guess, keyword):
            if name in _KIND_OF_CALLEE:
                guess.vote(_KIND_OF_CALLEE[name], SURE / 2)
            if name in ("int", "float", "len", "Decimal"):
                guess.vote("str", LIKELY)
            if name == "len":
                guess.vote("list", LIKELY * 1.5)
            if name in ("sum", "min", "max") and len(call.args) == 1:
                guess.vote("list", SURE)
                guess.inner("item").vote("number", LIKELY)
            guess.is_size |= name in _SIZED or (name in ("round", "pow") and node not in call.args[:1])
            guess.special |= name in ("isfinite", "isnan", "isinf")
            if name in ("float", "abs", "round", "sorted", "list", "reversed"):
                self._follow(call, guess)

    def _in_keyword(self, parent, node, guess):
        if parent.arg == "key" and (guess.nullable or last_name(parent.parent) in ("sorted", "sort", "min", "max")):
            guess.vote("callback", SURE * 2)
            guess.inner("result")
        elif parent.arg and isinstance(parent.parent, ast.Call):
            self._in_Call(parent.parent, node, guess, parent.arg)

    def _instance_of(self, kind, guess):
        name = last_name(kind)
        if name in ("list", "tuple", "set", "dict", "str"):
            guess.vote(name, SURE)
            return
        shape = self.shapes.of(kind, kind.home, guess.name)
        if shape and (shape["k"] != "object" or shape["type"] in self.shapes.classes):
            guess.named.append(shape)

    def _passed(self, call, node, guess, keyword):
        """Follows an argument into a function of the project, and says whether the callee is one."""
        callee, skipped = node.home.resolve(call.func), 0
        cls = enclosing(call, ast.ClassDef)
        if isinstance(callee, ast.ClassDef):
            callee, skipped = self._method(lineage(callee), "__init__"), 1
        elif cls and isinstance(call.func, ast.Attribute):
            owner = last_name(call.func.value)
            classes = [
                one for one in lineage(cls) if owner in ("self", one.name) or (owner == "super" and one is not cls)
            ]
            callee, skipped = self._method(classes, call.func.attr) or callee, int(owner in ("self", "super"))
        if not isinstance(callee, FUNCTIONS):
            return False
        names = parameters(callee)[skipped:]
        if keyword:
            names = [arg for arg in names + callee.args.kwonlyargs if arg.arg == keyword]
        for arg in names[0 if keyword else call.args.index(node) :][:1]:
            shape = self.shapes.of(arg.annotation, callee.home, arg.arg)
            if shape:
                guess.named.append(shape)
            else:
                self._variable(callee, arg.arg, guess)
        return True

    def _method(self, classes, name):
        return next((found for found in (method_of(cls, name) for cls in classes) if found), None)

    def _in_Compare(self, parent, node, guess):
        operands = [parent.left, *parent.comparators]
        at = operands.index(node)
        operator, other = parent.ops[max(0, at - 1)], operands[at - 1 if at else 1]
        value = encode_literal(other) or encode_literal(node.home.resolve(other))
        if isinstance(operator, (ast.In, ast.NotIn)):
            if at and value and value["t"] == "str":
                guess.vote("str", LIKELY * 2)
                guess.vote("dict", LIKELY)
            elif at:
                guess.vote("list", LIKELY)
            elif value:
                for member in value.get("items") or [key for key, _ in value.get("entries", [])]:
                    guess.resembles(member, SURE)
        elif value:
            guess.resembles(value, SURE / 2)
        elif isinstance(operator, (ast.Lt, ast.LtE, ast.Gt, ast.GtE)):
            guess.vote("number", LIKELY * 2)

    def _in_BinOp(self, parent, node, guess):
        other = parent.right if parent.left is node else parent.left
        is_repeat = isinstance(other, (ast.List, ast.Tuple)) or isinstance(getattr(other, "value", None), (str, bytes))
        guess.is_size |= isinstance(parent.op, (ast.Pow, ast.LShift)) and parent.right is node
        guess.is_size |= isinstance(parent.op, ast.Mult) and is_repeat
        if isinstance(other, ast.JoinedStr) or isinstance(getattr(other, "value", None), str):
            guess.vote("str" if isinstance(parent.op, ast.Add) else "number", LIKELY)
        elif isinstance(parent.op, (ast.BitAnd, ast.BitOr, ast.BitXor, ast.LShift, ast.RShift)):
            guess.vote("int", SURE)
        else:
            guess.vote("number", LIKELY if isinstance(parent.op, ast.Add) else SURE / 2)

    def _in_AugAssign(self, parent, node, guess):
        guess.vote("number", LIKELY)

    def _in_UnaryOp(self, parent, node, guess):
        guess.vote(*(("bool", POSSIBLE) if isinstance(parent.op, ast.Not) else ("number", SURE / 2)))

    def _in_If(self, parent, node, guess):
        guess.vote("bool", POSSIBLE)

    def _in_For(self, parent, node, guess):
        if parent.iter is node:
            guess.vote("list", SURE / 2)
            self._bind(parent.target, guess.inner("item"))

    _in_comprehension = _in_For

    def _in_Assign(self, parent, node, guess):
        for target in parent.targets if parent.value is node else []:
            self._bind(target, guess)

    def _in_BoolOp(self, parent, node, guess):
        self._follow(parent, guess)

    def _in_IfExp(self, parent, node, guess):
        if parent.test is node:
            guess.vote("bool", POSSIBLE)
        else:
            self._follow(parent, guess)

    def _in_Starred(self, parent, node, guess):
        guess.vote("list", SURE / 2)

    def _in_FormattedValue(self, parent, node, guess):
        guess.is_size |= isinstance(parent.parent.parent, ast.FormattedValue)
        spec = ast.unparse(parent.format_spec) if parent.format_spec else ""
        guess.vote(*(("number", SURE / 2) if re.search(r"[dfe,%]'$", spec) else ("str", POSSIBLE)))
