"""Shapes, as src/model/value.ts defines them, for annotations. A `type` of "module:Name" is a class to import."""

import ast

from .sources import has_base, is_decorated, last_name, lineage
from .values import encode_literal

INT = {"k": "int"}
FLOAT = {"k": "float"}
BOOL = {"k": "bool"}
NONE = {"k": "const", "value": {"t": "null"}}
ENUMS = ("Enum", "IntEnum", "StrEnum", "Flag", "IntFlag")
DEEPEST = 4


def text(name=""):
    return {"k": "str", "name": name}


def union(options):
    """`options` are pairs of a shape and its weight."""
    distinct = {}
    for shape, weight in options:
        distinct.setdefault(repr(shape), {"shape": shape, "weight": weight})
    found = list(distinct.values())
    return found[0]["shape"] if len(found) == 1 else {"k": "union", "options": found}


def record(fields, kind=None):
    """`fields` are triples of a name, a shape and whether it may be left out."""
    return {"k": "record", "type": kind, "fields": [{"name": n, "shape": s, "optional": o} for n, s, o in fields]}


def list_of(item, kind=None):
    return {"k": "list", "of": item, "type": kind}


def _between(low, high):
    return {"k": "int", "min": str(low), "max": str(high)}


def bounded(shape, limit):
    """The shape with its whole numbers kept within a limit, if there is one."""
    if limit and shape["k"] == "union":
        return union([(bounded(option["shape"], limit), option["weight"]) for option in shape["options"]])
    return _between(-limit, limit) if limit and shape == INT else shape


def _native(kind, *samples):
    return {"k": "native", "type": kind, "samples": samples}


KEY = union([(text(), 1), (INT, 1)])
NUMBER = union([(INT, 3), (FLOAT, 2)])
ANYTHING = union([(INT, 5), (text(), 4), (FLOAT, 0.6), (BOOL, 0.3), (NONE, 0.4), (list_of(INT), 0.8)])
_YEAR = union([({"k": "const", "value": {"t": "int", "v": year}}, 1) for year in ("2024", "2023", "2000")])
_DAY = [("year", _YEAR, False), ("month", _between(1, 12), False), ("day", _between(1, 28), False)]
_CLOCK = [("hour", _between(0, 23), False), ("minute", _between(0, 59), False), ("second", _between(0, 59), True)]
_ZONE = [
    ("tzinfo", {"k": "const", "value": {"t": "variant", "type": "datetime:timezone", "name": "utc", "items": []}}, True)
]
_SPAN = [(unit, _between(-99_999, 99_999), True) for unit in ("days", "seconds", "microseconds")]

BUILT_IN = {
    "int": INT,
    "float": NUMBER,
    "bool": BOOL,
    "None": NONE,
    "bytes": record([("text", text(), False)], "bytes"),
    "date": record(_DAY, "datetime:date"),
    "datetime": record(_DAY + _CLOCK + _ZONE, "datetime:datetime"),
    "time": record(_CLOCK + _ZONE, "datetime:time"),
    "timedelta": record(_SPAN, "datetime:timedelta"),
    "Decimal": _native("decimal:Decimal", "1", "2.5", "0", "-1", "19.99", "100"),
    "Fraction": _native("fractions:Fraction", "1/2", "3", "-2/3", "0"),
    "UUID": _native("uuid:UUID", "12345678-1234-5678-1234-567812345678"),
    "Path": _native("pathlib:Path", "docs/guide.md", "notes", "."),
    "Exception": _native("builtins:ValueError", "boom"),
}
for _alias, _name in (("Number", "float"), ("Real", "float"), ("SupportsFloat", "float"), ("PurePath", "Path")):
    BUILT_IN[_alias] = BUILT_IN[_name]
BUILT_IN.update(SupportsInt=INT, SupportsIndex=INT, Integral=INT, BaseException=BUILT_IN["Exception"])
BUILT_IN.update(dict.fromkeys(("TextIO", "StringIO", "IO"), record([("initial_value", text(), False)], "io:StringIO")))
_BYTE_STREAM = record([("initial_bytes", BUILT_IN["bytes"], False)], "io:BytesIO")
BUILT_IN.update(BinaryIO=_BYTE_STREAM, BytesIO=_BYTE_STREAM)
BUILT_IN["Pattern"] = _native("re:compile", "a", "[0-9]+", "[a-z]+")
_LISTS = {"list", "List", "Sequence", "MutableSequence", "Iterable", "Collection"}
_SETS = {"set": "set", "Set": "set", "AbstractSet": "set", "frozenset": "frozenset", "FrozenSet": "frozenset"}
_DICTS = {"dict", "Dict", "Mapping", "MutableMapping"}


def qualified(cls):
    return f"{cls.home.name}:{cls.name}"


