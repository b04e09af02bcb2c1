"""What a test can assert about an object: that it equals a literal, or else what its public parts equal."""

import functools
import inspect
import io
import math
import re
import types
from collections.abc import Collection, Iterator

from .values import encode

MOST_SIGHTINGS = 16
MOST_ITEMS = 4
DEEPEST = 2
# Their attributes are the interpreter's business, or the test's own.
_MACHINERY = {"contextlib", "functools", "threading", "weakref", "logging", "<test>", f"{__package__}.stubs"}
_RUNNING = (types.GeneratorType, types.CoroutineType, types.CodeType, types.FrameType, types.ModuleType)
_ADDRESS = " at 0x"


def describe(value, path=(), passive=False):
    """With `passive`, no property is read, since that may change the object."""
    literal = encode(value)
    if literal:
        return [{"path": path, "value": literal, "approximate": _is_computed(value) or None}]
    if len(path) > DEEPEST or inspect.isroutine(value) or inspect.isclass(value) or isinstance(value, (str, bytes)):
        return []
    if type(value).__module__ in _MACHINERY or isinstance(value, _RUNNING):
        return []
    if isinstance(value, (io.StringIO, io.BytesIO)):
        return [] if value.closed else describe(value.getvalue(), (*path, "getvalue()"))
    if isinstance(value, re.Pattern):
        return describe(value.pattern, (*path, "pattern"))
    if isinstance(value, (list, tuple)):
        size = {"path": (*path, "length"), "value": encode(len(value))}
        return [size] + [s for at, item in enumerate(value[:MOST_ITEMS]) for s in describe(item, (*path, at), passive)]
    if type(value) is dict:
        keys = [key for key in value if type(key) is str][:MOST_SIGHTINGS]
        return [s for key in keys for s in describe(value[key], (*path, f"[{key}]"), passive)][:MOST_SIGHTINGS]
    parts = [s for name, part in _attributes(value, passive) for s in describe(part, (*path, name), passive)]
    parts.sort(key=lambda sighting: sighting["value"]["t"] in ("null", "bool"))
    return (([] if passive else _text(value, path) or _items(value, path)) + parts)[:MOST_SIGHTINGS]


def _items(value, path):
    """What a container holds, where it has no text to show that."""
    try:
        is_small = isinstance(value, Collection) and not isinstance(value, Iterator) and len(value) <= MOST_SIGHTINGS
        items = is_small and encode(list(value))
    except Exception:
        return []
    return [{"path": path, "view": "items", "value": items}] if items else []


def _text(value, path):
    kind = type(value)
    if kind.__str__ is object.__str__ and (kind.__repr__ is object.__repr__ or kind.__module__ == "builtins"):
        return []
    try:
        text = encode(str(value))
    except Exception:
        return []
    return [{"path": path, "view": "text", "value": text}] if text and _ADDRESS not in text["v"] else []


@functools.lru_cache(maxsize=256)
def _declared(kind, passive):
    return [
        name
        for cls in kind.__mro__
        for name, member in vars(cls).items()
        if name[0] != "_" and (inspect.ismemberdescriptor(member) or (isinstance(member, property) and not passive))
    ]


def _attributes(value, passive):
    kind = type(value)
    names = [*(vars(value) if kind.__dictoffset__ else []), *_declared(kind, passive)]
    for name in dict.fromkeys(names):
        try:
            if not name.startswith("_") and name.isidentifier() and name != "length":
                yield name, getattr(value, name)
        except Exception:
            continue


def _is_computed(value):
    """A float whose last digits are rounding."""
    return (
        type(value) is float and math.isfinite(value) and 1e-4 <= abs(value) <= 1e6 and float(f"{value:.12g}") != value
    )
