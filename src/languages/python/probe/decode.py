"""Builds what the printed spelling of a tagged value would."""

import importlib

CALLBACK_ERROR = "callback failed"
_CONTAINERS = {None: list, "tuple": tuple, "set": set, "frozenset": frozenset}


def class_named(qualified):
    module, name = qualified.split(":")
    return getattr(importlib.import_module(module), name)


def decode(value, results, recordings):
    """`recordings` gets a list of calls for each recording callback, in the order that they are met."""

    def inner(child):
        return decode(child, results, recordings)

    tag, kind = value["t"], value.get("type")
    if tag in ("null", "unit", "bool", "str"):
        return value.get("v")
    if tag in ("int", "float"):
        return (int if tag == "int" else float)(value["v"])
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
        return lambda *args, **keywords: calls.append((args, keywords))
    return {
        "returns": lambda *_: constant(),
        "returns-first": lambda value, *_: value,
        "adds": lambda a, b: a + b,
        "subtracts": lambda a, b: a - b,
        "exceeds": lambda value: value > constant(),
        "throws": fail,
    }[value["does"]]
