"""Builds what the printed spelling of a tagged value would."""

import functools
import importlib

from .runtime import RUNTIME

LARGE = 5000
CALLBACK_ERROR = "callback failed"
_CONTAINERS = {None: list, "tuple": tuple, "set": set, "frozenset": frozenset}


@functools.lru_cache(maxsize=None)
def class_named(qualified):
    module, name = qualified.split(":")
    return getattr(importlib.import_module(module), name)


class _Recorder:
    """Like the `Mock` that a test has in its place, it has no `__name__` and does not become a method."""

    def __init__(self, calls):
        self._calls = calls

    def __call__(self, *args, **keywords):
        self._calls.append((args, keywords))

    def __reduce_ex__(self, _protocol):
        raise TypeError("a Mock cannot be pickled")


def as_definition(function, value):
    """A test hands a decorator a function that it has defined under this name, and not a lambda."""
    if value["t"] == "callback" and value["does"] not in ("records", "throws"):
        function.__name__ = function.__qualname__ = "example"


def decode(value, results, recordings):
    """`recordings` gets a list of calls for each recording callback, in the order that they are met."""
    tag = value["t"]
    if tag in ("str", "null", "unit", "bool"):
        return value.get("v")
    if tag in ("int", "float"):
        number = (int if tag == "int" else float)(value["v"])
        RUNTIME.has_large_number |= abs(number) > LARGE
        return number
    return _composed(value, results, recordings)


def _composed(value, results, recordings):
    def inner(child):
        return decode(child, results, recordings)

    tag, kind = value["t"], value.get("type")
    if tag == "list":
        return _CONTAINERS[kind]([inner(item) for item in value["items"]])
    if tag == "map":
        return {inner(key): inner(item) for key, item in value["entries"]}
    if tag == "record":
        fields = {name: inner(field) for name, field in value["fields"]}
        if kind == "bytes":
            return fields["text"].encode("latin-1", "replace")
        return class_named(kind)(**fields) if kind and ":" in kind else fields
    if tag == "variant":
        return getattr(class_named(kind), value["name"])
    if tag == "native":
        return class_named(kind)(value["v"])
    return results[value["step"]] if tag == "ref" else _callback(value, results, recordings)


def _callback(value, results, recordings):
    def constant():
        return decode(value["value"], results, [])

    def fail(*_args, **_keywords):
        raise RuntimeError(CALLBACK_ERROR)

    if value["does"] == "records":
        calls = []
        recordings.append(calls)
        return _Recorder(calls)
    return {
        "returns": lambda *_: constant(),
        "returns-first": lambda value, *_: value,
        "adds": lambda a, b: a + b,
        "subtracts": lambda a, b: a - b,
        "exceeds": lambda value: value > constant(),
        "throws": fail,
    }[value["does"]]
