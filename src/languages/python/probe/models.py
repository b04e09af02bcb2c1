"""Shapes for an application's models, within the limits that their fields declare, and for the same as JSON."""

import ast
import re

from .effects import is_model, unaliased
from .shapes import BOOL, BUILT_IN, INT, NONE, NUMBER, Shapes, list_of, qualified, record, text, union
from .sources import has_base, last_name, lineage
from .values import encode, encode_literal

DEEPEST = 3
_IDS = ["11111111-1111-4111-8111-111111111111", "22222222-2222-4222-8222-222222222222"]
_COLUMNS = {"Integer": INT, "BigInteger": INT, "Boolean": BOOL, "Float": NUMBER, "Numeric": BUILT_IN["Decimal"]}


def one_of(*values):
    return union([({"k": "const", "value": encode(value)}, 1) for value in values])


def optional(shape):
    return union([(shape, 2), (NONE, 1)])


MOMENT = record([(unit, one_of(n), False) for unit, n in (("year", 2024), ("month", 3))], "datetime:datetime")
MOMENT["fields"].append({"name": "day", "shape": {"k": "int", "min": "1", "max": "28"}, "optional": False})
# The longer one costs the search more, so it appears only where two are needed.
_EMAILS = one_of("ada@example.com", "barbara@example.com")
_TYPES = {
    "EmailStr": _EMAILS,
    "datetime": MOMENT,
    "SecretStr": text(),
    **dict.fromkeys(("UUID", "UUID4"), {"k": "native", "type": "uuid:UUID", "samples": _IDS}),
    **dict.fromkeys(("HttpUrl", "AnyUrl", "AnyHttpUrl"), one_of("https://example.com/")),
    **dict.fromkeys(("PositiveInt", "NonNegativeInt", "conint"), {"k": "int", "min": "1"}),
}


def keyword(call, name):
    return next((one.value for one in getattr(call, "keywords", []) if one.arg == name), None)


def literal(node):
    return node.value if isinstance(node, ast.Constant) else None


def has_default(value):
    """Whether a field or a parameter may be left out, given what is assigned to it."""
    if last_name(value) not in ("Field", "Query", "Header", "Form", "Body", "Path", "mapped_column"):
        return value is not None
    given = keyword(value, "default") or (value.args[0] if value.args and last_name(value) != "mapped_column" else None)
    return given is not None and literal(given) is not Ellipsis


def _limited(shape, name, limits):
    if shape["k"] == "union":
        return union([(_limited(option["shape"], name, limits), option["weight"]) for option in shape["options"]])
    if shape["k"] == "str" and limits.get("min_length", 0) > 3:
        stems = (f"{name}-{n}"[-limits.get("max_length", 99) :] for n in (1, 2))
        return one_of(*(stem.ljust(limits["min_length"], "x") for stem in stems))
    if shape["k"] == "str" and re.search("(^|_)email(_to)?$", name):
        return _EMAILS
    if shape["k"] != "int":
        return shape
    ends = (("min", "ge", 0), ("min", "gt", 1), ("max", "le", 0), ("max", "lt", -1))
    return {**shape, **{end: str(int(limits[key]) + step) for end, key, step in ends if key in limits}}


class ModelShapes(Shapes):
    def __init__(self):
        super().__init__()
        self.enums = {}
        """The value of each member that has been met, by its type and name."""

    def of_class(self, cls, depth=0):
        if not is_model(cls):
            for node in cls.body if has_base(cls, "Enum", "IntEnum", "StrEnum") else []:
                if isinstance(node, ast.Assign):
                    name = last_name(node.targets[0])
                    self.enums[qualified(cls), name] = encode_literal(node.value) or encode(name.lower())
            return super().of_class(cls, depth)
        fields = {}
        for ancestor in reversed(list(lineage(cls))) if depth <= DEEPEST else []:
            fields.update({field[0]: field for field in (self._field(n, depth + 1) for n in ancestor.body) if field})
        return record(fields.values(), qualified(cls))

    def _field(self, node, depth):
        if not isinstance(node, (ast.AnnAssign, ast.Assign)):
            return None
        name, maker = last_name(getattr(node, "target", None) or node.targets[0]), last_name(node.value)
        if name.startswith(("_", "model_config")) or maker.lower() == "relationship":
            return None
        if isinstance(node, ast.Assign):
            kind = next(filter(None, map(last_name, node.value.args)), "") if maker == "Column" else None
            shape = _COLUMNS.get(kind) or (
                MOMENT if kind == "DateTime" else INT if kind == "ForeignKey" else text(name)
            )
            return None if kind is None else (name, shape, False)
        if last_name(node.annotation) == "ClassVar":
            return None
        shape = self.of_field(node.annotation, node.value, name, depth) or text(name)
        is_key = literal(keyword(node.value, "primary_key"))
        is_made = is_key or keyword(node.value, "default_factory")
        if is_made and shape["k"] == "union" and shape["options"][-1]["shape"] == NONE:
            shape = shape["options"][0]["shape"]
        # A row that was read has its key and its columns' defaults, which only the database would fill in.
        is_filled = is_key or maker == "mapped_column"
        return literal(keyword(node.value, "alias")) or name, shape, has_default(node.value) and not is_filled

    def of_field(self, annotation, value, name, depth=0):
        """The shape of a field or a request's parameter, within the limits of its `Field` or `Query`."""
        shape = annotation and self.of(annotation, annotation.home, name, depth)
        given = [one for call in (value, *unaliased(annotation)[1]) for one in getattr(call, "keywords", [])]
        limits = {one.arg: one.value.value for one in given if type(literal(one.value)) in (int, float)}
        return shape and _limited(shape, name, limits)

    def _standard(self, kind, args, home, name, depth):
        shape = _TYPES.get(kind) or super()._standard(kind, args, home, name, depth)
        return shape and _limited(shape, name, {})

    def as_json(self, shape):
        """What a request holds where the handler gets a value of that shape."""
        kind = shape["k"]
        if kind == "union":
            return union([(self.as_json(option["shape"]), option["weight"]) for option in shape["options"]])
        if kind == "native":
            return one_of(*shape["samples"])
        if kind == "variant":
            return {"k": "const", "value": self.enums.get((shape["type"], shape["name"])) or encode(shape["name"])}
        if kind == "record" and (shape["type"] or "").startswith("datetime:"):
            return one_of("2024-03-15" if shape["type"] == "datetime:date" else "2024-03-15T12:30:00")
        if kind == "record":
            return record([(one["name"], self.as_json(one["shape"]), one["optional"]) for one in shape["fields"]])
        return list_of(self.as_json(shape["of"])) if kind == "list" else text() if kind == "object" else shape
