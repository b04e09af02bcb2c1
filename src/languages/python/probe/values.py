"""Python objects as the tagged values of src/model/value.ts."""

import ast
import dataclasses
import datetime
import decimal
import enum
import fractions
import math
import pathlib
import re
import sys
import uuid

KEYWORDS = "**"
"""The `type` of the record that holds a call's keyword arguments."""
MOST_PARTS = 80
LONGEST_TEXT = 400
_NATIVE = {decimal.Decimal: "decimal:Decimal", fractions.Fraction: "fractions:Fraction", uuid.UUID: "uuid:UUID"}
_CLOCK = ("hour", "minute", "second", "microsecond", "tzinfo")
_DATES = {
    datetime.date: ("year", "month", "day"),
    datetime.datetime: ("year", "month", "day", *_CLOCK),
    datetime.time: _CLOCK,
    datetime.timedelta: ("days", "seconds", "microseconds"),
}


class _NoLiteral(Exception):
    pass


def importable_name(cls):
    """`module:Name`, where a test can import the class by that."""
    is_found = getattr(sys.modules.get(cls.__module__), cls.__name__, None) is cls
    return f"{cls.__module__}:{cls.__name__}" if is_found and not cls.__name__.startswith("_") else None


def encode(root):
    """The object as a literal that equals it, or None where there is none."""
    kind = type(root)
    if root is None or kind in (bool, float) or (kind is str and len(root) <= LONGEST_TEXT):
        return _simple(root, kind)
    return _encode_whole(root)


def _encode_whole(root):
    left = MOST_PARTS

    def made_by(cls, fields):
        kind = importable_name(cls)
        if not kind:
            raise _NoLiteral
        return {"t": "record", "fields": [[name, part(field)] for name, field in fields], "type": kind}

    def part(value):
        nonlocal left
        left -= 1
        kind = type(value)
        if (
            left < 0
            or (kind in (str, bytes) and len(value) > LONGEST_TEXT)
            or (kind is int and value.bit_length() > 999)
        ):
            raise _NoLiteral
        simple = _simple(value, kind)
        if simple:
            return simple
        if kind in _DATES:
            names = [n for n in _DATES[kind] if getattr(value, n) or n in ("year", "month", "day", "hour", "minute")]
            return made_by(kind, [(name, getattr(value, name)) for name in names])
        if kind is datetime.timezone:
            return made_by(kind, [("offset", value.utcoffset(None))])
        if (
            dataclasses.is_dataclass(kind)
            and kind.__dataclass_params__.eq
            and all(f.init for f in dataclasses.fields(kind))
        ):
            return made_by(kind, [(field.name, getattr(value, field.name)) for field in dataclasses.fields(kind)])
        if isinstance(value, tuple) and hasattr(kind, "_fields") and importable_name(kind):
            return made_by(kind, zip(kind._fields, value))
        # A subclass that compares as its base does, such as OrderedDict or a tuple with a cached hash.
        if isinstance(value, dict) and (kind.__eq__ is dict.__eq__ or kind.__module__ == "collections"):
            return {"t": "map", "entries": [[part(key), part(item)] for key, item in dict.items(value)]}
        for base in (list, tuple, set, frozenset):
            if isinstance(value, base) and kind.__eq__ is base.__eq__:
                items = [part(item) for item in base.__iter__(value)]
                if base is list:
                    return {"t": "list", "items": items}
                return {
                    "t": "list",
                    "items": items if base is tuple else sorted(items, key=repr),
                    "type": base.__name__,
                }
        raise _NoLiteral

    try:
        return part(root)
    except _NoLiteral:
        return None


def _simple(value, kind):
    if value is None:
        return {"t": "null"}
    if kind in (bool, str):
        return {"t": kind.__name__, "v": value}
    if kind is int:
        return {"t": "int", "v": str(value)}
    if kind is float:
        spelled = "NaN" if math.isnan(value) else repr(value).replace("inf", "Infinity")
        return {"t": "float", "v": spelled[:-2] if spelled.endswith(".0") else spelled}
    if kind is bytes:
        return {"t": "record", "fields": [["text", {"t": "str", "v": value.decode("latin-1")}]], "type": "bytes"}
    if kind in _NATIVE and value == value:
        return {"t": "native", "type": _NATIVE[kind], "v": str(value)}
    if isinstance(value, pathlib.Path):
        return {"t": "native", "type": "pathlib:Path", "v": value.as_posix()}
    if value is datetime.timezone.utc:
        return {"t": "variant", "type": "datetime:timezone", "name": "utc", "items": []}
    if isinstance(value, enum.Enum) and importable_name(kind) and value.name in kind.__members__:
        return {"t": "variant", "type": importable_name(kind), "name": value.name, "items": []}
    return None


def encode_literal(node):
    """The value of an expression that is written out in full."""
    try:
        return encode(ast.literal_eval(node)) if isinstance(node, ast.expr) else None
    except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        return None


def portable_regex(source, verbose):
    """A Python pattern in the dialect that the search samples from. Only what it matches must carry over."""
    if verbose or source.startswith("(?x)"):
        source = re.sub(r"(\\.|\[(?:\\.|[^\]\\])*\])|\s+|#.*", lambda match: match.group(1) or "", source)
    source = re.sub(r"\(\?P<\w+>", "(", source)
    return re.sub(r"\(\?[aiLmsux]+\)|\\[AZ]|\(\?P=\w+\)", "", source)


def without_nulls(data):
    """The protocol leaves out what it does not have."""
    if isinstance(data, dict):
        return {key: without_nulls(value) for key, value in data.items() if value is not None}
    return [without_nulls(item) for item in data] if isinstance(data, (list, tuple)) else data