def declared_fields(cls):
    """The annotated fields of a dataclass or its like: each a name, an annotation, and whether it has a default."""
    fields = {}
    for ancestor in reversed(list(lineage(cls))):
        for node in ancestor.body:
            if isinstance(node, ast.AnnAssign) and isinstance(node.target, ast.Name):
                value = ast.unparse(node.value) if node.value else ""
                if last_name(node.annotation) != "ClassVar" and "init=False" not in value:
                    is_field = last_name(node.value) in ("field", "Field") and "default" not in value
                    fields[node.target.id] = (node.target.id, node.annotation, bool(value) and not is_field)
    return list(fields.values())


def is_data(cls):
    return is_decorated(cls, "dataclass", "define", "frozen") or has_base(cls, "NamedTuple", "BaseModel")


class Shapes:
    def __init__(self):
        self.classes = {}
        """Classes that must be built by calls, by name."""

    def of_class(self, cls, depth=0):
        if has_base(cls, *ENUMS):
            names = [node.targets[0].id for node in cls.body if isinstance(node, ast.Assign)]
            members = [{"k": "variant", "type": qualified(cls), "name": n, "items": []} for n in names if n[0] != "_"]
            if members:
                return union([(member, 1) for member in members])
        is_dict = has_base(cls, "TypedDict")
        if (is_dict or is_data(cls)) and depth < DEEPEST and cls.home.bindings.get(cls.name) is cls:
            fields = [(n, self.of(a, cls.home, n, depth + 1) or ANYTHING, o) for n, a, o in declared_fields(cls)]
            return record(fields, None if is_dict else qualified(cls))
        self.classes[cls.name] = cls
        return {"k": "object", "type": cls.name}

    def of(self, node, home, name, depth=0):
        """The shape of an annotation, or None where it admits anything."""
        if node is None or depth > DEEPEST + 3:
            return None
        if isinstance(node, ast.Constant):
            return self._quoted(node.value, home, name, depth) if isinstance(node.value, str) else NONE
        if isinstance(node, ast.BinOp):
            return self._either([node.left, node.right], home, name, depth)
        head = node.value if isinstance(node, ast.Subscript) else node
        found = home.resolve(head)
        if isinstance(found, ast.ClassDef):
            return self.of_class(found, depth)
        if isinstance(found, ast.Call):
            return self.of(found.args[1], home, name, depth + 1) if len(found.args) > 1 else None
        if isinstance(found, ast.expr):
            return self.of(found, found.home, name, depth + 1)
        inner = node.slice if isinstance(node, ast.Subscript) else None
        args = [] if inner is None else inner.elts if isinstance(inner, ast.Tuple) else [inner]
        return self._standard(last_name(head), args, home, name, depth + 1)

    def _quoted(self, source, home, name, depth):
        try:
            return self.of(ast.parse(source, mode="eval").body, home, name, depth + 1)
        except SyntaxError:
            return None

    def _either(self, nodes, home, name, depth):
        shapes = [self.of(node, home, name, depth) for node in nodes]
        # What nothing can build, such as a `slice`, would only spoil the cases that draw it.
        shapes = [s for s in shapes if not s or s["k"] != "object" or s["type"] in self.classes] or shapes
        return None if None in shapes else union([(shape, 0.2 if shape == NONE else 1) for shape in shapes])

    def _standard(self, kind, args, home, name, depth):
        def arg(index, fallback=KEY):
            return (index < len(args) and self.of(args[index], home, name, depth)) or fallback

        if kind in ("Any", "object") or len(kind) == 1:
            return None
        if kind in ("str", "AnyStr", "Text", "Hashable"):
            return text(name)
        if kind in ("Optional", "Union"):
            return self._either(args + ([ast.Constant(None)] if kind == "Optional" else []), home, name, depth)
        if kind in ("Annotated", "Final", "Required", "NotRequired", "Mapped"):
            return arg(0, None)
        if kind == "IO" and args and last_name(args[0]) == "bytes":
            return _BYTE_STREAM
        if kind == "Literal":
            values = [value for value in map(encode_literal, args) if value]
            return union([({"k": "const", "value": value}, 1) for value in values]) if values else None
        if kind in _LISTS or kind in _SETS:
            return list_of(arg(0), _SETS.get(kind))
        if kind in _DICTS:
            return {"k": "map", "key": arg(0, text()), "value": arg(1)}
        if kind in ("tuple", "Tuple"):
            if not args or getattr(args[-1], "value", None) is Ellipsis:
                return list_of(arg(0), "tuple")
            return {"k": "tuple", "type": "tuple", "items": [arg(index) for index in range(len(args))]}
        if kind == "Callable":
            taken = getattr(args[0], "elts", []) if args else []
            returns = arg(1, INT)
            params = [self.of(node, home, "", DEEPEST) for node in taken[:2]]
            params = [{"k": "any"} if shape in (None, INT, NUMBER) else shape for shape in params]
            return {"k": "callback", "params": params, "returns": None if returns == NONE else returns}
        return BUILT_IN.get(kind) or {"k": "object", "type": kind}
